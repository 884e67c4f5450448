"""The headings under consideration for a batch. A feature is one value for each."""

from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshstream.ranker.signals import Pairs
from meshstream_shared.arrays.kernels import kernel
from meshstream_shared.arrays.selection import top_places
from meshstream_shared.arrays.sparse import Sparse, starts_of

Features: TypeAlias = dict[str, NDArray[Any]]


class Candidates:
    """Ordered by citation and then by row, so that ties are broken by UI."""

    def __init__(self, citations: NDArray[Any], rows: NDArray[Any], batch_size: int) -> None:
        self.citations = citations
        self.rows = rows
        self.batch_size = batch_size
        self.starts = starts_of(np.bincount(citations, minlength=batch_size))

    @classmethod
    def union(cls, sources: list[Pairs], batch_size: int) -> Self:
        keys = np.concatenate([each.citations << 16 | each.rows for each in sources])
        # In 32 bits, as any usual batch allows, they sort three times as fast.
        keys = np.sort(keys.astype(np.min_scalar_type(batch_size << 16)))
        is_new = np.ones(len(keys), bool)
        is_new[1:] = keys[1:] != keys[:-1]
        keys = keys[is_new].astype(np.int64)
        return cls(keys >> 16, keys & 0xFFFF, batch_size)

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, chosen: NDArray[Any]) -> "Candidates":
        return Candidates(self.citations[chosen], self.rows[chosen], self.batch_size)

    def find(self, pairs: Pairs) -> "Hits":
        """Which candidate each pair is. The pairs must be in citation order."""
        rows = pairs.rows.astype(np.int64)
        return Hits(_find(self.starts, self.rows, pairs.citations, rows), len(self))

    def ranks(self, scores: NDArray[Any], depth: int) -> NDArray[np.int64]:
        """Each candidate's place among its citation's, from 0; `depth` for all past that."""
        return _ranks(self.starts, scores.astype(np.float32), depth)

    def vectors(self, values: NDArray[Any]) -> Sparse:
        """Each citation's values, as a vector over the vocabulary."""
        return Sparse(self.starts, self.rows.astype(np.uint32), values.astype(np.float32))

    def per_citation(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each candidate, the sum of the values of all its citation's."""
        return np.bincount(self.citations, values, self.batch_size).take(self.citations)


class Hits:
    """Gathers the values of some pairs onto the candidates that they are."""

    def __init__(self, places: NDArray[np.int64], candidates: int) -> None:
        # A pair that is no candidate lands in a spare last slot.
        self.places = places
        self._slots = candidates + 1

    def sum(self, values: NDArray[Any] | None = None) -> NDArray[Any]:
        return np.bincount(self.places, values, self._slots)[:-1]

    def max(self, values: ArrayLike, default: float = 0) -> NDArray[np.float32]:
        highest = np.full(self._slots, default, np.float32)
        np.maximum.at(highest, self.places, np.asarray(values, np.float32))
        return highest[:-1]

    def min(self, values: NDArray[Any], default: float) -> NDArray[np.float32]:
        return -self.max(-values.astype(np.float32), -default)


@kernel
def _find(
    starts: NDArray[Any], rows: NDArray[Any], owners: NDArray[Any], wanted: NDArray[Any]
) -> NDArray[np.int64]:
    place_of_row = np.full(1 << 16, -1, np.int32)
    places = np.empty(len(wanted), np.int64)
    loaded = -1
    for pair in range(len(wanted)):
        if owners[pair] != loaded:
            loaded = owners[pair]
            for place in range(starts[loaded], starts[loaded + 1]):
                place_of_row[rows[place]] = place
        place = place_of_row[wanted[pair]]
        places[pair] = place if place >= starts[loaded] else len(rows)
    return places


@kernel
def _ranks(starts: NDArray[Any], scores: NDArray[np.float32], depth: int) -> NDArray[np.int64]:
    ranks = np.full(len(scores), depth, np.int64)
    for citation in range(len(starts) - 1):
        start = starts[citation]
        for rank, place in enumerate(top_places(scores[start : starts[citation + 1]], depth)):
            ranks[start + place] = rank
    return ranks
