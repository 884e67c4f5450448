from hypothesis import given
from hypothesis import strategies as st

from benchmarks.peers import best_threshold, tallies
from meshstream.evaluation.flat import total
from tests.support.corpus import VOCABULARY, citations

SCORES = (0.1, 0.3, 0.5, 0.9)
RANKING = st.dictionaries(
    st.sampled_from(list(VOCABULARY.row_of)), st.sampled_from(SCORES), min_size=1
)


@given(st.lists(RANKING.map(dict.items), min_size=3, max_size=3))
def test_a_peer_gets_its_best_threshold(rankings):
    gold = citations(3)

    def micro_f(threshold):
        return total(tallies(gold, rankings, threshold)).f

    assert micro_f(best_threshold(gold, rankings)) == max(map(micro_f, SCORES))
