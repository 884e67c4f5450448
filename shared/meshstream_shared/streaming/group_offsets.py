"""A consumer group's offsets, as Kafka itself keeps them."""

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import for_code
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.structs import OffsetAndMetadata

from meshstream_shared.streaming.clients import with_retries


async def group_offsets(
    admin: AIOKafkaAdminClient, group: str
) -> dict[TopicPartition, OffsetAndMetadata]:
    """Empty only if the group has none.

    aiokafka's own calls ignore the reply's error code. So they take a coordinator that has moved,
    or is still loading after a pause, for a group that never committed.
    """
    return await with_retries(lambda: _fetch(admin, group))


async def _fetch(admin: AIOKafkaAdminClient, group: str) -> dict[TopicPartition, OffsetAndMetadata]:
    coordinator = await admin.find_coordinator(group)
    reply = await admin._send_request(OffsetFetchRequest(group, None), coordinator)
    saved = [(topic, *each) for topic, partitions in reply.topics for each in partitions]
    for code in (reply.error_code, *(code for *_, code in saved)):
        if code:
            raise for_code(code)(group)
    return {
        TopicPartition(topic, partition): OffsetAndMetadata(offset, metadata or "")
        for topic, partition, offset, metadata, _ in saved
        if offset >= 0
    }
