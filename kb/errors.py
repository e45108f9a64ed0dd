"""Failures that callers are meant to show to a person."""


class KnowledgeBaseError(Exception):
    """The message says what is wrong and, where possible, what to do."""


class NotFound(KnowledgeBaseError):
    """Nothing has this address, or the reader may not see it."""


class TooLarge(KnowledgeBaseError):
    """Input is past a documented limit."""


class Unavailable(KnowledgeBaseError):
    """The search engine is down. Writes are kept, and indexed when it is back."""


class DatabaseUnavailable(KnowledgeBaseError):
    """PostgreSQL can't be reached. Not an `Unavailable`, since callers carry on without the search engine."""
