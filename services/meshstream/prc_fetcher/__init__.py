"""Stage 4: PubMed's related citations (Rios and Kavuluru, section III-B)."""

from meshstream.prc_fetcher.stage import PrcFetcher

__all__ = ["PrcFetcher"]
