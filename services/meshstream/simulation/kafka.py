"""A run through the topics, and whichever workers serve them."""

import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, ConsumerRecord

from meshstream_shared.errors import OutageError
from meshstream_shared.records import Citation, Enriched
from meshstream_shared.runtime.progress import say
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.following import follow
from meshstream_shared.streaming.messages import read_output
from meshstream_shared.streaming.publishing import Publisher, open_publisher
from meshstream_shared.streaming.topics import DEAD_LETTERS, ENRICHED, INDEXED, NEW, topic_name

_HINT_SECONDS = 15
_HINT = "Are the stages running? `meshstream serve all` starts them."


class KafkaStream:
    def __init__(
        self, settings: Settings, publisher: Publisher, consumer: AIOKafkaConsumer, patience: float
    ) -> None:
        self._enriched = topic_name(settings, ENRICHED)
        self._publisher = publisher
        self._consumer = consumer
        self._patience = patience
        self._awaited: set[bytes] = set()

    async def release(self, questions: Sequence[Citation]) -> None:
        self._awaited.update(each.id.encode() for each in questions)
        await self._send(questions, NEW)

    async def answer(self, answers: Sequence[Citation]) -> None:
        await self._send(answers, INDEXED)

    async def _send(self, citations: Sequence[Citation], topic: str) -> None:
        for citation in citations:
            await self._publisher.send(citation, [topic])
        await self._publisher.flush()

    async def results(self) -> Mapping[str, Enriched]:
        results: dict[str, Enriched] = {}
        heard, hinted = time.monotonic(), False
        while self._awaited:
            fetched = await self._consumer.getmany(timeout_ms=500)
            for message in (message for batch in fetched.values() for message in batch):
                # Anybody's record shows that the stages are at work on a backlog ahead of ours.
                heard = time.monotonic()
                self._take(message, results)
            silence = time.monotonic() - heard
            if self._awaited and silence > self._patience:
                raise OutageError(f"Nothing reached {self._enriched} in {silence:.0f} s. {_HINT}")
            if silence > _HINT_SECONDS and not hinted:
                say(f"Waiting for {len(self._awaited):,} results. {_HINT}")
                hinted = True
        return results

    def _take(self, message: ConsumerRecord, results: dict[str, Enriched]) -> None:
        if message.key in self._awaited:
            self._awaited.remove(message.key)
            if message.topic == self._enriched:
                record = read_output(message.key, message.value)
                if isinstance(record, Enriched):
                    results[record.id] = record


@asynccontextmanager
async def kafka_stream(settings: Settings, patience: float = 120) -> AsyncIterator[KafkaStream]:
    """`patience` is how many seconds the stages may give nothing before the run is given up."""
    async with (
        open_publisher(settings) as publisher,
        follow(settings, {ENRICHED: 0, DEAD_LETTERS: 0}) as consumer,
    ):
        yield KafkaStream(settings, publisher, consumer, patience)
