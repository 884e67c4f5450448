"""The right to commit one input partition's results."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import IllegalOperation, KafkaError
from aiokafka.partitioner import murmur2

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import REQUEST_SECONDS, abandon, open_admin, open_producer
from meshstream_shared.streaming.messages import Outgoing
from meshstream_shared.streaming.topics import DEAD_LETTERS, topic_name

# Also the longest that a frozen worker with no replica can hold up the readers of its output.
_TRANSACTION_SECONDS = 30
_NOTE = "partitions "


@dataclass(frozen=True)
class Route:
    """A consumer group, and the partition counts of the topics that it reads and writes."""

    settings: Settings
    group: str
    partitions: Mapping[str, int]

    @property
    def note(self) -> str:
        """Saved with every offset, which is how a later change to the counts is noticed."""
        ordered = (each for each in self.partitions.items() if each[0] != DEAD_LETTERS)
        return _NOTE + " ".join(f"{topic}={count}" for topic, count in ordered)

    async def check_unchanged(self) -> None:
        async with open_admin(self.settings) as admin:
            offsets = await admin.list_consumer_group_offsets(self.group)
        for saved in offsets.values():
            if saved.metadata.startswith(_NOTE) and saved.metadata != self.note:
                raise MeshstreamError(
                    f"The topics of {self.group} had {saved.metadata} and now have {self.note}, "
                    "which lets an old revision overtake a new one. Start afresh under another "
                    "MESHSTREAM_TOPIC_PREFIX, or see docs/operations.md to accept the change."
                )

    def partition_of(self, message: Outgoing) -> int:
        """The partition that Kafka's Java client would choose."""
        return int(murmur2(message.key or b"") & 0x7FFFFFFF) % self.partitions[message.topic]


@dataclass
class Claim:
    """A producer that has fenced every earlier owner, and the offset that they left."""

    route: Route
    partition: TopicPartition
    producer: AIOKafkaProducer
    offset: int

    async def commit(self, messages: Sequence[Outgoing], offset: int) -> None:
        """Publish the messages and advance to `offset`, both or neither.

        After an error the outcome is unknown, and only a new claim can tell.
        """
        try:
            async with asyncio.timeout(_TRANSACTION_SECONDS):
                await self.producer.begin_transaction()
                await self._send(messages)
                place = {self.partition: (offset, self.route.note)}
                await self.producer.send_offsets_to_transaction(place, self.route.group)
                await self.producer.commit_transaction()
        except (AssertionError, IllegalOperation) as error:
            # This is how aiokafka reports a producer that failed between two calls.
            raise KafkaError(f"the transaction was cut short ({error})") from error
        self.offset = offset

    async def _send(self, messages: Sequence[Outgoing]) -> None:
        deliveries = []
        try:
            for message in messages:
                sent = await self.producer.send(
                    topic_name(self.route.settings, message.topic),
                    message.value,
                    message.key,
                    self.route.partition_of(message),
                    headers=message.headers + (message.origin.headers() if message.origin else []),
                )
                deliveries.append(sent)
            # aiokafka would commit a transaction in which the broker refused a message.
            for sent in deliveries:
                await sent
        finally:
            abandon(deliveries)


@asynccontextmanager
async def claim(
    route: Route, consumer: AIOKafkaConsumer, partition: TopicPartition
) -> AsyncIterator[Claim]:
    """Take a partition over, and point the consumer at its first unfinished record."""
    # 1. Starting a producer under the partition's id fences the last one and ends its transaction.
    async with open_producer(
        route.settings,
        transactional_id=f"{route.group}.{partition.partition}",
        transaction_timeout_ms=_TRANSACTION_SECONDS * 1000,
    ) as producer:
        # 2. Only now is the offset final. The one that the consumer fetched on joining may
        #    predate a commit that was still under way, and would repeat that batch.
        async with asyncio.timeout(REQUEST_SECONDS):
            offset = await consumer.committed(partition)
            if offset is None:
                offset = (await consumer.beginning_offsets([partition]))[partition]
        consumer.seek(partition, offset)
        yield Claim(route, partition, producer, offset)
