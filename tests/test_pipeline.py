import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from meshstream import Pipeline
from meshstream.pipeline import in_batches
from meshstream.serving.packing import pack_work, unpack_work
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.intake import to_record
from meshstream_shared.records import ANSWER_FIELDS, Citation, Deletion
from meshstream_shared.work import Work
from tests.support.corpus import BREAST_NEOPLASMS, TAMOXIFEN, citations, whole_records

EXAMPLE = {"title": "Tamoxifen for breast cancer", "abstract": "We studied women after mastectomy."}
AWKWARD = [
    Citation(id="empty", title="", abstract=""),
    Citation(id="marks", title="?!", abstract=" \n"),
    Citation(id="unknown", title="Qwzx", abstract=""),
]


@pytest.fixture(scope="module", params=["bundle", "paper_bundle"])
def either(request):
    return Pipeline.load(request.getfixturevalue(request.param))


def names(result):
    return [heading.name for heading in result.headings]


def test_a_citation_gets_headings_evidence_neighbors_and_mentions(either):
    result = either.annotate(EXAMPLE)
    by_ui = {heading.ui: heading for heading in result.headings}
    assert set(names(result)) == {"Breast Neoplasms", "Tamoxifen", "Humans", "Female"}
    [span] = by_ui[BREAST_NEOPLASMS].evidence.matches
    assert result.text_of(span.field)[span.start : span.end] == "breast cancer"
    supporters = [citations(600)[int(pmid) - 1] for pmid in by_ui[TAMOXIFEN].evidence.neighbors]
    assert supporters
    assert all(TAMOXIFEN in supporter.mesh for supporter in supporters)
    assert (result.schema, result.model, result.related_source) == (1, either.bundle.id, "local")
    assert len(result.related) == 10
    assert [(m.text, m.mesh_uis) for m in result.malignancies] == [
        ("breast cancer", [BREAST_NEOPLASMS])
    ]


def test_results_do_not_depend_on_the_batch(either):
    batch = citations(20, 9_000) + AWKWARD + citations(20)
    assert either.enrich(batch) == [either.enrich([citation])[0] for citation in batch]


def test_results_survive_the_topics_between_the_stages(either):
    batch = [Work(citation) for citation in citations(5, 9_000) + AWKWARD]
    expected = either.enrich([work.citation for work in batch])
    for stage in either.stages.values():
        batch = [unpack_work(pack_work(work)) for work in stage.process(batch)]
    assert [work.enriched() for work in batch] == expected


WRONG_ANSWERS = {
    "mesh": ["D006073"],
    "major": ["D006073", TAMOXIFEN],
    "qualifiers": {TAMOXIFEN: ["adverse effects"]},
    "major_qualifiers": {TAMOXIFEN: ["adverse effects"]},
    "publication_types": ["Randomized Controlled Trial"],
    "supplementary": ["C900003"],
}


@pytest.mark.parametrize("answers", [dict.fromkeys(ANSWER_FIELDS), WRONG_ANSWERS])
def test_no_answer_reaches_a_prediction(either, answers):
    assert answers.keys() == set(ANSWER_FIELDS)
    batch = [to_record(each) for each in whole_records(30) + whole_records(30, 9_000)]
    changed = either.enrich([replace(citation, **answers) for citation in batch], explain=True)
    assert changed == [replace(result, **answers) for result in either.enrich(batch, explain=True)]


def test_a_training_citation_is_not_among_its_own_neighbors(either):
    for result in either.enrich(citations(100)):
        supporters = [pmid for heading in result.headings for pmid in heading.evidence.neighbors]
        assert result.related
        assert result.id not in supporters + [related.pmid for related in result.related]


def test_no_text_gives_empty_results(either):
    for result in either.enrich(AWKWARD[:2]):
        assert (result.headings, result.related, result.malignancies) == ([], [], [])


@given(title=st.text(), abstract=st.text())
def test_any_text_gives_ordered_probabilities(pipeline, title, abstract):
    [result] = pipeline.enrich([Citation(id="x", title=title, abstract=abstract)], explain=True)
    scores = [heading.score for heading in result.headings]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)


def test_deletions_keep_their_place_in_a_stream(pipeline):
    rows = [{"pmid": "1", "deleted": True}, {"pmid": "2", **EXAMPLE}, {"pmid": 2, "deleted": True}]
    kinds = [(result.id, isinstance(result, Deletion)) for result in pipeline.stream(rows)]
    assert kinds == [("1", True), ("2", False), ("2", True)]


def test_explaining_adds_the_strongest_words_and_nothing_else(either):
    plain, explained = either.annotate(EXAMPLE), either.annotate(EXAMPLE, explain=True)
    words = {heading.ui: heading.evidence.words for heading in explained.headings}
    assert words[TAMOXIFEN][0] == "tamoxifen"
    assert "breast" in " ".join(words[BREAST_NEOPLASMS])
    assert all(len(h.evidence.word_spans) >= len(h.evidence.words) for h in explained.headings)
    unasked = {"words": None, "word_spans": None}
    without = [replace(h, evidence=replace(h.evidence, **unasked)) for h in explained.headings]
    assert without == plain.headings


def test_a_threshold_replaces_the_cut_and_a_limit_caps_it(bundle, pipeline):
    usual = names(pipeline.annotate(EXAMPLE))
    longer = names(Pipeline.load(bundle, threshold=0).annotate(EXAMPLE))
    assert longer[:4] == usual
    assert len(longer) > 10
    assert names(Pipeline.load(bundle, threshold=0, limit=6).annotate(EXAMPLE)) == longer[:6]


def test_headings_and_subtrees_can_be_blocked(bundle, monkeypatch):
    monkeypatch.setenv("MESHSTREAM_BLOCK", "female|D013629")
    assert names(Pipeline.load(bundle, block_tree=["Neoplasms"]).annotate(EXAMPLE)) == ["Humans"]
    with pytest.raises(MeshstreamError, match="Cannot block 'Femal'"):
        Pipeline.load(bundle, block=["Femal"])


def test_a_batch_of_long_texts_is_cut_short():
    usual = Citation(id="1", title="Gout", abstract="")
    long = Citation(id="2", title="", abstract="x" * 100_000)
    assert [len(each) for each in in_batches([usual] * 600)] == [512, 88]
    assert [len(each) for each in in_batches([long] * 25)] == [11, 11, 3]
