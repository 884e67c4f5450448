"""What a month did to an enriched topic of release 0.1, in a few seconds."""

import asyncio

from aiokafka.admin import NewTopic
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.record import MemoryRecords

from meshstream_shared.streaming.clients import open_admin, open_producer
from meshstream_shared.streaming.topic_configs import write_config
from meshstream_shared.streaming.topics import topic_name
from tests.support.other_client import send


async def has_empty_marker(settings, topic):
    async with open_producer(settings) as producer:
        fetch = FetchRequest(0, 0, 1 << 20, 0, [(topic, [(0, 0, 1 << 20)])])
        reply = await producer.client.send(producer.client.get_random_node(), fetch)
    batches = iter(MemoryRecords(reply.topics[0][1][0][-1]).next_batch, None)
    return any(batch.is_control_batch and not list(batch) for batch in batches)


async def leave_an_emptied_marker(settings):
    """It also leaves tombstones for the id `latest`."""
    name = topic_name(settings, "enriched")
    hasty = {"cleanup.policy": "compact", "delete.retention.ms": "0", "segment.ms": "1"}
    hasty |= {"min.cleanable.dirty.ratio": "0", "max.message.bytes": str(8 << 20)}
    async with open_admin(settings) as admin:
        await admin.create_topics([NewTopic(name, 1, 1, topic_configs=hasty)])
    async with open_producer(settings, transactional_id=name) as killed:
        await killed.begin_transaction()
        await killed.send_and_wait(name, None, b"aborted")
        async with open_producer(settings, transactional_id=name):
            pass
    while not await has_empty_marker(settings, name):
        send(settings, [(b"latest", None)], "enriched")
        await asyncio.sleep(0.5)
    # From here on nothing is compacted, so that a test sees all that it sends.
    kept = {"cleanup.policy": "compact", "max.message.bytes": hasty["max.message.bytes"]}
    async with open_admin(settings) as admin:
        await write_config(admin, name, kept)
