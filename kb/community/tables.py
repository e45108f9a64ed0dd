"""The community's tables."""
