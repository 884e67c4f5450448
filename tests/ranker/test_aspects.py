"""Major topics, subheadings, study types and supplementary concepts, from corpus to result."""

import numpy as np
import pytest
from msgspec import to_builtins

from meshstream import Pipeline
from meshstream.evaluation.record_scores import record_scores
from meshstream.ranker.aspects.answers import AnswerKey
from meshstream.ranker.aspects.study_types import _first_places, _statements
from meshstream.ranker.evidence import outermost_spans
from meshstream.training.corpus import Corpus
from meshstream.training.trainer import train
from meshstream_shared.intake import to_record
from meshstream_shared.mesh.study_types import STUDY_TYPES
from meshstream_shared.records import Span
from tests.support import corpus

UNSEEN = [to_record(each) for each in corpus.whole_records(200, first_pmid=7_001)]
FIELDS = {"major", "major_score", "qualifiers", "study_types", "supplementary_concepts"}


def trained(folder, records, supplements=corpus.SUPPLEMENTS, validation=None):
    labelled = Corpus.of(map(to_record, records), corpus.VOCABULARY, validation)
    return Pipeline.load(train(labelled, corpus.VOCABULARY, folder, supplements=supplements).path)


def without(record, *names):
    return {name: value for name, value in record.items() if name not in names}


def predicted_fields(pipeline):
    result = to_builtins(pipeline.annotate({"title": "Metformin for asthma"}))
    return FIELDS & {*result, *result["headings"][0]}


def scores_of(pipeline):
    scores = record_scores(UNSEEN, pipeline.enrich(UNSEEN), corpus.VOCABULARY)
    return {name: (each["precision"], each["recall"]) for name, each in scores.items()}


def test_each_aspect_is_learned(pipeline):
    scores = scores_of(pipeline)
    # A third of the indexers' pairs are not allowable.
    assert scores.pop("subheadings") == pytest.approx((1, 2 / 3), abs=0.06)
    assert scores == dict.fromkeys(
        ["major_topics", "study_types", "supplementary_concepts"], pytest.approx((1, 1), abs=0.1)
    )


def test_a_subheading_is_allowable_and_no_item_is_likelier_than_its_heading(pipeline):
    for result in pipeline.enrich(UNSEEN, threshold=0):
        for heading in result.headings:
            allowable = corpus.SUPPLEMENTS.allowable_qualifiers.get(heading.ui, ())
            assert {each.name for each in heading.qualifiers} <= set(allowable)
            own = [heading.major_score, *(each.score for each in heading.qualifiers)]
            assert 0 <= min(own) <= max(own) <= heading.score


@pytest.mark.parametrize(
    ("given", "year", "indexed", "broad"),
    [
        ("Systematic Review", 2018, {"Systematic Review", "Review"}, None),
        ("D000078182", 2018, {"Systematic Review", "Review"}, None),
        ("Systematic Review", 2019, {"Systematic Review"}, {"Systematic Review", "Review"}),
        ("scoping review", None, set(), {"Review"}),
        ("Network Meta-Analysis", 2015, {"Meta-Analysis"}, None),
        ("Meta-Analysis", 2015, {"Meta-Analysis"}, None),
    ],
)
def test_a_retagged_paper_is_learned_as_its_indexer_typed_it(given, year, indexed, broad):
    def names(answer):
        return {list(STUDY_TYPES)[number] for _, number in answer}

    key = AnswerKey(corpus.VOCABULARY, corpus.SUPPLEMENTS)
    citation = to_record({"title": "Asthma", "year": year, "publication_types": [given]})
    assert names(key.study_types(citation)) == indexed
    assert names(key.broad_study_types(citation)) == (broad or indexed)


def test_a_call_for_trials_is_told_from_a_trial_by_its_place():
    texts = ["randomized, it was.", "we saw 2. randomized", ""]
    places = _first_places(texts, _statements(texts))
    assert places[:, 0].tolist() == [0, 0.5, -1]
    assert (places[:, 1:] == -1).all()


def test_a_concept_comes_with_where_the_text_names_it(pipeline):
    citation = next(each for each in UNSEEN if each.supplementary == ["C900001"])
    (concept,) = pipeline.annotate(citation).supplementary_concepts
    named = {
        citation.text_of(each.field)[each.start : each.end] for each in concept.evidence.matches
    }
    assert (concept.ui, concept.name, set(map(str.lower, named))) == (
        "C900001",
        "biguanide",
        {"biguanide"},
    )


def test_a_citation_that_lacks_a_field_is_no_negative_example(tmp_path):
    answers = ("major", "qualifiers", "publication_types", "supplementary")
    records = [
        without(each, *answers) if number % 3 else each
        for number, each in enumerate(corpus.whole_records(3_000))
    ]
    # With no answers among the validation citations, held-out ones stand in for them.
    scores = scores_of(trained(tmp_path / "m", records, validation=corpus.citations(100, 5_001)))
    assert scores.pop("subheadings")[1] > 0.6
    assert min(recall for _, recall in scores.values()) > 0.9


def test_what_a_corpus_or_mesh_lacks_is_not_predicted(tmp_path, pipeline, paper_bundle):
    records = [without(each, "major", "publication_types") for each in corpus.whole_records(600)]
    assert predicted_fields(pipeline) == FIELDS
    assert predicted_fields(trained(tmp_path / "a", records)) == {
        "qualifiers",
        "supplementary_concepts",
    }
    assert predicted_fields(trained(tmp_path / "b", records, supplements=None)) == set()
    assert predicted_fields(Pipeline.load(paper_bundle)) == set()


@pytest.mark.parametrize(
    "title",
    [
        "Die Behandlung des Magenkarzinoms bei alten Patienten",
        "Traitement du cancer du sein chez la femme âgée",
        "Tratamiento del cancer en pacientes con malaria",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit",
        "老年胃癌患者的治疗",
    ],
)
def test_text_that_the_model_cannot_read_gets_nothing_and_says_why(pipeline, title):
    result = pipeline.annotate({"title": title})
    assert (result.headings, result.study_types, result.supplementary_concepts) == ([], [], [])
    assert "English" in result.unreadable
    # One field in English is enough.
    assert pipeline.annotate({"title": title, "abstract": UNSEEN[0].abstract}).headings


@pytest.mark.parametrize("title", ["Podagra", "Gout in Tierra del Fuego", "HIV", ""])
def test_rare_words_and_short_titles_are_read(pipeline, title):
    assert pipeline.annotate({"pmid": "1", "title": title}).unreadable is None


def test_a_match_inside_another_is_no_second_piece_of_evidence():
    found = [(1, 0, 6), (0, 4, 10), (0, 4, 17), (0, 11, 17), (0, 4, 17), (0, 20, 26)]
    matches = np.array(
        [*found, (0, 4, 10), (0, 0, 3)], [("field", int), ("start", int), ("end", int)]
    )
    assert outermost_spans(np.array([0] * 6 + [2, 3]), matches, 3) == [
        [Span("title", 4, 17), Span("title", 20, 26), Span("abstract", 0, 6)],
        [],
        [Span("title", 4, 10)],
    ]
