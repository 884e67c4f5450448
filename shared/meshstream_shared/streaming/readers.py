"""Reading topics from where a reader left off, however long ago that was."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from aiokafka import (
    AIOKafkaConsumer,
    AIOKafkaProducer,
    ConsumerRebalanceListener,
    ConsumerRecord,
    TopicPartition,
)
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import GroupAuthorizationFailedError, KafkaError

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.bookmarks import Bookmark, read_bookmarks, write_bookmarks
from meshstream_shared.streaming.clients import (
    CLOSE_SECONDS,
    REQUEST_SECONDS,
    open_admin,
    open_consumer,
    open_producer,
)
from meshstream_shared.streaming.fetching import check_onward, fetch_batch
from meshstream_shared.streaming.group_offsets import group_offsets
from meshstream_shared.streaming.groups import open_member
from meshstream_shared.streaming.log_spans import log_spans
from meshstream_shared.streaming.scanning import check_answering
from meshstream_shared.streaming.topic_ids import topic_id
from meshstream_shared.streaming.topics import BOOKMARKS, ensure_topics, topic_name

BATCH_SIZE = 256
_JOINING_SECONDS = 0.05


@dataclass(frozen=True)
class Group:
    """Readers that share the partitions and remember their place."""

    id: str
    reader: str
    """Whose bookmarks they keep. A reader that moves to another group starts afresh."""
    former_id: str | None = None
    """The consumer group in which release 0.1 kept their place, if it was another."""


class Reader(ConsumerRebalanceListener):  # type: ignore[misc]
    """Gives each message once, unless it stops between handling one and saving that.

    A partition that the group assigns is its own only once `_resume` has looked up the place in it.
    Until then another member may have read further, so nothing is saved for it.
    """

    _consumer: AIOKafkaConsumer
    _producer: AIOKafkaProducer

    def __init__(self, settings: Settings, group: Group | None, from_beginning: bool) -> None:
        self._settings = settings
        self._group = group
        self._from_beginning = from_beginning
        self._assigned: Collection[TopicPartition] | None = None
        self._own: Collection[TopicPartition] = ()
        self._placed = False
        """Whether the consumer stands just after the last of `_unread`."""
        self._unread: deque[ConsumerRecord] = deque()
        # By partition, how far messages were fetched, given out, handled, and saved as handled.
        self._fetched_to: dict[TopicPartition, int] = {}
        self._given_to: dict[TopicPartition, int] = {}
        self._handled_to: dict[TopicPartition, int] = {}
        self._saved_to: dict[TopicPartition, int] = {}
        self._topic_ids: dict[str, str] = {}
        self.ends: dict[TopicPartition, int] = {}
        """Where the partitions ended when the reader was opened."""
        self.is_new = True
        """Whether no earlier place has been found for it."""

    @property
    def positions(self) -> dict[TopicPartition, int]:
        """In each of its own partitions, the offset before which all is handled."""
        return {each: self._handled_to[each] for each in self._own}

    def has_reached(self, ends: Mapping[TopicPartition, int]) -> bool:
        """Whether it has given out all that its own partitions hold before these offsets."""
        given = self.positions | self._given_to
        return self._placed and all(given[each] >= ends.get(each, 0) for each in self.positions)

    async def take(self, limit: int, wait_ms: int) -> list[ConsumerRecord]:
        """Up to so many messages. Asking for more says that the last ones are handled."""
        self.finish()
        if not self._unread:
            await self.save()
            await self._fetch(wait_ms)
        messages = [self._unread.popleft() for _ in range(min(limit, len(self._unread)))]
        self._given_to = {TopicPartition(m.topic, m.partition): m.offset + 1 for m in messages}
        if not self._unread:
            self._given_to |= self._fetched_to
        return messages

    def finish(self) -> None:
        """Count the messages that were last taken as handled."""
        self._handled_to |= self._given_to
        self._given_to = {}

    async def save(self) -> None:
        positions = self.positions
        moved = {each: at for each, at in positions.items() if at != self._saved_to.get(each)}
        if not (self._group and moved):
            return
        async with asyncio.timeout(REQUEST_SECONDS):
            await self._write_bookmarks(moved)
            self._saved_to |= moved
            # The group's own offsets are for Kafka's tools, so a rebalance may well refuse them.
            with suppress(KafkaError):
                await self._consumer.commit(moved)

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._assigned, self._placed = None, False
        self._unread.clear()
        self._fetched_to = {}
        try:
            await self.save()
        finally:
            self._own = ()

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        # They are placed at the next fetch, since aiokafka swallows what a listener raises.
        self._assigned = assigned

    async def _fetch(self, wait_ms: int) -> None:
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                wait_ms = wait_ms if self._placed else 0
                fetched = await fetch_batch(self._consumer, BATCH_SIZE, wait_ms)
                if not self._placed:
                    await self._resume()
                    return
                positions = self.positions
                # This passes transaction markers too, so that a reader can reach the very end.
                reached = {each: await self._consumer.position(each) for each in positions}
                check_onward(positions, fetched, reached)
        except BaseException:
            self._placed = False  # The consumer may have moved past messages that are now dropped.
            raise
        if not self._placed:
            return
        self._fetched_to = reached
        self._unread.extend(message for messages in fetched.values() for message in messages)
        if not fetched:
            await check_answering(self._consumer, list(self.ends))

    async def _resume(self) -> None:
        """Seek to the furthest place that this process, a bookmark or the group knows of."""
        if (assigned := self._assigned) is None:
            await asyncio.sleep(_JOINING_SECONDS)
            return
        async with open_admin(self._settings) as admin:
            known = [self._handled_to, *await self._saved_places(admin)]
            logs = await log_spans(admin, self._consumer, {*self.ends, *assigned})
        if self.is_new and not any(known) and not self._from_beginning:
            # In every partition, so that one with no place is known to have been added since.
            self._handled_to |= self.ends
            await self._write_bookmarks(self.ends)
        else:
            self.is_new = self.is_new and not any(known)
        if self._assigned is not assigned:
            return
        for each in assigned:
            self._handled_to[each] = logs[each].resuming_at(max(at.get(each, 0) for at in known))
            self._consumer.seek(each, self._handled_to[each])
        self._own, self._fetched_to, self._placed = assigned, {}, True
        await self.save()

    async def _saved_places(self, admin: AIOKafkaAdminClient) -> list[dict[TopicPartition, int]]:
        if not (group := self._group):
            return []
        marked = {
            TopicPartition(each.topic, each.partition): each.offset_in(self._topic_ids[each.topic])
            for each in await read_bookmarks(self._settings)
            if each.group == group.id
        }
        former = {}
        if group.former_id:
            with suppress(GroupAuthorizationFailedError):
                former = await group_offsets(admin, group.former_id)
        # Other topics' offsets are those of a namesake under another prefix.
        before = {each: at.offset for each, at in former.items() if each in self.ends}
        offsets = {each: at.offset for each, at in (await group_offsets(admin, group.id)).items()}
        return [before | marked, offsets]

    async def _write_bookmarks(self, offsets: Mapping[TopicPartition, int]) -> None:
        if group := self._group:
            bookmarks = [
                Bookmark(
                    reader=group.reader,
                    group=group.id,
                    topic=topic,
                    topic_id=self._topic_ids[topic],
                    partition=partition,
                    offset=offset,
                )
                for (topic, partition), offset in offsets.items()
            ]
            await write_bookmarks(self._settings, self._producer, bookmarks)

    async def connect(self, stack: AsyncExitStack, topics: Sequence[str]) -> None:
        """Return once the reader has its partitions and its place in them."""
        settings, group = self._settings, self._group
        counts = await ensure_topics(settings, [*topics, BOOKMARKS] if group else topics)
        named = {topic_name(settings, topic): counts[topic] for topic in topics}
        partitions = [
            TopicPartition(name, n) for name, count in named.items() for n in range(count)
        ]
        if group:
            async with open_admin(settings) as admin:
                self._topic_ids = {name: await topic_id(admin, name) for name in named}
            # A repeated bookmark does no harm, and only an idempotent producer fails for good.
            producer = open_producer(settings, enable_idempotence=False, acks="all")
            self._producer = await stack.enter_async_context(producer)
            member = open_member(settings, group.id, named, self)
            self._consumer = await stack.enter_async_context(member)
        else:
            self._consumer = await stack.enter_async_context(open_consumer(settings))
            self._consumer.assign(partitions)
            self._assigned = partitions
        async with asyncio.timeout(REQUEST_SECONDS):
            self.ends = await self._consumer.end_offsets(partitions)
            while not self._placed:
                await self._fetch(0)


@asynccontextmanager
async def open_reader(
    settings: Settings, topics: Sequence[str], group: Group | None, from_beginning: bool = True
) -> AsyncIterator[Reader]:
    """`from_beginning` says where to start in a partition for which no place is known.

    Leaving without an error counts the last messages as handled.
    """
    reader = Reader(settings, group, from_beginning)
    async with AsyncExitStack() as stack:
        await reader.connect(stack, topics)
        try:
            yield reader
        except BaseException:
            with suppress(KafkaError, TimeoutError):
                await asyncio.wait_for(reader.save(), CLOSE_SECONDS)
            raise
        reader.finish()
        await reader.save()
