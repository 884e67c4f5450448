"""Reading a stretch of a topic, outside any consumer group."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_consumer
from meshstream_shared.streaming.topics import ensure_topics, topic_name

_PATIENCE_SECONDS = 10


@dataclass
class Scan:
    """An async iterable of what a topic holds now, from `starts` or else from the beginning."""

    settings: Settings
    topic: str
    starts: Mapping[int, int] = field(default_factory=dict)
    committed_only: bool = True
    ends: dict[int, int] = field(default_factory=dict, init=False)
    """Where it stopped, by partition."""

    async def __aiter__(self) -> AsyncIterator[ConsumerRecord]:
        name = topic_name(self.settings, self.topic)
        count = (await ensure_topics(self.settings, [self.topic]))[self.topic]
        partitions = [TopicPartition(name, number) for number in range(count)]
        isolation = "read_committed" if self.committed_only else "read_uncommitted"
        async with open_consumer(self.settings, isolation_level=isolation) as consumer:
            consumer.assign(partitions)
            firsts = await consumer.beginning_offsets(partitions)
            ends = await consumer.end_offsets(partitions)
            self.ends = {each.partition: end for each, end in ends.items()}
            for each in partitions:
                start = max(firsts[each], self.starts.get(each.partition, 0))
                consumer.seek(each, min(start, ends[each]))
            while left := [each for each in ends if await consumer.position(each) < ends[each]]:
                fetched = await consumer.getmany(timeout_ms=200, max_records=1000)
                if not fetched:
                    await check_answering(consumer, left)
                for partition, messages in fetched.items():
                    for message in messages:
                        if message.offset < ends[partition]:
                            yield message


async def check_answering(consumer: AIOKafkaConsumer, partitions: list[TopicPartition]) -> None:
    """Tell a lost broker from a quiet topic, which look the same to a poll."""
    await asyncio.wait_for(consumer.end_offsets(partitions), _PATIENCE_SECONDS)
