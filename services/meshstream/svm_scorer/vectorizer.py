"""TF-IDF over the features."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from meshstream.svm_scorer.features import GROUP_BITS, Group, features_of
from meshstream_shared.arrays.lexicon import Lexicon, Tokens
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.batching import batched
from meshstream_shared.work import Work

_BLOCK = 5_000
_BRANCH_DEPTHS = (1, 2, 3)


class FeatureOptions(Struct, frozen=True):
    """With no `group_weights`, the paper's features: plain TF-IDF of words and word pairs.

    With them, every Group is used: counts are sublinear, and each group is scaled to its own
    length, so that a long abstract cannot drown the title.
    """

    min_count: int = 6
    group_weights: tuple[float, ...] = ()


class Vectorizer(NamedTuple):
    lexicon: Lexicon
    idf: NDArray[np.float32]
    group_weights: NDArray[np.float32]
    branches: Sparse
    """For each heading, the upper branches of the MeSH tree that it lies in."""

    @classmethod
    def fit_transform(
        cls, corpus: Sequence[Work], vocabulary: Vocabulary, options: FeatureOptions
    ) -> tuple[Self, Sparse]:
        branches = _branches(vocabulary)
        used = branches if options.group_weights else None
        blocks = [features_of(block, used) for block in batched(corpus, _BLOCK)]
        lexicon = Lexicon.of_frequent((block.keys for block in blocks), options.min_count)
        counts = [lexicon.counts(blocks.pop(0)) for _ in range(len(blocks))]
        document_frequency = sum(
            np.bincount(each.columns, minlength=lexicon.size) for each in counts
        )
        idf = np.log((1 + len(corpus)) / (1 + document_frequency)) + 1
        fitted = cls(lexicon, idf.astype("f4"), np.array(options.group_weights, "f4"), branches)
        return fitted, Sparse.stack([fitted._weighted(counts.pop(0)) for _ in range(len(counts))])

    def features(self, batch: Sequence[Work]) -> Tokens:
        return features_of(batch, self.branches if len(self.group_weights) else None)

    def transform(self, batch: Sequence[Work]) -> Sparse:
        return self._weighted(self.lexicon.counts(self.features(batch)))

    def _weighted(self, counts: Sparse) -> Sparse:
        idf, owners = self.idf[counts.columns], counts.owners()
        if not len(self.group_weights):
            return counts._replace(values=_unit_length(counts.values * idf, owners))
        groups = (self.lexicon.keys[counts.columns] & GROUP_BITS).astype(np.int64)
        values = _unit_length((1 + np.log(counts.values)) * idf, owners * len(Group) + groups)
        return counts._replace(values=values * self.group_weights[groups])


def _unit_length(values: NDArray[np.float32], vectors: NDArray[np.int64]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.bincount(vectors, values * values)).astype(np.float32)
    scaled: NDArray[np.float32] = values / lengths[vectors]
    return scaled


def _branches(vocabulary: Vocabulary) -> Sparse:
    numbers: dict[str, int] = {}
    return Sparse.of_lists(
        [
            sorted(
                {
                    numbers.setdefault(".".join(number.split(".")[:depth]), len(numbers))
                    for number in descriptor.tree_numbers
                    for depth in _BRANCH_DEPTHS
                }
            )
            for descriptor in vocabulary
        ]
    )
