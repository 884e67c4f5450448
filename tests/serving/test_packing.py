"""The records between the stages, as workers of other releases see them."""

import pytest
from msgspec import DecodeError, msgpack

from meshstream.serving import wire
from meshstream.serving.packing import pack_work, unpack_work
from meshstream.steps import STEPS
from meshstream_shared.records import Citation
from meshstream_shared.work import Work
from tests.support.corpus import citations


def topics(pipeline, message, bundle_format=2):
    """The map in each private topic, given the first stage's input."""
    for step in STEPS[:-1]:
        [work] = pipeline.stages[step.name].process([unpack_work(message)])
        message = wire.encode(step.writes, work, bundle_format)
        yield msgpack.decode(message)


@pytest.mark.parametrize(
    ("bundle_format", "neighbored", "related", "ranked"),
    [
        (
            1,
            {"bm25"},
            {"bm25", "prc"},
            {"headings", "related", "supplementary_concepts", "candidates"},
        ),
        (2, {"neighborhoods"}, {"neighborhoods"}, {"finished_lists"}),
    ],
)
def test_each_topic_holds_only_what_a_later_stage_reads(
    pipeline, bundle_format, neighbored, related, ranked
):
    first = pack_work(Work(citations(1, first_pmid=9_000)[0]))
    searchable = {"title_terms", "abstract_terms", "matches"}
    scored = {*searchable, "svm", "aspect_scores"}
    assert [
        set(each) - {"citation", "model"} for each in topics(pipeline, first, bundle_format)
    ] == [
        {*searchable, "title_words", "abstract_words"},
        scored,
        scored | neighbored,
        scored | related,
        {"study_types", *ranked},
    ]


@pytest.mark.parametrize("bundle_format", [1, 2])
def test_every_stage_passes_on_what_a_newer_release_added(pipeline, bundle_format):
    added = {"language": "eng", "embedding": [b"\x01", {"size": 1}]}
    first = msgpack.encode({"citation": citations(1)[0], **added})
    assert all(each.items() >= added.items() for each in topics(pipeline, first, bundle_format))


def test_a_search_that_found_nothing_is_not_taken_for_a_missing_one(pipeline):
    first = pack_work(Work(Citation(id="1", title="Qwzx", abstract="")))
    assert list(topics(pipeline, first, bundle_format=1))[3]["bm25"] == [[], [], [], b""]


@pytest.mark.parametrize(
    "message", [b"", b"{}", *map(msgpack.encode, [[], {}, {"citation": 5}, {"bm25": "x"}])]
)
def test_what_is_no_record_is_refused(message):
    with pytest.raises(DecodeError):
        unpack_work(message)
