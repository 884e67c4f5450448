from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from meshstream.neighbor_finder.bm25 import Bm25
from meshstream_shared.bundle import Bundle, PartWriter
from meshstream_shared.search.index import Index
from meshstream_shared.settings import Settings
from meshstream_shared.vocabulary import Vocabulary
from meshstream_shared.work import Work


class NeighborFinder:
    PART = "neighbor-finder"

    def __init__(self, index: Index, neighbors: int) -> None:
        self.index = index
        self.neighbors = neighbors

    @classmethod
    def fit(cls, corpus: Sequence[Work], vocabulary: Vocabulary, neighbors: int) -> Self:
        return cls(Index.build(corpus, vocabulary, Bm25()), neighbors)

    def save(self, part: PartWriter) -> None:
        part.arrays("index", self.index)
        part.json("neighbors", self.neighbors)

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part = bundle.part(cls.PART)
        return cls(part.arrays("index", Index), part.json("neighbors", int))

    def process(self, batch: Sequence[Work]) -> list[Work]:
        found = self.index.search(batch, Bm25(), self.neighbors)
        return [replace(work, bm25=near) for work, near in zip(batch, found, strict=True)]
