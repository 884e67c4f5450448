"""Each stage's position and totals, committed in the same transaction as its output.

Kafka forgets a consumer group's offsets after a week without a member. A ledger is a compacted
topic, which forgets nothing. It has a partition for each of the stage's input, so each has one
writer, and no other worker's open transaction can hold up the reading of it.
"""

import asyncio
from collections.abc import Collection, Sequence
from typing import Self

import msgspec
from aiokafka import AIOKafkaConsumer, TopicPartition
from msgspec.structs import replace

from meshstream_shared.streaming.clients import REQUEST_SECONDS
from meshstream_shared.streaming.messages import Outgoing
from meshstream_shared.streaming.topics import DEAD_LETTERS

ENTRY_KEY = b"entry"
_FIRST_REACH = 8


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """Where a stage stands in one partition of its input."""

    offset: int
    """Every record before this has its result."""
    topic_id: str
    partition_counts: str
    """Those of the stage's input and output, so that a change is noticed."""
    taken: int = 0
    deletions: int = 0
    dead_letters: int = 0
    """Of the records taken, those that became tombstones and dead letters."""
    deaths: int = 0
    """How many workers have died on the records at `offset`."""
    singly_until: int = 0
    """The records before this offset are taken one at a time, since one of them kills workers."""

    def after(self, results: Sequence[Outgoing], offset: int) -> Self:
        handed_on = [each for each in results if each.topic != DEAD_LETTERS]
        return replace(
            self,
            offset=offset,
            taken=self.taken + len(results),
            deletions=self.deletions + sum(each.value is None for each in handed_on),
            dead_letters=self.dead_letters + len(results) - len(handed_on),
            deaths=0,
        )


decode_entry = msgspec.json.Decoder(Entry).decode


async def latest_entries(
    consumer: AIOKafkaConsumer, partitions: Collection[TopicPartition]
) -> dict[TopicPartition, Entry]:
    """The last committed entry of those ledger partitions that have one.

    The consumer must be in no group. It is left assigned to them, at their ends.
    """
    consumer.assign(list(partitions))
    entries: dict[TopicPartition, Entry] = {}
    async with asyncio.timeout(REQUEST_SECONDS):
        firsts = await consumer.beginning_offsets(list(partitions))
        ends = await consumer.end_offsets(list(partitions))
        starts, reach = dict(ends), _FIRST_REACH
        for each, end in ends.items():
            consumer.seek(each, end)
        # Markers and aborted entries may follow the last committed one, so look ever further back.
        while lacking := [
            each for each in ends if each not in entries and starts[each] > firsts[each]
        ]:
            for each in lacking:
                starts[each] = max(firsts[each], ends[each] - reach)
                consumer.seek(each, starts[each])
            while [each for each in lacking if await consumer.position(each) < ends[each]]:
                for each, messages in (await consumer.getmany(timeout_ms=20)).items():
                    entries[each] = decode_entry(messages[-1].value)
            reach *= 8
    return entries
