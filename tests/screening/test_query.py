"""What a query makes of a record."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream import Pipeline, RecordFilter
from meshstream.screening.filters import DEFAULT_MIN_MATCH
from meshstream_shared.mesh.subheadings import SUBHEADINGS, find_subheading
from meshstream_shared.records import Term
from tests.support import corpus
from tests.support.formats import enriched, heading
from tests.support.screening import match, predicted, result, verdict

TRIAL = Term("D016449", "Randomized Controlled Trial", 0.9)


def test_a_heading_takes_its_subtree_shown_or_not():
    record = result(predicted("Breast Neoplasms", 0.5), unsure={"Lung Neoplasms": 0.2})
    assert match("neoplasms[mh]", record) == 0.6
    assert match("lung neoplasms[mh]", record) == 0.2
    assert match("neoplasms[mh:noexp]", record) == match("melanoma[mh]", record) == 0


def test_the_cut_is_the_default_or_the_least_match():
    record = result(unsure={"Asthma": DEFAULT_MIN_MATCH, "Gout": DEFAULT_MIN_MATCH - 0.0001})
    assert verdict("asthma[mh]", record).kept
    assert not verdict("gout[mh]", record).kept
    assert not verdict("asthma[mh]", record, min_match=0.3).kept


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("diabetes mellitus/drug therapy[mh]", 0.6),
        ("diabetes mellitus/therapy[mh]", 0.6),
        ("niddm/therapy[mh:noexp]", 0),
        ("niddm/epidemiology[mh]", 0.05),
        ("diabetes mellitus/genetics[mh]", 0),
        ("genetics[sh]", 0.7),
        ("etiology[sh]", 0.7),
        ("etiology[sh:noexp]", 0),
        ("diabetes mellitus[majr]", 0.4),
        ("niddm/dt[majr]", 0.3),
        ("asthma[majr]", 0),
        ("gout/genetics[mh]", 0.07),
        ("gout[majr]", 0.03),
    ],
)
def test_subheadings_and_stars_belong_to_their_own_heading(query, expected):
    record = result(
        predicted("NIDDM", 0.8, star=0.4, dt=0.6),
        predicted("Asthma", ge=0.7),
        unsure={"D003924/Q000453": 0.05, "Gout": 0.1},
    )
    assert match(query, record) == expected


@pytest.mark.parametrize(
    ("name", "family"),
    [
        (
            "therapeutic use",
            {"administration & dosage", "adverse effects", "poisoning", "toxicity"},
        ),
        ("adverse effects", {"poisoning", "toxicity"}),
        ("epidemiology", {"ethnology", "mortality"}),
        ("drug therapy", set()),
    ],
)
def test_a_subheading_has_its_family(name, family):
    uis = find_subheading(name).family()
    assert {each.name for each in SUBHEADINGS if each.ui in uis} == {name, *family}


def test_the_subheadings_are_those_of_mesh(reference):
    rows = (reference / "data/mesh/mesh-qualifiers.tsv").read_text().splitlines()[1:]
    assert {f"{each.ui}\t{each.name}" for each in SUBHEADINGS} == set(rows)
    assert all(find_subheading(each.abbreviation) is each for each in SUBHEADINGS)


def test_a_publication_type_takes_those_beneath_it():
    trial = result(study_types=[TRIAL], unsure={"Review": 0.05})
    assert match("clinical trial[pt]", trial) == 0.9
    assert match("review[pt]", trial) == 0.05
    indexed = result(publication_types=["Randomized Controlled Trial"])
    assert match("clinical trial[pt]", indexed) == 1
    assert match("clinical trial[pt:noexp]", indexed) == 0


@pytest.mark.parametrize(
    ("query", "is_found"),
    [
        ("tnf alpha[ti]", True),
        ('"TNF-α blockers"[ti]', True),
        ("sjogren's[ti]", True),
        ("blocker[ti]", False),
        ("block*[ti]", True),
        ("lockers[ti]", False),
        ("tumour[ti]", False),
        ("tumo*r[tiab]", True),
        ("tumo*r[ab] AND rand*i*ed[ab]", True),
        ('"rand* trial*"[tiab]', True),
        ('"trials randomised"[tiab]', False),
        ('"syndrome two"[tiab]', False),
        ("rand*trials[tiab]", False),
    ],
)
def test_text_is_searched_by_whole_words_in_order(query, is_found):
    record = result(
        title="TNF‐α blockers in Sjögren’s syndrome", abstract="Two randomised trials; no tumour."
    )
    assert match(query, record) == is_found


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("keytruda[ti]", "Keytruda™ in melanoma"),
        ("Keytruda™[ti]", "Keytruda in melanoma"),
        ("sjogren[ti] AND oestrogen[ti]", "Œstrogen in Sjøgren's syndrome"),
        ("myocar-\ndial infarct*[ti]", "Myocardial infarction"),
        ('"myocar\u00ad\r\ndial infarction"[ti]', "Myocardial infarction"),
        ("non-\nsmall cell[ti]", "Non-small cell lung cancer"),
    ],
)
def test_typesetting_hides_no_word(query, title):
    assert match(query, result(title=title)) == 1


def test_many_wildcards_do_not_stall_on_a_long_word():
    assert match("aaaa" + "*a" * 40 + "*b[ti]", result(title="a" * 50_000)) == 0


INDEXED = {
    "mesh": ["Diabetes Mellitus, Type 2", "D001249", "Gout"],
    "major": ["Diabetes Mellitus, Type 2", "Gout"],
    "qualifiers": {"Diabetes Mellitus, Type 2": ["drug therapy", "blood"], "Gout": ["genetics"]},
    "major_qualifiers": {"Diabetes Mellitus, Type 2": ["drug therapy"]},
}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("diabetes mellitus[mh]", 1),
        ("diabetes mellitus[mh:noexp]", 0),
        ("diabetes mellitus/therapy[majr]", 1),
        ("diabetes mellitus/blood[mh]", 1),
        ("diabetes mellitus/blood[majr]", 0),
        ("gout/genetics[majr]", 1),
        ("asthma/genetics[mh]", 0),
        ("asthma[majr]", 0),
        ("genetics[sh]", 1),
        ("melanoma[mh]", 0.9999),
        ("gout[mh] NOT melanoma[mh]", 1),
        ("gout[mh] NOT asthma[mh]", 0),
    ],
)
def test_nlms_indexing_adds_to_the_predictions_and_alone_removes(query, expected):
    assert match(query, result(predicted("Melanoma", 1.0), **INDEXED)) == expected


def test_a_heading_of_nlms_with_unknown_details_is_kept():
    record = result(mesh=["Asthma"])
    assert verdict("asthma[majr]", record).kept
    assert verdict("asthma/dt[mh]", record).kept
    assert not verdict("gout/dt[mh]", record).kept


def test_not_removes_only_when_it_is_sure():
    def kept(query, **unsure):
        return verdict(query, result(unsure={"Asthma": 0.02} | unsure)).kept

    assert kept("asthma[mh] NOT gout[mh]", Gout=0.94)
    assert not kept("asthma[mh] NOT gout[mh]", Gout=0.96)
    assert kept("asthma[mh] NOT (gout[mh] OR gout[mh])", Gout=0.9)
    assert kept("asthma[mh] NOT letter[pt]")
    assert not kept("asthma[mh] NOT study[ti]")
    animals_alone = "asthma[mh] NOT (animals[mh] NOT humans[mh])"
    assert not kept(animals_alone, Mice=0.99, Humans=0.02)
    assert kept(animals_alone, Mice=0.99, Humans=0.2)
    assert kept(animals_alone, Mice=0.99, Aged=0.2)


NAMES = ("Asthma", "Gout", "Malaria", "Melanoma")


def chains(operands):
    def joined(first, steps):
        (text, holds) = first
        for operator, (other, also) in steps:
            text += f" {operator} {other}"
            holds = {"AND": holds & also, "OR": holds | also, "NOT": holds - also}[operator]
        return f"({text})", holds

    operators = st.sampled_from(["AND", "OR", "NOT"])
    return st.builds(joined, operands, st.lists(st.tuples(operators, operands), max_size=3))


TERMS = st.sampled_from(
    [(f"{name}[mh]", {n for n in range(16) if n >> bit & 1}) for bit, name in enumerate(NAMES)]
)


@given(st.recursive(TERMS, chains, max_leaves=8))
def test_on_indexed_records_a_query_is_set_algebra_from_left_to_right(case):
    query, expected = case
    for number in range(16):
        mesh = ["Humans", *(name for bit, name in enumerate(NAMES) if number >> bit & 1)]
        assert match(query, result(mesh=mesh)) == (number in expected)


@pytest.mark.parametrize(
    ("query", "record", "doubt"),
    [
        ("asthma[mh]", enriched(candidates={}), "no text"),
        ("asthma[ti]", enriched(candidates={}), "no text"),
        ("asthma[tiab]", enriched(title="Der Husten", unreadable="?"), "not biomedical English"),
        ("asthma[mh]", enriched(title="?!", candidates={}), "no words that the model knows"),
        ("asthma[ti]", enriched(abstract="Asthma in children"), "no title"),
        ("asthma[ab]", enriched(title="Asthma in children"), "no abstract"),
        ("letter[pt]", result(), "the model does not predict Letter"),
        ("journal article[pt]", result(), "the model does not predict Journal Article"),
        ("review[pt]", result(study_types=None), "the model does not predict Review"),
        *(
            (query, enriched(title="a", headings=[heading(corpus.ASTHMA, "")]), f"the model {what}")
            for query, what in [
                ("asthma[majr]", "does not predict major topics"),
                ("asthma/dt[mh]", "does not predict subheadings"),
            ]
        ),
    ],
)
def test_what_cannot_be_judged_is_kept(query, record, doubt):
    found = verdict(query, record, min_match=0.5)
    assert (found.kept, found.doubt, found.record.match) == (True, doubt, None)


def test_a_doubt_that_cannot_change_the_outcome_is_none():
    assert not verdict("letter[pt] AND gout[mh]", result()).kept
    assert verdict("letter[pt] OR study[ti]", result()).doubt is None
    assert not verdict("asthma[mh]", enriched(mesh=["Gout"])).kept


def test_a_concept_is_found_by_its_name_ui_or_synonym(pipeline):
    rows = [
        {"title": "Metformin for asthma", "abstract": "Glucose and a biguanide in women."},
        {"title": "Aspirin for asthma"},
        {"title": "Aspirin for asthma", "supplementary": ["Biguanide"]},
    ]
    results = list(pipeline.stream(rows))
    for name in ("Biguanide", "c900001", "diguanide"):
        wanted = RecordFilter(pipeline, f"{name}[nm]")
        assert [wanted.judge(each).kept for each in results] == [True, False, True]


@pytest.mark.parametrize(
    "settings",
    [{"limit": 1}, {"threshold": 0.999}, {"threshold": 0}, {"block": ["Asthma", "Mice"]}],
)
def test_what_is_shown_changes_no_match(pipeline, bundle, settings):
    rows = [*corpus.records(20, 7_001), {"title": "Wheeze and fever after an infusion"}]
    rows = [row | {"mesh": None} for row in rows]
    usual, cut = list(pipeline.stream(rows)), list(Pipeline.load(bundle, **settings).stream(rows))
    for query in (
        *("asthma[mh]", "neoplasms[majr]", "asthma/therapy[mh]", "adverse effects[sh]"),
        "aspirin[mh] NOT (animals[mh] NOT humans[mh])",
    ):
        wanted = RecordFilter(pipeline, query)
        matches = [wanted.judge(each).record.match for each in usual]
        assert any(matches)
        assert [wanted.judge(each).record.match for each in cut] == matches
