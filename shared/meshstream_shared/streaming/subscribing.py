"""Records out of the enriched topic."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from aiokafka import ConsumerRecord
from aiokafka.errors import KafkaError

from meshstream_shared.errors import OutageError, RecordError
from meshstream_shared.records import OutputRecord
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import RETRY_SECONDS, outages
from meshstream_shared.streaming.messages import read_output
from meshstream_shared.streaming.readers import Group, Reader, open_reader
from meshstream_shared.streaming.topics import ENRICHED, group_name

log = logging.getLogger(__name__)


class Subscription:
    """An async iterator of enriched records and deletions.

    In a group, a record counts as handled once the next is asked for or the subscription closes
    without an error, so a crash repeats records and never skips one.
    """

    def __init__(self, settings: Settings, reader: Reader, to_end: bool) -> None:
        self._settings = settings
        self._reader = reader
        self._to_end = to_end
        self.is_first_run = reader.is_new

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> OutputRecord:
        while True:
            for message in await self._take():
                try:
                    return read_output(message.key, message.value)
                except RecordError as error:
                    log.warning(
                        "Skipped %s, partition %d, offset %d: %s",
                        *(message.topic, message.partition, message.offset, error),
                    )

    async def next(self) -> OutputRecord | None:
        """The next record, or None at the end, for a caller in another thread."""
        return await anext(self, None)

    async def _take(self) -> list[ConsumerRecord]:
        """A reader that wants an end gives up on a lost broker; a follower says so and waits."""
        reader, warned = self._reader, False
        if self._to_end and reader.has_reached(reader.ends):
            raise StopAsyncIteration
        with outages(self._settings):
            while True:
                try:
                    return await reader.take(1, wait_ms=200 if self._to_end else 2000)
                except (KafkaError, OutageError, TimeoutError) as error:
                    if self._to_end or (isinstance(error, KafkaError) and not error.retriable):
                        raise
                if not warned:
                    log.warning(
                        "Kafka at %s does not answer. Waiting for it.", self._settings.broker
                    )
                    warned = True
                await asyncio.sleep(RETRY_SECONDS)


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
    name = f"subscriber.{group}"
    members = None if group is None else Group(group_name(settings, name), name, former_id=group)
    async with open_reader(settings, [ENRICHED], members, from_beginning) as reader:
        yield Subscription(settings, reader, to_end)
