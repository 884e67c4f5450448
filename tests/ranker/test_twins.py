import numpy as np
import pytest

from meshstream.ranker.candidates import Candidates
from meshstream.ranker.twins import favoring_named_twins
from meshstream_shared.arrays.sparse import Sparse

# Hemophilia A, Hemophilia B and Humans.
TWINS = Sparse.of_lists([[1], [0], []])
FEATURES = {
    "title_matches": [0, 1, 0],
    "abstract_matches": [0, 0, 0],
    "match_words": [1, 2, 0],
    "name_coverage": [0.5, 1, 0],
}


def rescored(scores, **changes):
    candidates = Candidates(np.zeros(3, np.int64), np.arange(3), 1)
    features = {name: np.array(values) for name, values in (FEATURES | changes).items()}
    return favoring_named_twins(np.array(scores, np.float32), candidates, features, TWINS).tolist()


def test_the_named_twin_takes_the_better_score_of_the_two():
    assert rescored([3, -2, 4]) == [-20, 3, 4]
    assert rescored([1, 2, 4]) == [-20, 2, 4]


@pytest.mark.parametrize(
    "changes",
    [
        {"abstract_matches": [1, 0, 0]},
        {"title_matches": [1, 1, 0]},
        {"name_coverage": [1, 1, 0]},
        {"title_matches": [0, 0, 0], "abstract_matches": [0, 1, 0]},
        {"match_words": [1, 1, 0]},
    ],
)
def test_a_twin_stays_if_the_text_has_it_too_or_the_title_does_not_decide(changes):
    assert rescored([3, -2, 4], **changes) == [3, -2, 4]
