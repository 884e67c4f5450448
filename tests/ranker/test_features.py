"""One citation's features under the worked example. Lists are in the order of its five headings."""

from math import exp, log

import numpy as np
import pytest
from msgspec.structs import replace

from meshstream.ranker.candidates import Candidates
from meshstream.ranker.features.best import FirstPass
from meshstream.ranker.models import paper_examples, table_of
from meshstream.ranker.signals import Pairs, Signals
from meshstream_shared.errors import BundleError
from meshstream_shared.work import SCORED, MatchKind, Neighborhood, SvmScores
from tests.support import worked_example
from tests.support.worked_example import (
    HUMANS,
    IDF,
    LUNG_TUMOR,
    SKIN_TUMOR,
    SMOKE,
    TUMOR,
    tf_idf,
    tokenized,
    unit,
)

SOURCES = ["bm25", "prc"]
CITATION = replace(
    tokenized("lung cancer", "tumor smoke lung", year=2020),
    svm=SvmScores(
        np.array([(LUNG_TUMOR, 1), (HUMANS, 0.5), (TUMOR, -0.5)], SCORED).tobytes(),
        floor=-1,
        heading_count=3,
    ),
    neighborhoods={
        "bm25": Neighborhood.of([("a", 4, [LUNG_TUMOR, HUMANS]), ("b", 2, [SKIN_TUMOR, HUMANS])]),
        "prc": Neighborhood.of([("c", 0.3, [LUNG_TUMOR, SMOKE])]),
    },
)
# It shares the batch, and must leave no trace in the other's features.
OTHER = replace(
    tokenized("skin tumor", "human"),
    svm=SvmScores(np.array([(SMOKE, 2)], SCORED).tobytes(), floor=-3, heading_count=9),
    neighborhoods={"bm25": Neighborhood.of([("d", 50, [SMOKE])]), "prc": Neighborhood()},
)
FIRST_PASS_PROBABILITIES = np.array([0.2, 0.9, 0.1, 0.5, 0.8])
NONE = len(MatchKind)

# What the neighbors, the SVMs and the first pass say. The second neighbor scores half the first.
VOTES = {
    "svm": [-0.5, 1, -1, -1, 0.5],
    "svm_rank": [2, 0, 999, 999, 1],
    "svm_over_floor": [0.5, 2, 0, 0, 1.5],
    "bm25_rank": [999, 0, 1, 999, 0],
    "bm25_votes": [0, 2 / 3, 1 / 3, 0, 1],
    "bm25_sharp_votes": [0, 64 / 65, 1 / 65, 0, 1],
    "prc_rank": [999, 0, 999, 0, 999],
    "prc_votes": [0, 1, 0, 1, 0],
    "prc_sharp_votes": [0, 1, 0, 1, 0],
    "first_score": [log(1 / 4), log(9), log(1 / 9), 0, log(4)],
    "first_rank": [3, 0, 4, 2, 1],
    "heading_count": [3] * 5,
    "year": [2020] * 5,
}

# "lung cancer" is matched in the title; "tumor" and "smoke" at 0 and 6 of the abstract's 16.
# The rates are worked out in test_knowledge.py.
PRECISION = [13 / 16, 131 / 140, 103 / 112, 13 / 20, 3 / 4]
TUMOR_PHRASE, SMOKE_PHRASE = (1 + 3 * PRECISION[TUMOR]) / 4, (1 + 3 * PRECISION[SMOKE]) / 5
MATCHES = {
    "title_matches": [0, 1, 0, 0, 0],
    "abstract_matches": [1, 0, 0, 1, 0],
    "nested_matches": [0] * 5,
    "nested_title_matches": [0] * 5,
    "age_matches": [0] * 5,
    "first_match": [0, 2, 2, 6 / 16, 2],
    "last_match": [0, -1, -1, 6 / 16, -1],
    "match_words": [1, 2, 0, 1, 0],
    "match_characters": [5, 11, 0, 5, 0],
    "match_kind": [MatchKind.NAME, MatchKind.ENTRY_TERM, NONE, MatchKind.NAME, NONE],
    "match_share": [1 / 3, 1 / 3, 0, 1 / 3, 0],
    "matched": [1 / 4, 2 / 4, 1 / 4, 2 / 4, 0],
    "match_precision": PRECISION,
    "match_recall": [5 / 8, 7 / 10, 5 / 8, 5 / 8, 1 / 4],
    "title_precision": [0.85, 0.925, 0.925, 0.8, 0.8],
    "branch_precision": [3 / 4, 25 / 28, 25 / 28, 3 / 4, 3 / 4],
    # "lung cancer" was never met in training, so it is as good as its heading. A title counts 3.
    "phrase_precision": [TUMOR_PHRASE, PRECISION[LUNG_TUMOR], -1, SMOKE_PHRASE, -1],
    "phrase_evidence": [TUMOR_PHRASE, 3 * PRECISION[LUNG_TUMOR], 0, SMOKE_PHRASE, 0],
    "phrase_matched": [1 / 4, 0, 1, 2 / 4, 1],
}

VECTOR = tf_idf(lung=3, cancer=2, tumor=1, smoke=1)
TRAINING = [
    tf_idf(lung=2, tumor=2, smoke=1),
    tf_idf(lung=3, tumor=1),
    tf_idf(skin=2, tumor=2, smoke=1),
    tf_idf(tumor=2),
]


def centroid_products(*citations):
    centroid = unit({term: sum(TRAINING[at].get(term, 0) for at in citations) for term in IDF})
    return [centroid[term] * weight for term, weight in VECTOR.items()]


def name_weight(*terms):
    return sum(IDF[term] * VECTOR.get(term, 0) for term in terms) / sum(map(IDF.get, terms))


CENTROID_PRODUCTS = [centroid_products(*each) for each in ([3], [0, 1], [2], [0], [0, 1, 2])]
HALF_NAMED = IDF["tumor"] / (IDF["skin"] + IDF["tumor"])
LUNG_CANCER = name_weight("lung", "cancer")
TEXT = {
    "terms": [4] * 5,
    "centroid": list(map(sum, CENTROID_PRODUCTS)),
    "centroid_peak": list(map(max, CENTROID_PRODUCTS)),
    # Each citation of the heading adds 1/8 for "lung", 1/10 for "tumor" and 1/8 for "smoke".
    "translation": [1 / 10, 3 / 8 + 2 / 10, 1 / 8 + 1 / 10, 2 / 8 + 1 / 10, 4 / 8 + 3 / 10],
    "translation_peak": [1 / 10, 2 / 8, 1 / 8, 1 / 8, 3 / 10],
    "title_translation_peak": [0, 2 / 8, 0, 1 / 8, 2 / 8],
    "names": [1, 2, 1, 1, 1],
    "name_length": [1, 2, 2, 1, 1],
    "named": [1, 1, 0, 1, 0],
    "name_coverage": [1, 1, HALF_NAMED, 1, 0],
    "best_coverage": [1, 1, HALF_NAMED, 1, 0],
    "title_coverage": [0, 1, 0, 0, 0],
    "covered_length": [1, 2, 0, 1, 0],
    "name_spread": [99, 0, 99, 99, 99],
    "name_weight": [VECTOR["tumor"], LUNG_CANCER, name_weight("skin", "tumor"), VECTOR["smoke"], 0],
    "covered_weight": [VECTOR["tumor"], LUNG_CANCER, 0, VECTOR["smoke"], 0],
}

# The first pass's probabilities of each heading's companions, times their weights.
COMMON, MIDDLING, RARE = log(5 / 4), log(5 / 3), log(5 / 2)
COMPANIONS = [
    [0],
    *(
        [weight * FIRST_PASS_PROBABILITIES[row] for row, weight in unit(weights).items()]
        for weights in (
            {HUMANS: 2 * COMMON, SMOKE: RARE},
            {HUMANS: COMMON},
            {LUNG_TUMOR: MIDDLING, HUMANS: COMMON},
            {LUNG_TUMOR: 2 * MIDDLING, SKIN_TUMOR: RARE, SMOKE: RARE},
        )
    ),
]
CONTEXT = {
    "share": [1 / 4, 2 / 4, 1 / 4, 1 / 4, 3 / 4],
    "category": [1, 1, 1, 2, 0],
    "depth": [0, 1, 1, 0, 0],
    "serial": [1, 2, 3, 4, 6801],
    "children": [2, 0, 0, 0, 0],
    "check_tag": [-1, -1, -1, -1, 0],
    "implied": [0, 0.8 * 2 / 6 + 0.5 / 4, 0.8 / 6, 0.9 / 5 + 0.8 / 6, 0.9 * 2 / 5 + 0.6 / 4],
    "implied_peak": [0, 0.8 * 2 / 6, 0.8 / 6, 0.9 / 5, 0.9 * 2 / 5],
    "companions": list(map(sum, COMPANIONS)),
    "companion_peak": list(map(max, COMPANIONS)),
    "parent": [0, 0.2, 0.2, 0, 0],
    "ancestor": [0, 0.2, 0.2, 0, 0],
    "child": [0.9, 0, 0, 0, 0],
    "descendants": [0.9 + 0.1, 0, 0, 0, 0],
    "siblings": [0, 0.1, 0.9, 0, 0],
    "same_category": [0.9 + 0.1, 0.2 + 0.1, 0.2 + 0.9, 0, 0],
    "expected_count": [2.5] * 5,
    "chance_of_D006801": [0.8] * 5,
    "chance_of_D000818": [0] * 5,
}


def of_the_last_citation(candidates, features):
    own = candidates.citations == candidates.batch_size - 1
    return {"row": candidates.rows[own].tolist()} | {
        name: values[own].astype(float).tolist() for name, values in features.items()
    }


def best_features(work, probabilities):
    first = FirstPass(Signals([OTHER, work], SOURCES), worked_example.knowledge(), mti=None)
    log_odds = np.log(probabilities / (1 - probabilities))
    return of_the_last_citation(*first.shortlist(log_odds[first.candidates.rows]))


@pytest.mark.parametrize(
    "expected", [VOTES, MATCHES, TEXT, CONTEXT], ids=["votes", "matches", "text", "context"]
)
def test_the_best_recipe_s_features(expected):
    features = best_features(CITATION, FIRST_PASS_PROBABILITIES)
    for name, values in expected.items():
        assert features[name] == pytest.approx(values, abs=1e-6), name


def test_nested_matches_and_scattered_names():
    text = tokenized("skin tumor", "lung smoke smoke cancer")
    work = replace(text, neighborhoods=dict.fromkeys(SOURCES, Neighborhood()))
    features = best_features(work, FIRST_PASS_PROBABILITIES)
    # Lung Tumor is proposed by its scattered names alone, and Humans by nothing.
    assert features["row"] == [TUMOR, LUNG_TUMOR, SKIN_TUMOR, SMOKE]
    assert features["title_matches"] == [0, 0, 1, 0]
    assert features["nested_matches"] == features["nested_title_matches"] == [1, 0, 0, 0]
    assert features["phrase_evidence"][TUMOR] == 0
    apart = replace(tokenized("human", "lung smoke smoke cancer"), neighborhoods=work.neighborhoods)
    assert best_features(apart, FIRST_PASS_PROBABILITIES)["name_spread"] == [2, 99, 99]


def test_the_shortlist_keeps_the_first_pass_s_best(monkeypatch):
    monkeypatch.setattr("meshstream.ranker.features.best.SHORTLIST", 2)
    features = best_features(CITATION, FIRST_PASS_PROBABILITIES)
    assert features["row"] == [LUNG_TUMOR, HUMANS]
    assert features["svm"] == [1, 0.5]
    assert features["expected_count"] == pytest.approx([1.7, 1.7])


def test_the_paper_s_four_features():
    features = of_the_last_citation(*paper_examples(Signals([OTHER, CITATION], SOURCES), None))
    assert list(features) == ["row", "svm", "bm25", "prc", "mti"]
    assert features["svm"] == pytest.approx([1 / (1 + exp(-score)) for score in VOTES["svm"]])
    # Each heading gets its neighbors' scores, of 4 + 4 + 2 + 2 in all.
    assert features["bm25"] == pytest.approx([0, 4 / 12, 2 / 12, 0, 6 / 12])
    assert features["prc"] == pytest.approx([0, 1 / 2, 0, 1 / 2, 0])
    assert features["mti"] == [1, 1, 0, 1, 0]


def test_a_feature_of_a_newer_release_is_named():
    with pytest.raises(BundleError, match=r"lacks: title_length\. Upgrade"):
        table_of({"svm": np.zeros(1)}, ["svm", "title_length"])


@pytest.mark.parametrize("batch_size", [1, 2, 1 << 16, (1 << 16) + 1])
def test_the_union_has_each_pair_once_in_a_batch_of_any_size(batch_size):
    last = batch_size - 1
    sources = [[(0, 7), (last, 65_535)], [], [(0, 7), (0, 0), (last, 7)]]
    pairs = [Pairs(*np.array(each, np.int64).reshape(-1, 2).T) for each in sources]
    union = Candidates.union(pairs, batch_size)
    found = zip(union.citations.tolist(), union.rows.tolist(), strict=True)
    assert list(found) == sorted({pair for each in sources for pair in each})
    assert not len(Candidates.union(pairs[1:2], batch_size))
