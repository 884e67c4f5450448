from collections.abc import Sequence
from typing import Self

from meshstream.neighbor_finder.bm25 import Bm25
from meshstream.neighbor_finder.remote import RemoteIndex
from meshstream.neighbor_finder.server import SearchServer
from meshstream_shared.bundle import Bundle
from meshstream_shared.search.stage import NeighborSource, NeighborStage, Searcher, with_neighbors
from meshstream_shared.settings import Settings
from meshstream_shared.work import Work

BM25 = NeighborSource("bm25", part="neighbor-finder", weighting=Bm25())


class NeighborFinder(NeighborStage):
    """Searches the bundle's own index or, where the settings name one, a server's."""

    SOURCES = (BM25,)
    _remote: RemoteIndex | None = None

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        finder = super().load(bundle, settings)
        if settings.search_url and (embedded := finder.searchers.get(BM25.name)):
            finder._remote = RemoteIndex(SearchServer(settings), embedded, bundle.vocabulary)
        return finder

    def add_neighbors(self, searcher: Searcher, batch: Sequence[Work]) -> list[Work]:
        if self._remote and searcher.source is BM25:
            return with_neighbors(batch, BM25, self._remote.search(batch, searcher.neighbors))
        return super().add_neighbors(searcher, batch)
