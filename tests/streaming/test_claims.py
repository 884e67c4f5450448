"""What the delivery promise asks of aiokafka's transactions, one case at a time."""

import os
from contextlib import asynccontextmanager
from unittest.mock import AsyncMock

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewPartitions
from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.streaming import claims, resuming
from meshstream_shared.streaming.claims import claimed
from meshstream_shared.streaming.clients import open_admin, open_consumer
from meshstream_shared.streaming.messages import Origin, Outgoing
from meshstream_shared.streaming.routes import Link, Route
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import ensure_topics, topic_name
from tests.support.other_client import delete_topic, forget_group, producer, read, send, wait_for

LINK = Link("stage", "new", "indexed")


@asynccontextmanager
async def owner(settings, link=LINK):
    route = await Route.ensure(settings, link)
    partition = TopicPartition(route.input_topic, 0)
    async with claimed(route, [partition]) as held:
        yield held[partition]


@pytest.fixture
async def kafka(kafka):
    await ensure_topics(kafka)
    send(kafka, [(None, b"input")] * 3)
    return kafka


async def advance(claim, results, offset):
    await claim.commit(results, claim.entry.after(results, offset))


def result(value):
    return Outgoing("indexed", b"id", value, [], None)


def visible(settings, count):
    wait_for(lambda: len(read(settings, "indexed")) >= count)
    return [message.value for message in read(settings, "indexed")]


async def test_a_new_owner_resumes_after_the_last_commit_and_fences_the_old(kafka):
    async with owner(kafka) as old:
        await advance(old, [result(b"first")], 1)
        async with owner(kafka) as new:
            assert new.entry.offset == 1
            for _ in range(2):
                with pytest.raises(KafkaError):
                    await advance(old, [result(b"stale")], 2)
            await advance(new, [result(b"second")], 2)
    assert visible(kafka, 2) == [b"first", b"second"]


async def test_an_owner_frozen_just_before_its_commit_leaves_no_trace(kafka):
    async with owner(kafka) as old:
        await old.producer.begin_transaction()
        await old.producer.send_and_wait(topic_name(kafka, "indexed"), b"stale")
        await old.producer.send_offsets_to_transaction({old.partition: 1}, old.route.group)
        async with owner(kafka) as new:
            assert new.entry.offset == 0
            with pytest.raises(KafkaError):
                await old.producer.commit_transaction()
            await advance(new, [result(b"redone")], 1)
    assert visible(kafka, 1) == [b"redone"]


async def test_a_refused_message_fails_its_whole_batch(kafka):
    async with owner(kafka) as held:
        with pytest.raises(MessageSizeTooLargeError):
            await advance(held, [result(b"small"), result(os.urandom(3 << 20))], 2)
    async with owner(kafka) as held:
        assert held.entry.offset == 0
    assert read(kafka, "indexed") == []


async def test_a_failure_with_batches_still_queued_ends_its_transaction(kafka):
    async with owner(kafka) as held:
        held.batch_bytes = 1  # A batch for each, so that one waits while another is under way.
        no_topic = result(b"fails")._replace(topic="no such topic")
        with pytest.raises(KeyError):
            await advance(held, [*[result(b"aborted")] * 3, no_topic], 1)
        await advance(held, [result(b"redone")], 1)
    assert visible(kafka, 1) == [b"redone"]


async def test_a_stage_resumes_with_its_totals_after_kafka_forgets_its_group(kafka):
    letter = Outgoing("dead-letters", b"id", b"bad", [], None)
    async with owner(kafka) as held:
        await advance(held, [result(b"first"), result(None), letter], 3)
    forget_group(kafka, held.route.group)
    async with owner(kafka) as held:
        entry = held.entry
    assert (entry.offset, entry.taken, entry.deletions, entry.dead_letters) == (3, 3, 1, 1)


async def test_the_last_entry_is_found_behind_many_aborted_ones(kafka):
    async with owner(kafka) as held:
        await advance(held, [], 2)
        ledger, number = held.route.ledger_for(held.partition)
        for _ in range(40):
            await held.producer.begin_transaction()
            await held.producer.send_and_wait(ledger, b"aborted", b"entry", number)
            await held.producer.abort_transaction()
    forget_group(kafka, held.route.group)
    async with owner(kafka) as held:
        assert held.entry.offset == 2


async def test_a_claim_on_an_outdated_reading_of_the_ledger_commits_nothing(kafka, monkeypatch):
    async with owner(kafka) as held:
        outdated = await resuming.opening_entries(held.route, [held.partition])
        await advance(held, [], 2)
    with monkeypatch.context() as patch:
        patch.setattr(claims, "opening_entries", AsyncMock(return_value=outdated))
        with pytest.raises(OutageError, match="out of date"):
            async with owner(kafka):
                pass
    async with owner(kafka) as held:
        assert held.entry.offset == 2


async def test_an_input_topic_that_was_made_again_is_read_from_its_start(kafka):
    async with owner(kafka) as held:
        await advance(held, [], 2)
    delete_topic(kafka, "new")
    await ensure_topics(kafka)
    send(kafka, [(None, b"another")] * 5)
    async with owner(kafka) as held:
        assert held.entry.offset == 0


async def test_a_position_past_the_end_of_a_lone_copy_is_taken_up_at_that_end(kafka):
    async with owner(kafka) as held:
        await advance(held, [], 50)
    async with owner(kafka) as held:
        assert held.entry.offset == 3


@pytest.mark.parametrize("forgotten", [False, True])
@pytest.mark.parametrize("topic", ["new", "indexed"])
async def test_added_partitions_are_refused_until_accepted(kafka, topic, forgotten):
    async with owner(kafka) as held:
        await advance(held, [], 1)
    if forgotten:
        forget_group(kafka, held.route.group)
    async with open_admin(kafka) as admin:
        await admin.create_partitions({topic_name(kafka, topic): NewPartitions(4)})
    while (await ensure_topics(kafka))[topic] != 4:
        pass
    with pytest.raises(MeshstreamError, match=rf"had .*{topic}=1.* now have .*{topic}=4"):
        async with owner(kafka):
            pass

    # What the manual's `--reset-offsets --to-earliest` does.
    async with open_consumer(kafka, group_id=held.route.group) as consumer:
        consumer.assign([held.partition])
        await consumer.commit({held.partition: 0})
    async with owner(kafka) as held:
        assert held.entry.offset == 1
    assert (await ensure_topics(kafka, ["stage-ledger"]))["stage-ledger"] == held.route.counts[
        "new"
    ]


async def test_with_no_position_or_output_left_a_stage_resumes_by_the_final_results(kafka):
    origins = [Origin.at(message) async for message in Scan(kafka, "new")]
    client = producer(kafka)
    client.produce(topic_name(kafka, "enriched"), b"{}", b"id", headers=origins[1].headers())
    assert client.flush(60) == 0
    async with owner(kafka) as held:
        assert held.entry.offset == 2
