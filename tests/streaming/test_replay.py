import asyncio
import json

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from meshstream_shared.streaming import resending
from meshstream_shared.streaming.clients import REQUEST_SECONDS, open_admin, open_producer
from meshstream_shared.streaming.dead_letters import dead_letter
from meshstream_shared.streaming.messages import Origin
from meshstream_shared.streaming.replay import replay
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import ensure_topics, topic_name
from tests.support.commands import meshstream
from tests.support.kafka_fixtures import environment
from tests.support.other_client import producer, read, send, wait_for
from tests.support.overtaking import overtake_once


def citation(pmid, title):
    return None, json.dumps({"pmid": pmid, "title": title})


async def with_failures(settings, messages):
    """Send the inputs, and a dead letter for each that says `failed`, as a stage would."""
    await ensure_topics(settings)
    send(settings, messages)
    async with open_producer(settings) as client:
        async for message in Scan(settings, "new"):
            if b"failed" in (message.value or b""):
                origin = Origin.at(message)
                letter = dead_letter("ranker", message, origin, message.value, ValueError())
                headers = letter.headers + origin.headers()
                name = topic_name(settings, "dead-letters")
                await client.send_and_wait(name, letter.value, letter.key, headers=headers)


def titles(settings, after, count):
    wait_for(lambda: len(read(settings, "new")) >= after + count)
    return [json.loads(message.value)["title"] for message in read(settings, "new")[after:]]


async def test_only_the_last_input_for_an_id_is_replayed_and_only_once(kafka):
    inputs = [
        citation(1, "earlier"),
        citation(1, "failed and current"),
        citation(2, "failed, then revised"),
        citation(2, "revised"),
        citation(3, "failed, then deleted"),
        (b"3", None),
        citation(4, "failed twice"),
        citation(4, "failed again"),
        (b"5", "failed, not JSON"),
    ]
    await with_failures(kafka, inputs)
    verdicts = ["replayed", "superseded", "superseded", "superseded", "replayed", "unreadable"]
    assert list((await replay(kafka, dry_run=True)).values()) == verdicts

    done = meshstream("dead-letters", "replay", env=environment(kafka))
    assert [json.loads(line)["verdict"] for line in done.stdout.splitlines()] == verdicts
    assert titles(kafka, len(inputs), 2) == ["failed and current", "failed again"]
    assert "replayed" not in (await replay(kafka)).values()


async def test_a_revision_that_arrives_during_the_replay_wins(kafka, monkeypatch):
    await with_failures(kafka, [citation(1, "failed, old"), citation(2, "failed, current")])
    overtake_once(monkeypatch, lambda: send(kafka, [citation(1, "just in")]))
    assert list((await replay(kafka)).values()) == ["superseded", "replayed"]
    assert titles(kafka, 2, 2) == ["just in", "failed, current"]


async def test_a_revision_wins_even_before_it_is_committed(kafka, monkeypatch):
    await with_failures(kafka, [citation(1, "failed, old")])
    client = producer(kafka, **{"transactional.id": kafka.topic_prefix})
    client.init_transactions()
    client.begin_transaction()
    client.produce(topic_name(kafka, "new"), citation(1, "under way")[1])
    client.flush()
    attempt = resending._send

    async def commit_afterwards(*arguments):
        monkeypatch.setattr(resending, "_send", attempt)
        sent = await attempt(*arguments)
        client.commit_transaction()
        return sent

    monkeypatch.setattr(resending, "_send", commit_afterwards)
    assert list((await replay(kafka)).values()) == ["superseded"]
    assert titles(kafka, 1, 1) == ["under way"]


async def test_an_interrupted_replay_does_not_hold_up_later_input(kafka, monkeypatch):
    await with_failures(kafka, [citation(1, "failed")])

    def interrupt(*_, **__):
        raise asyncio.CancelledError

    monkeypatch.setattr(resending, "Scan", interrupt)
    with pytest.raises(asyncio.CancelledError):
        await replay(kafka)
    send(kafka, [citation(2, "later")])
    # Well before Kafka would give up on the transaction by itself.
    wait_for(lambda: len(read(kafka, "new")) == 2, REQUEST_SECONDS / 2)
    assert titles(kafka, 1, 1) == ["later"]


@pytest.mark.parametrize("partition", [0, 1])
async def test_a_later_revision_counts_in_any_partition(kafka, partition):
    settings = kafka.model_copy(update={"input_partitions": 2})
    await with_failures(settings, [citation(1, "failed")])
    client = producer(settings)
    client.produce(topic_name(settings, "new"), citation(1, "revised")[1], partition=partition)
    client.flush()
    assert list((await replay(settings)).values()) == ["superseded"]


async def test_a_letter_older_than_the_input_topic_is_not_risked(kafka):
    await with_failures(kafka, [citation(1, "failed"), (b"1", None), citation(2, "kept")])
    async with open_admin(kafka) as admin:
        await admin.delete_records(
            {TopicPartition(topic_name(kafka, "new"), 0): RecordsToDelete(2)}
        )
    assert list((await replay(kafka)).values()) == ["expired"]
    assert titles(kafka, 0, 1) == ["kept"]
