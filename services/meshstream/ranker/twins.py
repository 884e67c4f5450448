"""Of headings that differ by a letter or a number, the one that the title names is meant."""

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.candidates import Candidates, Features
from meshstream.ranker.features.context import best_among
from meshstream_shared.arrays.sparse import Sparse

_RULED_OUT = np.float32(-20)


def favoring_named_twins(
    scores: NDArray[np.float32], candidates: Candidates, features: Features, twins: Sparse
) -> NDArray[np.float32]:
    """A twin whose own letter or number the text lacks gives its score up to the named one.

    The SVMs and neighbors find the family, but lean to the member that training had most of.
    Training has too few such citations for the trees to learn to overrule them.
    """
    in_title = features["title_matches"] > 0
    named = in_title & (features["match_words"] > 1)
    unnamed = ~in_title & (features["abstract_matches"] == 0) & (features["name_coverage"] < 0.999)
    mistaken = unnamed & (best_among(twins, candidates, named) > 0)
    inherited = best_among(twins, candidates, (scores - _RULED_OUT) * mistaken) + _RULED_OUT
    return np.select([mistaken, named], [_RULED_OUT, np.maximum(scores, inherited)], scores)
