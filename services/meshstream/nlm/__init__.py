"""NLM's files: MeSH, the yearly baseline and the daily updates, and a first model from them."""
