"""Files in, documents and passages out. Knows nothing of databases or indexes."""
