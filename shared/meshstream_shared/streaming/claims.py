"""The right to commit one input partition's results."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import msgspec
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import IllegalOperation, KafkaError

from meshstream_shared.streaming.clients import abandon, open_producer
from meshstream_shared.streaming.ledger import ENTRY_KEY, Entry
from meshstream_shared.streaming.messages import Outgoing
from meshstream_shared.streaming.resuming import opening_entries
from meshstream_shared.streaming.routes import Route
from meshstream_shared.streaming.topics import topic_name

# Also the longest that a frozen worker with no replica can hold up the readers of its output.
_TRANSACTION_SECONDS = 30


@dataclass
class Claim:
    """A producer that has fenced every earlier owner, and the partition's latest ledger entry."""

    route: Route
    partition: TopicPartition
    producer: AIOKafkaProducer
    entry: Entry
    ledger_end: int | None
    """How far the ledger had been read, until the first commit has confirmed that as its end."""

    async def commit(self, results: Sequence[Outgoing], entry: Entry) -> None:
        """Publish the results and the entry, all or none.

        After an error the outcome is unknown, and only a new claim can tell.
        """
        # The group's offset is for Kafka's own tools, and for a replica that is not upgraded yet.
        offset = {self.partition: (entry.offset, entry.partition_counts)}
        try:
            async with asyncio.timeout(_TRANSACTION_SECONDS):
                await self.producer.begin_transaction()
                await self._send(results, entry)
                await self.producer.send_offsets_to_transaction(offset, self.route.group)
                await self.producer.commit_transaction()
        except (AssertionError, IllegalOperation) as error:
            # This is how aiokafka reports a producer that failed between two calls.
            raise KafkaError(f"the transaction was cut short ({error})") from error
        self.entry, self.ledger_end = entry, None

    async def _send(self, results: Sequence[Outgoing], entry: Entry) -> None:
        route, deliveries = self.route, []
        try:
            ledger, number = route.ledger_for(self.partition)
            value = msgspec.json.encode(entry)
            deliveries.append(await self.producer.send(ledger, value, ENTRY_KEY, number))
            for result in results:
                sent = await self.producer.send(
                    topic_name(route.settings, result.topic),
                    result.value,
                    result.key,
                    route.partition_of(result.topic, result.key),
                    headers=result.headers + (result.origin.headers() if result.origin else []),
                )
                deliveries.append(sent)
            # aiokafka would commit a transaction in which the broker refused a message.
            for sent in deliveries:
                await sent
            # A broker that has lost its leadership unawares serves an old log, but takes no write.
            if self.ledger_end not in (None, deliveries[0].result().offset):
                raise KafkaError(f"{ledger} was read from a broker that is out of date")
        finally:
            abandon(deliveries)


@asynccontextmanager
async def claimed(
    route: Route, partitions: Collection[TopicPartition]
) -> AsyncIterator[dict[TopicPartition, Claim]]:
    """Take these partitions over."""
    async with AsyncExitStack() as stack:
        # 1. A producer under a partition's id fences the last one and ends its transaction.
        producers = {
            each: await stack.enter_async_context(
                open_producer(
                    route.settings,
                    transactional_id=f"{route.group}.{each.partition}",
                    transaction_timeout_ms=_TRANSACTION_SECONDS * 1000,
                )
            )
            for each in sorted(partitions)
        }
        # 2. Only now is the position final. Before, a commit may still have been under way.
        openings = await opening_entries(route, partitions)
        claims = {each: Claim(route, each, producers[each], *openings[each]) for each in producers}
        # 3. Enter it at once, in case no record comes before Kafka forgets the group.
        for claim in claims.values():
            await claim.commit([], claim.entry)
        yield claims
