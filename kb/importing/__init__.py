"""Bring files into the knowledge base, and take them out again."""
