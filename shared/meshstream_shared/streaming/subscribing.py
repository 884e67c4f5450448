"""Records out of the enriched topic."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Self

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError

from meshstream_shared.errors import RecordError
from meshstream_shared.records import OutputRecord
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import REQUEST_SECONDS, open_consumer, outages
from meshstream_shared.streaming.messages import read_output
from meshstream_shared.streaming.scanning import check_answering
from meshstream_shared.streaming.topics import ENRICHED, ensure_topics, topic_name

log = logging.getLogger(__name__)


class Subscription:
    """An async iterator of enriched records and deletions, which waits out a broker's absence.

    In a group, a record counts as handled once the next is asked for or the subscription closes
    without an error, so a crash repeats records and never skips one.
    """

    def __init__(
        self,
        settings: Settings,
        consumer: AIOKafkaConsumer,
        ends: dict[TopicPartition, int],
        grouped: bool,
        to_end: bool,
    ) -> None:
        self._settings = settings
        self._consumer = consumer
        self._grouped = grouped
        self._ends = ends
        self._to_end = to_end
        self._answering = True
        self._unread: deque[ConsumerRecord] = deque()
        self._saved: dict[TopicPartition, int] = {}

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> OutputRecord:
        while True:
            while not self._unread:
                with outages(self._settings):
                    await self._fetch()
            message = self._unread.popleft()
            try:
                return read_output(message.key, message.value)
            except RecordError as error:
                place = f"{message.topic}, partition {message.partition}, offset {message.offset}"
                log.warning("Skipped %s: %s", place, error)

    async def next(self) -> OutputRecord | None:
        """The next record, or None at the end, for a caller in another thread."""
        return await anext(self, None)

    async def _fetch(self) -> None:
        await self.save_place()
        if self._to_end:
            places = await self._places()
            if all(place >= self._ends.get(partition, 0) for partition, place in places.items()):
                raise StopAsyncIteration
        async with asyncio.timeout(REQUEST_SECONDS if self._to_end else None):
            wait_ms = 200 if self._to_end else 2000
            fetched = await self._consumer.getmany(timeout_ms=wait_ms, max_records=256)
        for messages in fetched.values():
            self._unread.extend(messages)
        if not fetched:
            await self._check_broker()

    async def _check_broker(self) -> None:
        """A reader that wants an end gives up on a lost broker; a follower says so and waits."""
        try:
            await check_answering(self._consumer, list(self._ends))
            self._answering = True
        except TimeoutError:
            if self._to_end:
                raise
            if self._answering:
                log.warning("Kafka at %s does not answer. Waiting for it.", self._settings.broker)
            self._answering = False

    async def save_place(self) -> None:
        # A commit that a rebalance overtakes only means that the next owner repeats some records.
        with suppress(CommitFailedError, IllegalStateError):
            places = await self._places()
            if self._grouped and places != self._saved:
                await self._consumer.commit(places)
                self._saved = places

    async def _places(self) -> dict[TopicPartition, int]:
        places = {each: await self._consumer.position(each) for each in self._consumer.assignment()}
        for message in reversed(self._unread):
            places[TopicPartition(message.topic, message.partition)] = message.offset
        return places


@asynccontextmanager
async def subscribe(
    settings: Settings,
    *,
    from_beginning: bool = False,
    group: str | None = None,
    to_end: bool = False,
) -> AsyncIterator[Subscription]:
    """Follow the enriched topic. Nothing that arrives after this is entered is missed.

    A `group` resumes where it left off. `to_end` stops at what the topic holds now.
    """
    name = topic_name(settings, ENRICHED)
    count = (await ensure_topics(settings, [ENRICHED]))[ENRICHED]
    start = "earliest" if from_beginning else "latest"
    async with open_consumer(settings, name, group_id=group, auto_offset_reset=start) as consumer:
        partitions = [TopicPartition(name, number) for number in range(count)]
        ends = await consumer.end_offsets(partitions)
        subscription = Subscription(settings, consumer, ends, group is not None, to_end)
        await asyncio.wait_for(subscription.save_place(), REQUEST_SECONDS)
        yield subscription
        if group is not None:
            await asyncio.wait_for(subscription.save_place(), REQUEST_SECONDS)
