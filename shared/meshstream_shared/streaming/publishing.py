"""Records into the input topics."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaProducer

from meshstream_shared.records import Deletion, InputRecord
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import REQUEST_SECONDS, abandon, open_producer, outages
from meshstream_shared.streaming.messages import encode_input
from meshstream_shared.streaming.topics import INDEXED, INPUTS, NEW, ensure_topics, topic_name
from meshstream_shared.streaming.transactions import open_sole_producer, transaction

_MOST_IN_FLIGHT = 2000


class Publisher:
    """Sends records in order, keyed by id. `delivered` counts, by topic, what Kafka has taken."""

    def __init__(self, settings: Settings, producer: AIOKafkaProducer) -> None:
        self.delivered: Counter[str] = Counter()
        self._settings = settings
        self._producer = producer
        self._in_flight: deque[tuple[str, asyncio.Future[Any]]] = deque()

    async def send(self, record: InputRecord, to: Sequence[str] = (NEW,)) -> None:
        """Enqueue a record. The indexed topic takes only deletions and citations with headings."""
        key, value = record.id.encode(), encode_input(record)
        for topic in to:
            if topic != INDEXED or isinstance(record, Deletion) or record.mesh:
                await self._enqueue(topic, key, value)

    async def note(self, topic: str, key: str, value: str | None) -> None:
        """Enqueue an entry of a compacted topic, or with None its tombstone."""
        await self._enqueue(topic, key.encode(), None if value is None else value.encode())

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """Deliver all that is sent inside it, or none. For a publisher that has a name."""
        with outages(self._settings):
            async with transaction(self._producer):
                yield
                await self.flush()

    async def _enqueue(self, topic: str, key: bytes, value: bytes | None) -> None:
        with outages(self._settings):
            sent = await self._producer.send(topic_name(self._settings, topic), value, key)
            self._in_flight.append((topic, sent))
            await self._settle(leave=_MOST_IN_FLIGHT)

    async def flush(self) -> None:
        """Return once Kafka has everything sent so far, or raise OutageError."""
        with outages(self._settings):
            await self._settle(leave=0)

    async def _settle(self, leave: int) -> None:
        while self._in_flight and (len(self._in_flight) > leave or self._in_flight[0][1].done()):
            topic, sent = self._in_flight.popleft()
            await (sent if sent.done() else asyncio.wait_for(sent, REQUEST_SECONDS))
            self.delivered[topic] += 1

    def abandon(self) -> None:
        abandon(sent for _, sent in self._in_flight)


@asynccontextmanager
async def open_publisher(settings: Settings, name: str | None = None) -> AsyncIterator[Publisher]:
    """Create the input topics if need be, and flush on leaving.

    One with a name fences the last of that name, and sends only inside transactions.
    """
    # The others are left to the workers, whose settings say how many partitions they have.
    await ensure_topics(settings, INPUTS)
    opened = open_sole_producer(settings, name) if name else open_producer(settings, linger_ms=5)
    async with opened as producer:
        publisher = Publisher(settings, producer)
        try:
            yield publisher
            await publisher.flush()
        finally:
            publisher.abandon()
