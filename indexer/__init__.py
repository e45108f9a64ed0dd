"""Text to terms, questions to plans, candidates to ranked passages. Knows nothing of users or SQL."""
