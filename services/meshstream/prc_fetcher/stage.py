from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from meshstream.prc_fetcher.pmra import Pmra
from meshstream_shared.bundle import Bundle
from meshstream_shared.search.stage import NeighborStage
from meshstream_shared.settings import Settings
from meshstream_shared.work import Work

if TYPE_CHECKING:
    from meshstream.prc_fetcher.ncbi import NcbiNeighbors


class PrcFetcher(NeighborStage):
    """Takes PubMed's own list if NCBI is switched on and has one, and computes it otherwise."""

    PART = "prc-fetcher"
    WEIGHTING = Pmra()
    _ncbi: "NcbiNeighbors | None" = None

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        fetcher = super().load(bundle, settings)
        if settings.ncbi:
            from meshstream.prc_fetcher.ncbi import NcbiNeighbors

            fetcher._ncbi = NcbiNeighbors(settings, fetcher.index, bundle.vocabulary)
        return fetcher

    def process(self, batch: Sequence[Work]) -> list[Work]:
        fetched = self._ncbi.search(batch, self.neighbors) if self._ncbi else [None] * len(batch)
        pairs = list(zip(batch, fetched, strict=True))
        unserved = [work for work, near in pairs if near is None]
        local = iter(self.embedded_neighbors(unserved) if unserved else ())
        return [
            replace(work, prc=next(local), related_source="local")
            if near is None
            else replace(work, prc=near, related_source="ncbi")
            for work, near in pairs
        ]
