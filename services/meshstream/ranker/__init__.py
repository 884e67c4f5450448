"""Stage 5: ranks the candidate headings and cuts the list (Rios and Kavuluru, III-C and III-D)."""

from meshstream.ranker.stage import Ranker

__all__ = ["Ranker"]
