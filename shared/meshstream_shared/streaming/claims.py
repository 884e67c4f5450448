"""The right to commit one input partition's results."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

import msgspec
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError

from meshstream_shared.streaming.clients import abandon, open_admin, open_producer
from meshstream_shared.streaming.fetching import TRUSTED_FETCH_BYTES
from meshstream_shared.streaming.ledger import ENTRY_KEY, Entry
from meshstream_shared.streaming.messages import Outgoing
from meshstream_shared.streaming.record_batches import RecordBatch
from meshstream_shared.streaming.resuming import opening_entries
from meshstream_shared.streaming.routes import Route
from meshstream_shared.streaming.topic_configs import largest_batch
from meshstream_shared.streaming.topics import DEAD_LETTERS, ENRICHED, topic_name
from meshstream_shared.streaming.transactions import transaction

# Also the longest that a frozen worker with no replica can hold up the readers of its output.
_TRANSACTION_SECONDS = 30


@dataclass
class Claim:
    """A producer that has fenced every earlier owner, and the partition's latest ledger entry."""

    route: Route
    partition: TopicPartition
    producer: AIOKafkaProducer
    batch_bytes: int
    entry: Entry
    ledger_end: int | None
    """How far the ledger had been read, until the first commit has confirmed that as its end."""

    async def commit(self, results: Sequence[Outgoing], entry: Entry) -> None:
        """Publish the results and the entry, all or none.

        After an error the outcome is unknown, and only a new claim can tell.
        """
        # The group's offset is for Kafka's own tools, and for a replica that is not upgraded yet.
        offset = {self.partition: (entry.offset, entry.partition_counts)}
        async with transaction(self.producer, _TRANSACTION_SECONDS):
            await self._send(results, entry)
            await self.producer.send_offsets_to_transaction(offset, self.route.group)
        self.entry, self.ledger_end = entry, None

    async def _send(self, results: Sequence[Outgoing], entry: Entry) -> None:
        route, deliveries = self.route, []
        try:
            ledger, number = route.ledger_for(self.partition)
            value = msgspec.json.encode(entry)
            deliveries.append(await self.producer.send(ledger, value, ENTRY_KEY, number))
            for (topic, number), batch in self._batches(results):
                name = topic_name(route.settings, topic)
                deliveries.append(await self.producer.send_batch(batch, name, partition=number))
            # aiokafka would commit a transaction in which the broker refused a message.
            for sent in deliveries:
                await sent
            # A broker that has lost its leadership unawares serves an old log, but takes no write.
            if self.ledger_end not in (None, deliveries[0].result().offset):
                raise KafkaError(f"{ledger} was read from a broker that is out of date")
        finally:
            abandon(deliveries)

    def _batches(
        self, results: Sequence[Outgoing]
    ) -> Iterator[tuple[tuple[str, int], RecordBatch]]:
        """By topic and partition, in order. Sending each message by itself takes a future each."""
        # Only what the last stage writes is kept for long enough to be worth compressing.
        new_batch = partial(RecordBatch, self.batch_bytes, self.route.link.writes == ENRICHED)
        filling: dict[tuple[str, int], RecordBatch] = defaultdict(new_batch)
        for topic, key, value, headers, origin in results:
            place = topic, self.route.partition_of(topic, key)
            headers = headers + origin.headers() if origin else headers
            while not filling[place].add(key, value, headers):
                yield place, filling.pop(place)
        yield from filling.items()


@asynccontextmanager
async def claimed(
    route: Route, partitions: Collection[TopicPartition]
) -> AsyncIterator[dict[TopicPartition, Claim]]:
    """Take these partitions over."""
    batch_bytes = await _batch_bytes(route)
    async with AsyncExitStack() as stack:
        # 1. A producer under a partition's id fences the last one and ends its transaction.
        producers = {
            each: await stack.enter_async_context(
                open_producer(
                    route.settings,
                    transactional_id=f"{route.group}.{each.partition}",
                    transaction_timeout_ms=_TRANSACTION_SECONDS * 1000,
                    compression_type=None,
                )
            )
            for each in sorted(partitions)
        }
        # 2. Only now is the position final. Before, a commit may still have been under way.
        openings = await opening_entries(route, partitions)
        claims = {
            each: Claim(route, each, producers[each], batch_bytes, *openings[each])
            for each in producers
        }
        # 3. Enter it at once, in case no record comes before Kafka forgets the group.
        for claim in claims.values():
            await claim.commit([], claim.entry)
        yield claims


async def _batch_bytes(route: Route) -> int:
    """As large as a stage fetches and the topics allow, since each batch is a request."""
    names = [topic_name(route.settings, each) for each in (route.link.writes, DEAD_LETTERS)]
    async with open_admin(route.settings) as admin:
        return min(await largest_batch(admin, names), TRUSTED_FETCH_BYTES)
