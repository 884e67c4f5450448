"""`refresh` on a real broker. The last test runs the stages; the others write what they would."""

import asyncio
import json

import msgspec
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from meshstream.feeder import refresh as refreshing
from meshstream.feeder.refresh import Tally, refresh, running_model
from meshstream_shared.bundle import Bundle
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.records import Citation
from meshstream_shared.streaming import heartbeats, resending
from meshstream_shared.streaming.clients import open_admin, open_producer
from meshstream_shared.streaming.heartbeats import Heartbeat
from meshstream_shared.streaming.messages import Origin
from meshstream_shared.streaming.replay import replay
from meshstream_shared.streaming.topics import ensure_topics, topic_name
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.kafka_fixtures import environment
from tests.support.other_client import read, send, wait_for
from tests.support.overtaking import overtake_once

PREDICTIONS = {"schema": 1, "headings": [], "related_source": "local"}


async def enter(settings, *steps, partition=0):
    """Send each (id, title, where it ended up): a model's name, a topic's, or None."""
    await ensure_topics(settings, ["new", "enriched", "dead-letters", "scored"])
    async with open_producer(settings) as client:
        for identifier, title, fate in steps:
            key, fields = identifier.encode(), {"id": identifier, "title": title}
            value = json.dumps(fields).encode() if title else None
            sent = await client.send_and_wait(topic_name(settings, "new"), value, key, partition)
            headers = Origin(partition, sent.offset, sent.timestamp).headers()
            if fate in ("old", "new"):
                value = value and json.dumps(fields | PREDICTIONS | {"model": fate}).encode()
                fate = "enriched"
            if fate:
                await client.send_and_wait(topic_name(settings, fate), value, key, headers=headers)


def titles(settings, count):
    """Of the input topic's messages, once it has that many."""
    wait_for(lambda: len(read(settings, "new")) >= count)
    return [each.value and json.loads(each.value)["title"] for each in read(settings, "new")]


async def test_only_another_model_s_last_results_are_sent_and_only_once(kafka):
    await enter(
        kafka,
        *[("1", "first", "old"), ("1", "second", "old")],
        *[("2", "redone", "old"), ("2", "redone", "new")],
        *[("3", "withdrawn", "old"), ("3", None, "old")],
    )
    send(kafka, [(b"4", b"not JSON"), (b"5", b'{"id": "5", "model": "old"}')], "enriched")
    expected = Tally(current=1, outdated=1, foreign=2, sent=1)
    assert await refresh(kafka, "new", dry_run=True) == expected
    assert await refresh(kafka, "new") == expected
    assert (await refresh(kafka, "new")).sent == 0
    assert titles(kafka, 7)[6:] == ["second"]


@pytest.mark.parametrize("trimmed", [False, True])
async def test_a_later_input_is_left_to_stand_wherever_it_is(kafka, trimmed):
    await enter(
        kafka,
        *((str(number), f"paper {number}", "old") for number in range(5)),
        *[("1", "revised", "scored"), ("2", None, "scored"), ("3", "failed", "dead-letters")],
        ("4", "unread", None),
    )
    if trimmed:
        async with open_admin(kafka) as admin:
            cut = {TopicPartition(topic_name(kafka, "new"), 0): RecordsToDelete(8)}
            await admin.delete_records(cut)
    assert await refresh(kafka, "new") == Tally(current=0, outdated=5, foreign=0, sent=1)
    assert titles(kafka, 2 if trimmed else 10)[-2:] == ["unread", "paper 0"]
    assert list((await replay(kafka)).values()) == ["expired" if trimmed else "replayed"]


async def test_a_revision_and_a_deletion_that_arrive_meanwhile_win(kafka, monkeypatch):
    await enter(kafka, *((str(number), f"paper {number}", "old") for number in (1, 2, 3)))
    arrivals = [(None, '{"pmid": 1, "title": "just in"}'), (b"PMID: 2", None)]
    overtake_once(monkeypatch, lambda: send(kafka, arrivals))
    assert (await refresh(kafka, "new")).sent == 1
    assert titles(kafka, 6)[3:] == ["just in", None, "paper 3"]


async def test_each_record_goes_back_to_its_own_partition(kafka):
    settings = kafka.model_copy(update={"input_partitions": 3})
    for number in range(3):
        await enter(settings, (str(number), "kept", "old"), partition=number)
    await enter(settings, ("9", "moved", "old"), partition=0)
    await enter(settings, ("9", "revised", None), partition=1)
    assert (await refresh(settings, "new")).sent == 3
    titles(settings, 8)
    kept = sorted((int(m.key), m.partition) for m in read(settings, "new") if b"kept" in m.value)
    assert kept == [(0, 0), (0, 0), (1, 1), (1, 1), (2, 2), (2, 2)]


async def test_an_interrupted_refresh_is_finished_by_the_next(kafka, monkeypatch):
    await enter(kafka, *((str(number), f"paper {number}", "old") for number in range(5)))
    monkeypatch.setattr(resending, "RECORDS_PER_TRANSACTION", 2)
    looks = iter([resending.Scan])

    def look_once(*arguments, **options):
        for scan in looks:
            return scan(*arguments, **options)
        raise asyncio.CancelledError

    with monkeypatch.context() as patch:
        patch.setattr(resending, "Scan", look_once)
        with pytest.raises(asyncio.CancelledError):
            await refresh(kafka, "new")
    assert (await refresh(kafka, "new")).sent == 3
    assert sorted(titles(kafka, 10)[5:]) == [f"paper {number}" for number in range(5)]


async def test_without_a_tokenizer_there_is_no_model(kafka, monkeypatch):
    monkeypatch.setattr(heartbeats, "SILENCE_SECONDS", 0.2)
    with pytest.raises(MeshstreamError, match="No tokenizer is running"):
        await running_model(kafka)


@pytest.mark.parametrize(
    ("models", "cause"), [("ab", "different models: a, b"), (["a", None], "not loaded")]
)
async def test_replicas_must_agree(kafka, monkeypatch, models, cause):
    async def heard(*_):
        return [Heartbeat("tokenizer", str(model), model=model) for model in models]

    monkeypatch.setattr(refreshing, "roll_call", heard)
    with pytest.raises(MeshstreamError, match=cause):
        await running_model(kafka)


def test_the_running_stages_redo_an_old_model_s_work(kafka, serve, bundle, paper_bundle, pipeline):
    from meshstream import Pipeline

    extras = {"doi": "10.1/a", "source_id": "s", "version": 2, "added": "2020-01-02", "batch": "b"}
    extras |= {"indexing_method": "Manual", "mti": ["Gout"], "metadata": {"shelf": [1, "é"]}}
    inputs = [corpus.records(1, first_pmid=7_001)[0] | extras, {"title": "Gout, with no id"}]
    asyncio.run(ensure_topics(kafka, ["enriched"]))

    async def leave_old_results():
        async with open_producer(kafka) as client:
            for record in Pipeline.load(paper_bundle).stream(inputs):
                await client.send_and_wait(
                    topic_name(kafka, "enriched"),
                    msgspec.json.encode(record),
                    record.id.encode(),
                    headers=Origin(0, 0, 0).headers(),
                )

    asyncio.run(leave_old_results())
    serve("all", model=bundle)
    said = meshstream("refresh", env=environment(kafka)).stderr
    assert f"Sent 2 records to be enriched by model {Bundle(bundle).id}" in said
    wait_for(lambda: len(read(kafka, "enriched")) == 4)
    last = {message.key.decode(): message.value for message in read(kafka, "enriched")}
    assert last == {each.id: msgspec.json.encode(each) for each in pipeline.stream(inputs)}
    sent = {name for message in read(kafka, "new") for name in json.loads(message.value)}
    assert extras.keys() <= sent <= set(Citation.__struct_fields__)
