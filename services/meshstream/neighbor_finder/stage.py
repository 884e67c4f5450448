from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from meshstream.neighbor_finder.bm25 import Bm25
from meshstream.neighbor_finder.remote import RemoteIndex
from meshstream.neighbor_finder.server import SearchServer
from meshstream_shared.bundle import Bundle
from meshstream_shared.search.stage import NeighborStage
from meshstream_shared.settings import Settings
from meshstream_shared.work import Work


class NeighborFinder(NeighborStage):
    """Searches the bundle's own index or, where the settings name one, a server's."""

    PART = "neighbor-finder"
    WEIGHTING = Bm25()
    _remote: RemoteIndex | None = None

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        finder = super().load(bundle, settings)
        if settings.search_url:
            finder._remote = RemoteIndex(SearchServer(settings), finder.index, bundle.vocabulary)
        return finder

    def process(self, batch: Sequence[Work]) -> list[Work]:
        remote = self._remote
        found = remote.search(batch, self.neighbors) if remote else self.embedded_neighbors(batch)
        return [replace(work, bm25=near) for work, near in zip(batch, found, strict=True)]
