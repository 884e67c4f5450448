"""With a broker, the stream is read from its topics and its consumer groups' offsets."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Awaitable, Callable

import msgspec
from aiokafka import ConsumerRecord

from meshstream.gateway.live import LONGEST_TEXT, Live
from meshstream.gateway.meter import TICK_SECONDS
from meshstream.gateway.stage_offsets import StageOffsets
from meshstream.gateway.views import Letter, Snapshot, StageState
from meshstream.scoreboard.summary import Summary
from meshstream_shared.errors import OutageError, RecordError
from meshstream_shared.runtime.health import readiness
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import CONNECT_SECONDS, open_admin, open_consumer
from meshstream_shared.streaming.dead_letters import DeadLetter
from meshstream_shared.streaming.following import follow
from meshstream_shared.streaming.messages import read_output
from meshstream_shared.streaming.topics import (
    DEAD_LETTERS,
    ENRICHED,
    SCORES,
    ensure_topics,
    topic_name,
)

log = logging.getLogger(__name__)

_LETTERS_READ_BACK = 1_000
_LETTERS_SHOWN = 8
# Less than this is a batch in passing, and no queue.
_BACKLOG = 100


class KafkaLive(Live):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._offsets = StageOffsets(settings)
        self._scores: Summary | None = None
        self._letters: deque[Letter] = deque(maxlen=_LETTERS_SHOWN)
        self._errors: Counter[str] = Counter()
        self._troubles: dict[str, str] = {}
        for concern in ("topics", "offsets"):
            readiness.waiting(f"Reading Kafka's {concern}.", concern, logging.DEBUG)

    async def run(self) -> None:
        await asyncio.gather(
            self._through_outages("topics", self._follow),
            self._through_outages("offsets", self._measure),
        )

    def snapshot(self) -> Snapshot:
        stages = [
            StageState(
                name=name,
                per_second=0.0 if self._troubles else count.passed.per_second(),
                lag=count.lag,
                errors=self._errors[name],
                workers=count.workers,
            )
            for name, count in self._offsets.counts.items()
        ]
        longest = max(stages, key=lambda stage: stage.lag)
        return Snapshot(
            broker=True,
            trouble=next(iter(self._troubles.values()), None),
            enriched=self._enriched.total,
            stages=stages,
            bottleneck=longest.name if longest.lag >= _BACKLOG else None,
            throughput=self._enriched.history(),
            scores=self._scores,
            latest=list(self._latest),
            dead_letters=list(self._letters),
        )

    async def _through_outages(self, concern: str, work: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await work()
            except OutageError as error:
                self._troubles[concern] = str(error)
                readiness.waiting(str(error), concern)
                await asyncio.sleep(TICK_SECONDS)

    def _recovered(self, concern: str) -> None:
        self._troubles.pop(concern, None)
        readiness.ready(concern)

    async def _measure(self) -> None:
        async with open_admin(self._settings) as admin, open_consumer(self._settings) as consumer:
            while True:
                self._enriched.read()
                async with asyncio.timeout(2 * CONNECT_SECONDS):
                    await self._offsets.refresh(admin, consumer)
                self._recovered("offsets")
                await asyncio.sleep(TICK_SECONDS)

    async def _follow(self) -> None:
        await ensure_topics(self._settings)
        back = {ENRICHED: 0, SCORES: 1, DEAD_LETTERS: _LETTERS_READ_BACK}
        async with follow(self._settings, back) as consumer:
            self._letters.clear()
            self._errors.clear()
            self._recovered("topics")
            self.following.set()
            while True:
                for messages in (await consumer.getmany(timeout_ms=500, max_records=256)).values():
                    for message in messages:
                        self._take(message)
                # A poll that finds records at hand returns without letting listeners have a turn.
                await asyncio.sleep(0)

    def _take(self, message: ConsumerRecord) -> None:
        try:
            if message.topic == topic_name(self._settings, ENRICHED):
                self._saw([read_output(message.key, message.value)])
            elif message.topic == topic_name(self._settings, SCORES):
                self._scores = msgspec.json.decode(message.value or b"{}", type=Summary)
            else:
                self._note(DeadLetter.read(message))
        except (RecordError, msgspec.DecodeError) as error:
            log.warning("Skipped %s, offset %d: %.300s", message.topic, message.offset, error)

    def _note(self, letter: DeadLetter) -> None:
        if letter.stage in self._offsets.counts:
            self._errors[letter.stage] += 1
        key = letter.key[:LONGEST_TEXT].decode(errors="replace") if letter.key else None
        cause = letter.cause[:LONGEST_TEXT]
        self._letters.appendleft(Letter(letter.time_ms / 1000, letter.stage, key, cause))
