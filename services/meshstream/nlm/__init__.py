"""Downloads of NLM's files: MeSH, the yearly baseline and the daily updates."""
