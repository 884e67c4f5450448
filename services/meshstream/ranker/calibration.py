"""Fits a Calibrator on validation citations (Rios and Kavuluru, section III-D)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from meshstream.ranker.calibrator import MAX_HEADINGS, Calibrator, CutMethod
from meshstream.ranker.examples import Examples

# Probabilities are fitted where they are read: near the top of each list.
_CALIBRATED_RANKS = 30
_THRESHOLDS = np.arange(1, 100) / 100
# scikit-learn 1.10, which needs Python 3.12, replaces C by its inverse, alpha.
_WEAK_PENALTY = {"alpha": 0.01} if "alpha" in LogisticRegression().get_params() else {"C": 100}


def fit_calibrator(validation: Examples, scores: NDArray[Any], method: CutMethod) -> Calibrator:
    """Platt's sigmoid, and the cut that gives the best micro-F."""
    ranks = validation.candidates.ranks(scores, MAX_HEADINGS)
    top = ranks < _CALIBRATED_RANKS
    calibrator = Calibrator(*platt(scores[top], validation.labels[top]))
    if method == "rcut":
        cuts = range(1, MAX_HEADINGS + 1)
        return replace(calibrator, rank_cut=max(cuts, key=lambda m: validation.micro_f(ranks < m)))
    calibrator = replace(calibrator, metalabeler="metalabeler" in method)
    if "threshold" not in method:
        return calibrator
    probabilities = calibrator.probabilities(scores)
    allowed = calibrator.chosen(validation.candidates, probabilities, validation.heading_counts)
    threshold = _best_threshold(lambda each: validation.micro_f(allowed & (probabilities >= each)))
    return replace(calibrator, threshold=threshold)


def _best_threshold(micro_f: Callable[[float], float]) -> float:
    # The curve is flat at its top, so the best stretch generalises better than the best point.
    smoothed = np.convolve([micro_f(each) for each in _THRESHOLDS], [1, 2, 3, 2, 1], mode="same")
    return float(_THRESHOLDS[smoothed.argmax()])


def ideal_threshold(micro_f: Callable[[float], float]) -> float:
    """Half the best micro-F, which is where true probabilities are best cut (Lipton et al. 2014).

    With a few hundred labels, the curve's height is far surer than the place of its peak.
    """
    return max(round(max(map(micro_f, _THRESHOLDS)) / 2, 2), float(_THRESHOLDS[0]))


def platt(scores: NDArray[Any], labels: NDArray[np.bool_]) -> tuple[float, float]:
    # One example of each kind at the extremes keeps a tiny validation set solvable.
    inputs = np.append(scores, [scores.min(initial=0) - 1, scores.max(initial=0) + 1])
    labels = np.append(labels, [False, True])
    model = LogisticRegression(**_WEAK_PENALTY).fit(inputs[:, None], labels)
    return round(float(model.coef_[0, 0]), 6), round(float(model.intercept_[0]), 6)
