"""One worker's answer to each kind of failure, with a stage that fails on cue."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager, suppress

import pytest

from meshstream.canary import canary
from meshstream.serving.bundle_cache import BundleCache
from meshstream.serving.handler import BrokenStageError, StageHandler
from meshstream.serving.packing import pack_work
from meshstream.serving.worker import link_of
from meshstream.steps import STEPS
from meshstream.svm_scorer import SvmScorer
from meshstream_shared.bundle import Bundle
from meshstream_shared.errors import OutageError
from meshstream_shared.records import Citation
from meshstream_shared.runtime.health import readiness
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.streaming.relay import Relay
from meshstream_shared.streaming.topics import ensure_topics, group_name
from meshstream_shared.work import Work
from tests.support.other_client import forget_group, read, send, wait_for, wait_until_drained

SCORER = STEPS[1]


@pytest.fixture
async def settings(kafka, bundle, tmp_path):
    await ensure_topics(kafka, [SCORER.reads, SCORER.writes, "dead-letters"])
    return kafka.model_copy(update={"model": str(shutil.copytree(bundle, tmp_path / "own"))})


@pytest.fixture
def cue(monkeypatch):
    """`cue.append(check)` has the scorer call `check(work)` on every record from then on."""
    checks, process = [], SvmScorer.process

    def failing(self, batch):
        for work in batch:
            for check in checks:
                check(work)
        return process(self, batch)

    monkeypatch.setattr(SvmScorer, "process", failing)
    return checks


@asynccontextmanager
async def worker(settings):
    metrics = ServiceMetrics(SCORER.name)
    handler = StageHandler(SCORER, BundleCache(SCORER, settings), metrics)
    task = asyncio.create_task(Relay(settings, link_of(SCORER), handler, metrics).run())
    try:
        yield task
    finally:
        if task.cancel():
            with suppress(asyncio.CancelledError):
                await task


def send_work(settings, bundle, *ids):
    stamp = Bundle(bundle).id
    batch = [Work(Citation(id=each, title="Asthma", abstract=""), model=stamp) for each in ids]
    messages = [(b"one-partition", pack_work(work)) for work in batch]
    send(settings, messages, SCORER.reads)


async def handed_on(settings):
    await asyncio.to_thread(wait_until_drained, settings, [SCORER])
    return sorted(message.key.decode() for message in read(settings, SCORER.writes))


async def unready_because(words):
    await asyncio.to_thread(wait_for, lambda: words in (readiness.obstacle or ""))


def fail(error):
    raise error


async def test_a_record_that_makes_the_stage_raise_is_set_aside_alone(settings, bundle, cue):
    cue.append(lambda work: work.citation.id == "b" and fail(ValueError("cannot score b")))
    send_work(settings, bundle, "a", "b", "c")
    send(settings, [(b"k", b"not msgpack")], SCORER.reads)
    async with worker(settings):
        assert await handed_on(settings) == ["a", "c"]
    letters = {letter.key: letter for letter in read(settings, "dead-letters")}
    assert letters.pop(b"k").value == b"not msgpack"
    (letter,) = letters.values()
    assert json.loads(letter.value) == {"id": "b", "title": "Asthma", "abstract": ""}
    assert letter.headers["__connect.errors.exception.message"] == b"cannot score b"
    assert letter.headers["__connect.errors.stage"] == b"svm-scorer"


async def test_a_stage_that_fails_on_everything_stops_and_blames_no_record(settings, bundle, cue):
    async with worker(settings) as task:
        cue.append(lambda work: fail(ValueError("broken")))
        send_work(settings, bundle, "a", "b")
        with pytest.raises(BrokenStageError):
            await task
    cue.clear()
    async with worker(settings):
        assert await handed_on(settings) == ["a", "b"]
    assert read(settings, "dead-letters") == []


async def test_an_outage_is_waited_out_unready(settings, bundle, cue):
    async with worker(settings):
        cue.append(lambda work: fail(OutageError("The search server is down.")))
        send_work(settings, bundle, "a", "b")
        await unready_because("search server is down")
        assert read(settings, SCORER.writes) == []
        cue.clear()
        assert await handed_on(settings) == ["a", "b"]
        await asyncio.to_thread(wait_for, lambda: readiness.obstacle is None)
    assert read(settings, "dead-letters") == []


async def test_a_stamped_bundle_is_waited_for_until_it_is_whole(settings, paper_bundle, tmp_path):
    send_work(settings, paper_bundle, "a")
    async with worker(settings):
        await unready_because(f"Copy it into {tmp_path}")
        shutil.copytree(paper_bundle, tmp_path / "new", ignore=shutil.ignore_patterns("*.npy"))
        await unready_because("not complete yet")
        shutil.copytree(paper_bundle, tmp_path / "new", dirs_exist_ok=True)
        assert await handed_on(settings) == ["a"]
    assert read(settings, "dead-letters") == []


async def test_a_finished_roll_out_is_not_redone_when_kafka_forgets_the_group(
    settings, bundle, paper_bundle, tmp_path
):
    old = shutil.copytree(paper_bundle, tmp_path / "old")
    send_work(settings, old, "old")
    async with worker(settings):
        assert await handed_on(settings) == ["old"]
    shutil.rmtree(old)
    await asyncio.to_thread(forget_group, settings, group_name(settings, SCORER.name))
    send_work(settings, bundle, "new")
    async with worker(settings):
        assert await handed_on(settings) == ["new", "old"]


async def test_records_of_a_bundle_declared_lost_are_set_aside(settings, bundle, paper_bundle):
    send_work(settings, paper_bundle, "old")
    send_work(settings, bundle, "new")
    async with worker(settings.model_copy(update={"lost_bundle": Bundle(paper_bundle).id})):
        assert await handed_on(settings) == ["new"]
    assert [json.loads(each.value)["id"] for each in read(settings, "dead-letters")] == ["old"]


@pytest.mark.parametrize("model", ["bundle", "paper_bundle"])
def test_the_canary_gives_each_stage_real_work(request, model):
    from meshstream import Pipeline

    pipeline = Pipeline.load(request.getfixturevalue(model))
    done = {name: stage.process([canary("id")])[0] for name, stage in pipeline.stages.items()}
    assert done["svm-scorer"].svm != canary("id").svm
    assert done["neighbor-finder"].neighborhoods["bm25"].ids not in (
        [],
        canary("id").neighborhoods["bm25"].ids,
    )
    assert done["prc-fetcher"].neighborhoods["prc"].ids not in (
        [],
        canary("id").neighborhoods["prc"].ids,
    )
    assert done["ranker"].related
    assert done["malignancy-tagger"].malignancies
