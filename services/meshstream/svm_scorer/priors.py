"""How freely each of a heading's weights may grow.

A plain SVM spreads a rare heading's weight over every word of its few citations. With a gain, a
feature is penalised less the more often it recurs in them than chance would have it, after the
idea of NBSVM (Wang and Manning 2012). The weights come out both better and far fewer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_SMOOTHING = 0.5


class Prior(NamedTuple):
    """The defaults give a plain SVM."""

    variance: float = 1.0
    gain: float = 0.0


def variances_of(
    prior: Prior, counts: NDArray[np.float32], expected: NDArray[np.float32]
) -> NDArray[np.float32]:
    """From how many of the heading's citations hold each feature, and how many would by chance."""
    # A word's first citation is no evidence: it is only where the word was met.
    lift = np.maximum((counts - 1 + _SMOOTHING) / (expected + _SMOOTHING), 1)
    variances: NDArray[np.float32] = prior.variance + prior.gain * np.log(lift) ** 2
    return variances
