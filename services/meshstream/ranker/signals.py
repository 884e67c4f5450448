"""What the earlier stages said about a batch, unpacked into arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.sparse import starts_of
from meshstream_shared.errors import RecordError
from meshstream_shared.work import MATCH, ROW, SCORED, Neighborhood, Work, unpack


class Pairs(NamedTuple):
    """Headings, each said of one citation in the batch."""

    citations: NDArray[Any]
    rows: NDArray[Any]

    def where(self, chosen: NDArray[Any]) -> "Pairs":
        return Pairs(self.citations[chosen], self.rows[chosen])


class Votes(NamedTuple):
    """One vote per heading of each neighbor."""

    pairs: Pairs
    neighbor: NDArray[np.int64]
    """Each vote's index into the arrays below, which have one entry per neighbor."""
    citations: NDArray[np.int64]
    scores: NDArray[np.float64]
    ranks: NDArray[np.int64]

    @classmethod
    def of(cls, neighborhoods: Sequence[Neighborhood]) -> Self:
        voters, rows = unpack([each.rows for each in neighborhoods], ROW)
        citations = np.repeat(np.arange(len(neighborhoods)), [len(n.ids) for n in neighborhoods])
        sizes = np.fromiter(chain.from_iterable(each.sizes for each in neighborhoods), np.int64)
        scores = np.fromiter(chain.from_iterable(each.scores for each in neighborhoods), float)
        neighbor = np.repeat(np.arange(len(sizes)), sizes)
        return cls(Pairs(voters, rows), neighbor, citations, scores, ranks_within(citations))


class Signals:
    """`sources` names the neighborhoods to read. A record's others are ignored."""

    def __init__(self, batch: Sequence[Work], sources: Sequence[str]) -> None:
        self.batch = batch
        owners, scored = unpack([work.svm.scored for work in batch], SCORED)
        self.svm = Pairs(owners, scored["row"])
        self.svm_scores = scored["score"]
        self.svm_ranks = ranks_within(owners)
        self.svm_floors = np.array([work.svm.floor for work in batch])
        self.heading_counts = np.array([work.svm.heading_count for work in batch])
        owners, self.matches = unpack([work.matches for work in batch], MATCH)
        self.matched = Pairs(owners, self.matches["row"])
        self.votes = {
            source: Votes.of([_neighborhood(work, source) for work in batch]) for source in sources
        }

    @property
    def voted(self) -> list[Pairs]:
        """The headings that each source's neighbors carry."""
        return [votes.pairs for votes in self.votes.values()]


def _neighborhood(work: Work, source: str) -> Neighborhood:
    if source not in work.neighborhoods:
        raise RecordError(
            f"the ranker was trained on `{source}` neighbors, and no earlier stage looked for "
            "them. Upgrade every stage to the release that trained the model."
        )
    return work.neighborhoods[source]


def ranks_within(sorted_owners: NDArray[Any]) -> NDArray[np.int64]:
    """0, 1, 2... starting afresh with each owner."""
    starts = starts_of(np.bincount(sorted_owners))
    ranks: NDArray[np.int64] = np.arange(len(sorted_owners)) - starts[sorted_owners]
    return ranks
