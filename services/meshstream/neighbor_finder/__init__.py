"""Stage 3: the nearest indexed citations by BM25 (Rios and Kavuluru, section III-B)."""

from meshstream.neighbor_finder.stage import NeighborFinder

__all__ = ["NeighborFinder"]
