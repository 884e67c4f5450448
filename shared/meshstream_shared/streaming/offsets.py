"""How far a consumer group has come."""

from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient


class Progress(NamedTuple):
    """In offsets, summed over partitions. A transaction's marker takes an offset too."""

    committed: int
    lag: int


async def progress_of(
    admin: AIOKafkaAdminClient,
    consumer: AIOKafkaConsumer,
    group: str,
    partitions: list[TopicPartition],
) -> Progress:
    saved = await admin.list_consumer_group_offsets(group)
    places = {each: saved[each].offset for each in partitions if each in saved}
    if unread := [each for each in partitions if places.get(each, -1) < 0]:
        places |= await consumer.beginning_offsets(unread)
    ends = await consumer.end_offsets(partitions)
    return Progress(sum(places.values()), sum(max(0, ends[each] - places[each]) for each in ends))
