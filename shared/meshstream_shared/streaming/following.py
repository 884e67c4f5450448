"""Following topics from near their ends, outside any consumer group."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, TopicPartition

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_consumer
from meshstream_shared.streaming.topics import ensure_topics, topic_name


@asynccontextmanager
async def follow(settings: Settings, back: Mapping[str, int]) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer of these topics, placed so many offsets before the end of each partition."""
    counts = await ensure_topics(settings, back)
    rewinds = {
        TopicPartition(topic_name(settings, topic), number): offsets
        for topic, offsets in back.items()
        for number in range(counts[topic])
    }
    async with open_consumer(settings) as consumer:
        consumer.assign(list(rewinds))
        firsts = await consumer.beginning_offsets(list(rewinds))
        for partition, end in (await consumer.end_offsets(list(rewinds))).items():
            consumer.seek(partition, max(firsts[partition], end - rewinds[partition]))
        yield consumer
