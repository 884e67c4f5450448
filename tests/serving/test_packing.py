"""The records between the stages, as workers of other releases see them."""

import pytest
from msgspec import DecodeError, msgpack

from meshstream.serving.packing import pack_work, unpack_work
from meshstream_shared.records import Citation
from meshstream_shared.work import Work
from tests.support.corpus import citations


def topics(pipeline, message):
    """The map that each stage writes, given the first stage's input."""
    for stage in pipeline.stages.values():
        [work] = stage.process([unpack_work(message)])
        message = pack_work(work)
        yield msgpack.decode(message)


def test_each_topic_holds_only_what_a_later_stage_reads(pipeline):
    first = pack_work(Work(citations(1, first_pmid=9_000)[0]))
    searchable = {"title_terms", "abstract_terms", "matches"}
    scored = {*searchable, "svm", "aspect_scores"}
    assert [set(each) - {"citation", "model"} for each in topics(pipeline, first)][:5] == [
        {*searchable, "title_words", "abstract_words"},
        scored,
        {*scored, "bm25"},
        {*scored, "bm25", "prc"},
        {"headings", "related", "study_types", "supplementary_concepts", "candidates"},
    ]


def test_every_stage_passes_on_what_a_newer_release_added(pipeline):
    added = {"language": "eng", "embedding": [b"\x01", {"size": 1}]}
    first = msgpack.encode({"citation": citations(1)[0], **added})
    assert all(each.items() >= added.items() for each in topics(pipeline, first))


def test_a_search_that_found_nothing_is_not_taken_for_a_missing_one(pipeline):
    first = pack_work(Work(Citation(id="1", title="Qwzx", abstract="")))
    assert list(topics(pipeline, first))[3]["bm25"] == [[], [], [], b""]


@pytest.mark.parametrize(
    "message", [b"", b"{}", *map(msgpack.encode, [[], {}, {"citation": 5}, {"bm25": "x"}])]
)
def test_what_is_no_record_is_refused(message):
    with pytest.raises(DecodeError):
        unpack_work(message)
