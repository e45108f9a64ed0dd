"""Keep a vector for every passage, and find passages by meaning."""

from kb.search.embeddings.nearness import Nearness
from kb.search.embeddings.service import Embeddings

__all__ = ["Embeddings", "Nearness"]
