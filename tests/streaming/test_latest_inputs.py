from contextlib import closing
from itertools import permutations

import pytest

from meshstream_shared.settings import load_settings
from meshstream_shared.streaming.latest_inputs import LatestInputs
from meshstream_shared.streaming.messages import Origin

RESULT = Origin(partition=0, offset=1000, received_ms=50)


@pytest.mark.parametrize(
    ("other", "is_later"),
    [
        pytest.param(Origin(0, 999, 50), False, id="earlier in the same millisecond"),
        pytest.param(Origin(0, 1001, 50), True, id="later in the same millisecond"),
        pytest.param(Origin(0, 1001, 49), True, id="a new leader's clock is behind"),
        pytest.param(Origin(0, 5, 60), True, id="the topic was made again"),
        pytest.param(Origin(1, 2000, 49), False, id="earlier in another partition"),
        pytest.param(Origin(1, 5, 50), True, id="a tie between partitions"),
    ],
)
def test_a_later_input_is_known_in_whatever_order_it_is_noted(other, is_later):
    for order in permutations([RESULT, other]):
        with closing(LatestInputs(load_settings())) as inputs:
            for origin in order:
                inputs.note("1", origin)
            assert inputs.has_later("1", RESULT) == is_later
