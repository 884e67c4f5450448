"""What the delivery promise asks of aiokafka's transactions, one case at a time."""

import os
from contextlib import asynccontextmanager

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewPartitions
from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.streaming.claims import Route, claim
from meshstream_shared.streaming.clients import open_admin, open_consumer
from meshstream_shared.streaming.messages import Outgoing
from meshstream_shared.streaming.topics import ensure_topics, group_name, topic_name
from tests.support.other_client import read, wait_for


async def route_of(settings):
    return Route(settings, group_name(settings, "stage"), await ensure_topics(settings))


@asynccontextmanager
async def owner(settings):
    route, partition = await route_of(settings), TopicPartition(topic_name(settings, "new"), 0)
    async with open_consumer(settings, group_id=route.group) as consumer:
        consumer.assign([partition])
        async with claim(route, consumer, partition) as held:
            yield held


def result(value):
    return Outgoing("indexed", b"id", value, [], None)


def visible(settings, count):
    wait_for(lambda: len(read(settings, "indexed")) >= count)
    return [message.value for message in read(settings, "indexed")]


async def test_a_new_owner_resumes_after_the_last_commit_and_fences_the_old(kafka):
    async with owner(kafka) as old:
        await old.commit([result(b"first")], 1)
        async with owner(kafka) as new:
            assert new.offset == 1
            for _ in range(2):
                with pytest.raises(KafkaError):
                    await old.commit([result(b"stale")], 2)
            await new.commit([result(b"second")], 2)
    assert visible(kafka, 2) == [b"first", b"second"]


async def test_an_owner_frozen_just_before_its_commit_leaves_no_trace(kafka):
    async with owner(kafka) as old:
        await old.producer.begin_transaction()
        await old.producer.send_and_wait(topic_name(kafka, "indexed"), b"stale")
        await old.producer.send_offsets_to_transaction({old.partition: 1}, old.route.group)
        async with owner(kafka) as new:
            assert new.offset == 0
            with pytest.raises(KafkaError):
                await old.producer.commit_transaction()
            await new.commit([result(b"redone")], 1)
    assert visible(kafka, 1) == [b"redone"]


async def test_a_refused_message_fails_its_whole_batch(kafka):
    async with owner(kafka) as held:
        with pytest.raises(MessageSizeTooLargeError):
            await held.commit([result(b"small"), result(os.urandom(3 << 20))], 2)
    async with owner(kafka) as held:
        assert held.offset == 0
    assert read(kafka, "indexed") == []


async def test_partitions_added_behind_the_pipelines_back_are_refused_until_accepted(kafka):
    async with owner(kafka) as held:
        await held.commit([], 1)
    async with owner(kafka) as held:
        await held.route.check_unchanged()
    async with open_admin(kafka) as admin:
        await admin.create_partitions({topic_name(kafka, "enriched"): NewPartitions(4)})
    while (route := await route_of(kafka)).partitions["enriched"] != 4:
        pass
    with pytest.raises(MeshstreamError, match=r"had .*enriched=3.* now have .*enriched=4"):
        await route.check_unchanged()

    # Resetting the group's offsets to where they are drops the note.
    async with open_consumer(kafka, group_id=route.group) as consumer:
        consumer.assign([held.partition])
        await consumer.commit({held.partition: 1})
    await route.check_unchanged()
