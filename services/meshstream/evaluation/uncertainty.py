"""How far to trust a score: the bootstrap over citations, and the calibration of probabilities."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1_000
CALIBRATION_BINS = 10

Interval: TypeAlias = tuple[float, float]


def resamples(count: int) -> Iterator[NDArray[np.int64]]:
    """Draws of places. As many items are always drawn alike, so two systems subtract in pairs."""
    rng = np.random.default_rng(0)
    return (rng.integers(count, size=count) for _ in range(RESAMPLES))


def resampled_micro_f(tallies: ArrayLike) -> NDArray[np.float64]:
    """Micro-F on resamples of the citations, given each one's (right, predicted, gold)."""
    right, predicted, gold = np.asarray(tallies, np.int64).T
    sizes = predicted + gold
    draws = resamples(len(right))
    return np.array([2 * right[draw].sum() / max(sizes[draw].sum(), 1) for draw in draws])


def interval(resampled: NDArray[np.float64]) -> Interval:
    """The middle 95%."""
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return low, high


def calibration_error(probabilities: ArrayLike, right: ArrayLike) -> float:
    """The gap between mean probability and share right in bins of equal width, by their sizes."""
    predicted = np.asarray(probabilities, float)
    bins = np.minimum((predicted * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, predicted - np.asarray(right, float))
    return float(np.abs(gaps).sum() / len(predicted))
