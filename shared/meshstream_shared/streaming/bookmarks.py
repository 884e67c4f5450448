"""How far each reader that is no stage has come, in a compacted topic that forgets nothing."""

import asyncio
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager

import msgspec
from aiokafka import AIOKafkaProducer

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import abandon, open_admin
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topic_ids import topic_id
from meshstream_shared.streaming.topics import BOOKMARKS, topic_name
from meshstream_shared.streaming.trimming import Positions, trimming


class Bookmark(msgspec.Struct, frozen=True, kw_only=True):
    """A reader has one for each partition. It holds only for this consumer group."""

    reader: str
    group: str
    topic: str
    topic_id: str
    partition: int
    offset: int

    def offset_in(self, topic_id: str) -> int:
        """A topic that was deleted and made again is all unread."""
        return self.offset if topic_id == self.topic_id else 0

    @property
    def key(self) -> bytes:
        return f"{self.reader} {self.topic} {self.partition}".encode()


decode_bookmark = msgspec.json.Decoder(Bookmark).decode


async def read_bookmarks(settings: Settings) -> list[Bookmark]:
    latest = {message.key: message.value async for message in Scan(settings, BOOKMARKS)}
    return [decode_bookmark(value) for value in latest.values() if value]


async def write_bookmarks(
    settings: Settings, producer: AIOKafkaProducer, bookmarks: Iterable[Bookmark]
) -> None:
    topic = topic_name(settings, BOOKMARKS)
    sent = [await producer.send(topic, msgspec.json.encode(each), each.key) for each in bookmarks]
    try:
        await asyncio.gather(*sent)
    finally:
        abandon(sent)


def trimming_behind_readers(settings: Settings, topic: str) -> AbstractAsyncContextManager[None]:
    return trimming(settings, topic, lambda: slowest_positions(settings, topic))


async def slowest_positions(settings: Settings, topic: str) -> Positions:
    """How far every reader of the topic has come."""
    name = topic_name(settings, topic)
    async with open_admin(settings) as admin:
        identity = await topic_id(admin, name)
    marks = [each for each in await read_bookmarks(settings) if each.topic == name]
    return {
        number: min(each.offset_in(identity) for each in marks if each.partition == number)
        for number in {each.partition for each in marks}
    }
