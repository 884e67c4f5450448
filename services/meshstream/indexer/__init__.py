"""Fills the search server: all at once from a corpus, then change by change from a topic."""

from meshstream.indexer.service import serve

__all__ = ["serve"]
