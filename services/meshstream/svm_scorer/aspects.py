"""SVMs for what is said of a whole citation besides its headings: subheadings and study types."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from meshstream.svm_scorer.weights import UNTRAINED, Weights, best_scores
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.records import Citation
from meshstream_shared.work import ASPECT_SCORE


class LabelSet(NamedTuple):
    """Labels that a citation's record either answers for together, or leaves unknown."""

    size: int
    labels_of: Callable[[Citation], list[int] | None]


def aspect_scores(vectors: Sparse, weights: Weights) -> list[bytes]:
    """For each citation, every label's score, in the order that they were trained in."""
    labels, unmatched = len(weights.biases), Sparse.of_lists([()] * vectors.height)
    owners, columns, scores, _ = best_scores(vectors, weights, unmatched, labels)
    table = np.full((vectors.height, labels), UNTRAINED, ASPECT_SCORE)
    table[owners, columns] = scores
    return [row.tobytes() for row in table]
