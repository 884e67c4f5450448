from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from meshstream.prc_fetcher.pmra import Pmra
from meshstream_shared.bundle import Bundle
from meshstream_shared.search.stage import NeighborSource, NeighborStage, Searcher, with_neighbors
from meshstream_shared.settings import Settings
from meshstream_shared.work import RELATED_CITATIONS, Work

if TYPE_CHECKING:
    from meshstream.prc_fetcher.ncbi import NcbiNeighbors

PRC = NeighborSource(RELATED_CITATIONS, part="prc-fetcher", weighting=Pmra())


class PrcFetcher(NeighborStage):
    """Takes PubMed's own list if NCBI is switched on and has one, and computes it otherwise."""

    SOURCES = (PRC,)
    _ncbi: "NcbiNeighbors | None" = None

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        fetcher = super().load(bundle, settings)
        if settings.ncbi and (embedded := fetcher.searchers.get(PRC.name)):
            from meshstream.prc_fetcher.ncbi import NcbiNeighbors

            fetcher._ncbi = NcbiNeighbors(settings, embedded.index, bundle.vocabulary)
        return fetcher

    def add_neighbors(self, searcher: Searcher, batch: Sequence[Work]) -> list[Work]:
        if not (self._ncbi and searcher.source is PRC):
            return super().add_neighbors(searcher, batch)
        pairs = list(zip(batch, self._ncbi.search(batch, searcher.neighbors), strict=True))
        unserved = [work for work, near in pairs if near is None]
        local = iter(searcher.search(unserved) if unserved else ())
        return with_neighbors(
            [replace(work, related_source="ncbi" if near else "local") for work, near in pairs],
            PRC,
            [near or next(local) for _, near in pairs],
        )
