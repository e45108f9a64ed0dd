"""The knowledge base. `KnowledgeBase` is the Python API; see docs/python.md."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kb.base import KnowledgeBase

__all__ = ["KnowledgeBase"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `kb --help` doesn't wait for the database and the index.
    if name == "KnowledgeBase":
        from kb.base import KnowledgeBase

        return KnowledgeBase
    raise AttributeError(name)
