"""Stage 1: words, search terms and MeSH vocabulary matches (Rios and Kavuluru, section III-A)."""

from meshstream.tokenizer.stage import Tokenizer

__all__ = ["Tokenizer"]
