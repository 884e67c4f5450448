"""A batch of messages, bounded in number and in bytes."""

import time
from collections.abc import Collection, Mapping
from typing import TypeAlias

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from meshstream_shared.errors import OutageError
from meshstream_shared.streaming.topics import LARGEST_INPUT

Fetched: TypeAlias = dict[TopicPartition, list[ConsumerRecord]]

BATCH_BYTES = 4 << 20
# The stages' records are several times the size of the input, and each batch costs transactions.
_TRUSTED_BATCH_BYTES = 3 * BATCH_BYTES
TRUSTED_FETCH_BYTES = BATCH_BYTES
"""For each partition, so that one request brings a whole batch."""
# A fetch is limited only in compressed bytes, so it is unpacked a few records at a time: as many as
# could fit, or more where only the stages write and so bound their size.
_TRUSTED_STEP = 32
# A stage commits a batch's partitions one after another. Taking each as it comes would split the
# batch further at every stage, so a reader that is clearly busy waits for the rest. It does so
# only this long in all, or steady traffic would hold a batch back until it was full.
_BUSY_COUNT = 32
_GATHERING_SECONDS = 0.3


async def fetch_batch(
    consumer: AIOKafkaConsumer,
    limit: int,
    wait_ms: int,
    partitions: Collection[TopicPartition] = (),
    trusted: bool = False,
) -> Fetched:
    """Wait for the first messages, then take what is at hand until the batch is full."""
    batch: Fetched = {}
    count = size = 0
    gathering_ends = None
    most_bytes = _TRUSTED_BATCH_BYTES if trusted else BATCH_BYTES
    while count < limit and size < most_bytes:
        step = _TRUSTED_STEP if trusted else 1 + (most_bytes - size) // LARGEST_INPUT
        fetched = await consumer.getmany(
            *partitions, timeout_ms=wait_ms, max_records=min(step, limit - count)
        )
        if not fetched:
            break
        for partition, messages in fetched.items():
            batch.setdefault(partition, []).extend(messages)
            count += len(messages)
            size += sum(message.serialized_value_size for message in messages)
        wait_ms = 0
        if count >= _BUSY_COUNT and _expects_more(consumer, batch, trusted):
            gathering_ends = gathering_ends or time.monotonic() + _GATHERING_SECONDS
            wait_ms = max(0, int(1000 * (gathering_ends - time.monotonic())))
    return batch


def _expects_more(consumer: AIOKafkaConsumer, batch: Fetched, from_a_stage: bool) -> bool:
    """Whether a partition is known to hold a good deal more, or a stage's share has yet to come."""
    return any(
        (consumer.last_stable_offset(each) or 0) - batch[each][-1].offset > _BUSY_COUNT
        if each in batch
        else from_a_stage
        for each in consumer.assignment()
    )


def check_onward(
    positions: Mapping[TopicPartition, int], fetched: Fetched, reached: Mapping[TopicPartition, int]
) -> None:
    """aiokafka silently starts from the beginning when its position is not in the log."""
    for partition, position in positions.items():
        messages, end = fetched.get(partition), reached[partition]
        went_back = messages and not position <= messages[0].offset <= messages[-1].offset < end
        if went_back or end < position:
            raise OutageError(f"{partition.topic} no longer holds offset {position}.")
