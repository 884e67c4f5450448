"""What the two neighbor stages share: an embedded index, and how many neighbors to take from it."""

from collections.abc import Sequence
from typing import ClassVar, Self

from meshstream_shared.bundle import Bundle, BundleWriter, PartFormat
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.search.index import Index, Weighting
from meshstream_shared.settings import Settings
from meshstream_shared.work import Neighborhood, Work

FORMAT = PartFormat("inverted-index", 1)


class NeighborStage:
    PART: ClassVar[str]
    WEIGHTING: ClassVar[Weighting]

    def __init__(self, index: Index, neighbors: int) -> None:
        self.index = index
        self.neighbors = neighbors

    @classmethod
    def fit(cls, corpus: Sequence[Work], vocabulary: Vocabulary, neighbors: int) -> Self:
        return cls(Index.build(corpus, vocabulary, cls.WEIGHTING), neighbors)

    def save(self, bundle: BundleWriter) -> None:
        part = bundle.part(self.PART, FORMAT)
        part.arrays("index", self.index)
        part.json("neighbors", self.neighbors)

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part = bundle.part(cls.PART, FORMAT)
        return cls(part.arrays("index", Index), part.json("neighbors", int))

    def embedded_neighbors(self, batch: Sequence[Work]) -> list[Neighborhood]:
        return self.index.search(batch, self.WEIGHTING, self.neighbors)
