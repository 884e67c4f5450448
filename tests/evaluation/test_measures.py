import numpy as np
import pytest
from scipy.stats import bootstrap

from meshstream.evaluation.cases import Case
from meshstream.evaluation.flat import Tally
from meshstream.evaluation.hierarchy import Hierarchy, hierarchical_measures, lca_tally
from meshstream.evaluation.scores import scores_of
from meshstream.evaluation.tables import table
from meshstream.evaluation.uncertainty import calibration_error, interval, resampled_micro_f
from meshstream_shared.mesh.check_tags import FEMALE, HUMANS, MALE
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from tests.support.corpus import ASTHMA, BREAST_NEOPLASMS, LUNG_NEOPLASMS, NEOPLASMS, VOCABULARY


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ({BREAST_NEOPLASMS}, {BREAST_NEOPLASMS}, Tally(1, 1, 1)),
        ({BREAST_NEOPLASMS}, {LUNG_NEOPLASMS}, Tally(1, 2, 2)),
        ({BREAST_NEOPLASMS}, {NEOPLASMS}, Tally(1, 1, 3)),
        ({BREAST_NEOPLASMS}, {BREAST_NEOPLASMS, NEOPLASMS}, Tally(1, 1, 1)),
        ({MALE}, {FEMALE}, Tally(1, 2, 2)),
        ({BREAST_NEOPLASMS}, set(), Tally(0, 0, 1)),
    ],
    ids=["same", "siblings", "too broad", "needless ancestor", "no tree number", "nothing"],
)
def test_lca_climbs_only_to_where_the_sets_meet(gold, predicted, expected):
    assert lca_tally(gold, predicted, Hierarchy(VOCABULARY)) == expected


def test_siblings_share_all_but_one_node_of_their_ancestry():
    measures = hierarchical_measures([{BREAST_NEOPLASMS}], [{LUNG_NEOPLASMS}], VOCABULARY)
    assert measures["hierarchical_f"] == pytest.approx(4 / 5)


def test_headings_that_are_each_others_ancestors_are_both_kept():
    cycle = [Descriptor("D1", "A", ("K01", "F01.1")), Descriptor("D2", "B", ("F01", "K01.1"))]
    assert lca_tally({"D1", "D2"}, {"D1", "D2"}, Hierarchy(Vocabulary(cycle))) == Tally(2, 2, 2)


def test_calibration_error_weighs_each_bin_by_its_size():
    assert calibration_error([0.75] * 4, [1, 1, 1, 0]) == 0
    assert calibration_error([1.0, 1.0, 1.0, 0.4], [1, 1, 0, 1]) == pytest.approx((1 + 0.6) / 4)


def test_the_interval_agrees_with_scipys_bootstrap():
    rng = np.random.default_rng(1)
    right = rng.integers(0, 9, 300)
    sides = [right, right + rng.integers(0, 6, 300), right + rng.integers(1, 6, 300)]
    theirs = bootstrap(
        sides,
        lambda right, predicted, gold: 2 * right.sum() / (predicted + gold).sum(),
        n_resamples=2000,
        paired=True,
        method="percentile",
        random_state=rng,
    )
    ours = interval(resampled_micro_f(np.column_stack(sides)))
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.004)


def test_check_tags_methods_and_headings_are_scored_apart():
    cases = [
        Case(frozenset({HUMANS, ASTHMA}), {HUMANS: 0.9, MALE: 0.5, ASTHMA: 0.8}, "automated"),
        Case(frozenset({HUMANS, NEOPLASMS}), {HUMANS: 0.9}, "Automated"),
        Case(frozenset({ASTHMA}), {}),
    ]
    scores = scores_of(cases, VOCABULARY)
    assert (scores["check_tags"]["f"], scores["other_headings"]["f"]) == (0.8, 0.5)
    methods = {name: (x["citations"], x["f"]) for name, x in scores["indexing_methods"].items()}
    assert methods == {"Automated": (2, 0.75), "Unstated": (1, 0)}
    assert scores["calibration_error"] == pytest.approx((0.2 + 0.5 + 0.2) / 4)
    assert [each["name"] for each in scores["headings"]] == ["Humans", "Male"]
    every = {x["ui"]: x["recall"] for x in scores_of(cases, VOCABULARY, True)["headings"]}
    assert every == {HUMANS: 1, ASTHMA: 0.5, NEOPLASMS: 0, MALE: 0}


def test_a_cell_cannot_break_its_table_or_the_terminal():
    assert table(["A"], [["x|y\n\x1b"]]).splitlines()[2:] == [r"| x\|y   |"]
