"""Predictions, dead letters and answers into one topic, where the Faust agent finds them in order.

This part is plain aiokafka, because Faust would also read what a worker wrote and then aborted.
"""

import asyncio
import logging

import msgspec
from aiokafka import AIOKafkaProducer, ConsumerRecord, TopicPartition

from meshstream.scoreboard.events import Answered, Event, Failed, Predicted
from meshstream.scoreboard.gauges import SKIPPED
from meshstream_shared.errors import RecordError
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.bookmarks import trimming_behind_readers
from meshstream_shared.streaming.clients import REQUEST_SECONDS, open_producer
from meshstream_shared.streaming.messages import read_input, read_output
from meshstream_shared.streaming.readers import BATCH_SIZE, Group, open_reader
from meshstream_shared.streaming.topics import (
    DEAD_LETTERS,
    ENRICHED,
    INDEXED,
    SCORES_EVENTS,
    group_name,
    topic_name,
)

log = logging.getLogger(__name__)

SOURCES = (ENRICHED, INDEXED, DEAD_LETTERS)
_NAME = "scoreboard-merger"


class Merger:
    def __init__(self, settings: Settings, vocabulary: Vocabulary | None) -> None:
        self.positions: dict[TopicPartition, int] = {}
        """How far it has merged each of its partitions."""
        self._settings = settings
        self._vocabulary = vocabulary

    async def run(self) -> None:
        """At least once and in order, which is all that the board needs."""
        settings = self._settings
        async with (
            open_producer(settings) as producer,
            open_reader(settings, SOURCES, Group(group_name(settings, _NAME), _NAME)) as reader,
            trimming_behind_readers(settings, INDEXED),
        ):
            while True:
                messages = await reader.take(BATCH_SIZE, wait_ms=500)
                self.positions = reader.positions
                async with asyncio.timeout(REQUEST_SECONDS):
                    await self._forward(messages, producer)

    async def _forward(self, messages: list[ConsumerRecord], producer: AIOKafkaProducer) -> None:
        topic = topic_name(self._settings, SCORES_EVENTS)
        deliveries = [
            await producer.send(topic, msgspec.msgpack.encode(event), event.id.encode())
            for event in map(self._read, messages)
            if event
        ]
        await asyncio.gather(*deliveries)

    def _read(self, message: ConsumerRecord) -> Event | None:
        try:
            if message.topic == topic_name(self._settings, ENRICHED):
                return Predicted.of(read_output(message.key, message.value), message.timestamp)
            if message.topic == topic_name(self._settings, DEAD_LETTERS):
                return Failed.of(message.value, message.timestamp)
            record = read_input(message.key, message.value)
            return Answered.of(record, message.timestamp, self._vocabulary)
        except (RecordError, ValueError, OverflowError) as error:
            SKIPPED.inc()
            place = f"{message.topic}, partition {message.partition}, offset {message.offset}"
            log.warning("Skipped %s: %.300s", place, error)
            return None
