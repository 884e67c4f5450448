"""Turns the ranker's scores into probabilities, and decides where each list ends."""

from typing import Any, Literal, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from meshstream.ranker.candidates import Candidates

CutMethod: TypeAlias = Literal["rcut", "threshold", "metalabeler", "metalabeler+threshold"]

MAX_HEADINGS = 100
DECIMALS = 4
"""Of a probability that is shown. It is rounded before it is cut, so the two agree."""


class Calibrator(Struct, frozen=True):
    """Platt's sigmoid, then any of the paper's cuts: RCut, OneThreshold and MetaLabeler."""

    slope: float
    intercept: float
    rank_cut: int = MAX_HEADINGS
    threshold: float = 0.0
    metalabeler: bool = False

    def probabilities(self, scores: NDArray[Any]) -> NDArray[np.float64]:
        return sigmoid(self.slope * scores.astype(np.float64) + self.intercept)

    def chosen(
        self, candidates: Candidates, probabilities: NDArray[Any], heading_counts: NDArray[Any]
    ) -> NDArray[np.bool_]:
        ranks = candidates.ranks(probabilities, self.rank_cut)
        chosen: NDArray[np.bool_] = (probabilities >= self.threshold) & (ranks < self.rank_cut)
        if self.metalabeler:
            chosen &= ranks < np.maximum(np.rint(heading_counts), 1)[candidates.citations]
        return chosen


def sigmoid(values: NDArray[Any]) -> NDArray[np.float64]:
    squashed: NDArray[np.float64] = 0.5 + 0.5 * np.tanh(0.5 * values.astype(np.float64))
    return squashed
