"""What every aspect predicts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.calibrator import sigmoid
from meshstream.ranker.candidates import Candidates, Features
from meshstream.ranker.signals import Pairs
from meshstream_shared.work import ASPECT_SCORE, Work, unpack


@dataclass(frozen=True)
class Shortlist:
    """A batch's likeliest headings, with the features that the ranker's second pass read."""

    batch: Sequence[Work]
    candidates: Candidates
    features: Features

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        """The first pass's. The second's are too good on the citations that it was trained on."""
        return sigmoid(self.features["first_score"])

    def svm_scores(self, labels: int) -> NDArray[np.float32]:
        """Citation by the first labels: the subheadings in order of name, then the study types."""
        # A worker's canary has met no SVM, and scores 0.
        size = labels * ASPECT_SCORE.itemsize
        packed = [work.aspect_scores[:size] or bytes(size) for work in self.batch]
        return unpack(packed, ASPECT_SCORE)[1].reshape(len(self.batch), labels)

    @cached_property
    def years(self) -> NDArray[np.int64]:
        return np.array([work.citation.year or 0 for work in self.batch])

    def value_of(self, pairs: Pairs, values: NDArray[Any]) -> NDArray[Any]:
        """The candidates' values for these pairs, in citation order; 0 for one that is none."""
        return np.append(values, 0).take(self.candidates.find(pairs).places)

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each citation, the sum of its candidates' values."""
        return np.bincount(self.candidates.citations, values, len(self.batch))


class Items(NamedTuple):
    """What an aspect proposes, in citation order."""

    citations: NDArray[Any]
    numbers: NDArray[Any]
    """Which subheading, study type or concept each is; 0 for a star."""
    features: Features
    places: NDArray[Any] | None = None
    """For an item that qualifies a heading, the place of that among the candidates."""
