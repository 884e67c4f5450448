"""What each release stored, from invented citations. The archives are never made again."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from meshstream import Pipeline
from meshstream.malignancy_tagger import MalignancyTagger
from meshstream.packing.packer import pack
from meshstream.serving import wire
from meshstream.steps import STEPS
from meshstream_shared.bundle import Bundle
from meshstream_shared.intake import decode_record
from meshstream_shared.streaming.messages import read_output
from meshstream_shared.streaming.topics import ENRICHED

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(request.param, folder)
    return folder


def lines(path):
    return path.read_bytes().splitlines()


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_a_bundle_predicts_what_it_did(stored, recipe):
    pipeline = Pipeline.load(stored / recipe)
    for line in lines(stored / f"{recipe}.jsonl"):
        then, now = read_output(b"", line), pipeline.annotate(decode_record(line))
        scores = {heading.ui: heading.score for heading in then.headings}
        assert scores
        assert {each.ui: each.score for each in now.headings} == pytest.approx(scores, abs=2e-3)
        assert [each.pmid for each in now.related] == [each.pmid for each in then.related]


def test_a_bundle_can_be_packed(stored, tmp_path):
    pack(Bundle(stored / "best"), tmp_path / "packed")
    pipeline = Pipeline.load(tmp_path / "packed")
    for line in lines(stored / "best.jsonl"):
        then, now = read_output(b"", line), pipeline.annotate(decode_record(line))
        assert {each.ui for each in now.headings} == {each.ui for each in then.headings}
        assert [each.pmid for each in now.related] == [each.pmid for each in then.related]


def test_a_packed_model_keeps_its_id_and_predicts_what_it_did():
    pipeline = Pipeline.load(Path(__file__).with_name("packed-1.meshstream"))
    for line in lines(Path(__file__).with_name("packed-1.jsonl")):
        then, now = read_output(b"", line), pipeline.annotate(decode_record(line))
        scores = {heading.ui: heading.score for heading in then.headings}
        assert {each.ui: each.score for each in now.headings} == pytest.approx(scores, abs=2e-3)
        assert (now.model, now.study_types) == (then.model, then.study_types)


def test_a_bundle_predicts_the_rest_of_the_record_as_it_did(stored):
    def rest(result):
        terms = (result.study_types, result.supplementary_concepts)
        return (
            [(each.major, uis(each.qualifiers)) for each in result.headings],
            [uis(each) for each in terms],
        )

    def uis(terms):
        return terms and [each.ui for each in terms]

    pipeline = Pipeline.load(stored / "best")
    for line in lines(stored / "best.jsonl"):
        assert rest(pipeline.annotate(decode_record(line))) == rest(read_output(b"", line))


def test_a_tagger_finds_what_it_did(stored):
    tagger = MalignancyTagger.standalone(stored / "small.tagger")
    for line in lines(stored / "best.jsonl"):
        then = [each.text for each in read_output(b"", line).malignancies]
        assert [each.text for each in tagger.tag(decode_record(line))] == then


def test_a_result_is_read_whole(stored):
    for line in lines(stored / "best.jsonl"):
        read = msgspec.json.decode(msgspec.json.encode(read_output(b"", line)))
        assert read.items() >= msgspec.json.decode(line).items()


def finished(bundle, record, done):
    """The result of a stored record that so many stages have passed on."""
    pipeline = Pipeline.load(bundle)
    batch = [wire.decode("between", SimpleNamespace(key=b"", value=record.read_bytes()))]
    for stage in list(pipeline.stages.values())[done:]:
        batch = stage.process(batch)
    return read_output(b"", wire.encode(ENRICHED, batch[0], pipeline.bundle.manifest.format))


@pytest.mark.parametrize("done", range(1, 6))
def test_a_record_between_two_stages_is_finished(stored, done):
    result = finished(stored / "best", stored / f"after-stage-{done}.msgpack", done)
    expected = read_output(b"", lines(stored / "best.jsonl")[0])
    assert result.model == Bundle(stored / "best").id
    assert [each.ui for each in result.headings] == [each.ui for each in expected.headings]


@pytest.mark.parametrize("done", range(1, 6))
def test_a_record_between_two_stages_is_passed_on_in_the_form_that_it_came_in(stored, done):
    """A worker that has not been upgraded yet may be the next to read it."""
    value = (stored / f"after-stage-{done}.msgpack").read_bytes()
    work = wire.decode("between", SimpleNamespace(key=b"", value=value))
    again = wire.encode(STEPS[done].reads, work, bundle_format=1)
    assert msgspec.msgpack.decode(again) == msgspec.msgpack.decode(value)


@pytest.mark.parametrize(("topic", "done"), [("related", 4), ("ranked", 5)])
def test_a_record_of_a_second_format_bundle_is_finished(tmp_path, topic, done):
    here = Path(__file__).parent
    shutil.unpack_archive(here / "format-2-whole-record.tar.xz", tmp_path)
    result = finished(tmp_path / "best", here / f"{topic}-2.msgpack", done)
    expected = read_output(b"", lines(tmp_path / "best.jsonl")[0])
    assert [each.ui for each in result.headings] == [each.ui for each in expected.headings]
    assert [each.pmid for each in result.related] == [each.pmid for each in expected.related]


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_opening_a_bundle_changes_neither_its_id_nor_its_files(stored, recipe):
    def modified():
        return {path: path.stat().st_mtime_ns for path in (stored / recipe).rglob("*")}

    before = modified()
    stamp = read_output(b"", lines(stored / f"{recipe}.jsonl")[0]).model
    assert Pipeline.load(stored / recipe).bundle.id == stamp
    assert modified() == before
