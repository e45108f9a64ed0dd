"""Forums in SQL dumps: the dialects give rows, and each program maps its tables to threads."""
