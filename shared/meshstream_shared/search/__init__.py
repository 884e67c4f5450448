"""The embedded search index. BM25 and PMRA are two weightings of it."""
