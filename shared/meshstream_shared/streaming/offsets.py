"""How far a consumer group has come."""

from contextlib import suppress
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import CommitFailedError, IllegalStateError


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


async def save_place(
    consumer: AIOKafkaConsumer, saved: dict[TopicPartition, int]
) -> dict[TopicPartition, int]:
    """Commit all that was fetched, unless that is `saved`, and return what is saved now."""
    # A commit that a rebalance overtakes only means that the next owner repeats some records.
    with suppress(CommitFailedError, IllegalStateError):
        places = {each: await consumer.position(each) for each in consumer.assignment()}
        if places and places != saved:
            await consumer.commit(places)
        return places
    return saved
