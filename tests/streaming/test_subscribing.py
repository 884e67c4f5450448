import asyncio

import pytest
from aiokafka.admin import NewTopic
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.record import MemoryRecords

from meshstream_shared.streaming.clients import open_admin, open_producer
from meshstream_shared.streaming.subscribing import subscribe
from meshstream_shared.streaming.topics import ensure_topics, topic_name
from tests.support.other_client import send


async def ids(settings, **options):
    async with subscribe(settings, to_end=True, **options) as records:
        return [record.id async for record in records]


async def test_a_new_group_misses_nothing_from_its_first_run_on(kafka):
    await ensure_topics(kafka)
    send(kafka, [(b"before", None)], "enriched")
    assert await ids(kafka, group=kafka.topic_prefix) == []
    send(kafka, [(b"after", None), (b"junk", b"not a record")], "enriched")
    assert await ids(kafka, group=kafka.topic_prefix) == ["after"]


async def test_a_reader_that_fails_gets_its_record_again(kafka):
    await ensure_topics(kafka)
    send(kafka, [(b"1", None)], "enriched")

    async def fail_on_the_first():
        async with subscribe(kafka, group=kafka.topic_prefix, from_beginning=True) as records:
            raise LookupError((await anext(records)).id)

    with pytest.raises(LookupError, match="1"):
        await fail_on_the_first()
    assert await ids(kafka, group=kafka.topic_prefix) == ["1"]


async def has_empty_marker(settings, topic):
    async with open_producer(settings) as producer:
        fetch = FetchRequest(0, 0, 1 << 20, 0, [(topic, [(0, 0, 1 << 20)])])
        reply = await producer.client.send(producer.client.get_random_node(), fetch)
    batches = iter(MemoryRecords(reply.topics[0][1][0][-1]).next_batch, None)
    return any(batch.is_control_batch and not list(batch) for batch in batches)


async def test_a_topic_is_readable_after_compaction_has_emptied_its_transactions(kafka):
    """What a month does to the enriched topic, in a few seconds."""
    name = topic_name(kafka, "enriched")
    hasty = {"cleanup.policy": "compact", "delete.retention.ms": "0", "segment.ms": "1"}
    hasty["min.cleanable.dirty.ratio"] = "0"
    async with open_admin(kafka) as admin:
        await admin.create_topics([NewTopic(name, 1, 1, topic_configs=hasty)])
    async with open_producer(kafka, transactional_id=name) as killed:
        await killed.begin_transaction()
        await killed.send_and_wait(name, None, b"aborted")
        async with open_producer(kafka, transactional_id=name):
            pass
    while not await has_empty_marker(kafka, name):
        send(kafka, [(b"latest", None)], "enriched")
        await asyncio.sleep(0.5)
    assert set(await ids(kafka, from_beginning=True)) == {"latest"}
