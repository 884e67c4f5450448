"""With a broker, the stream is read from its topics."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable

import msgspec
from aiokafka import ConsumerRecord
from prometheus_client import REGISTRY

from meshstream.gateway.census import Reading, open_census
from meshstream.gateway.gauges import StageCollector
from meshstream.gateway.live import LONGEST_TEXT, Live
from meshstream.gateway.meter import STALE_SECONDS, TICK_SECONDS
from meshstream.gateway.stage_watch import StageWatch, scoreboard_condition
from meshstream.gateway.views import Condition, Letter, Snapshot, StageState
from meshstream.scoreboard.summary import Summary
from meshstream.steps import STEPS
from meshstream_shared.errors import OutageError, RecordError
from meshstream_shared.runtime.health import KAFKA, readiness
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import CONNECT_SECONDS
from meshstream_shared.streaming.dead_letters import DeadLetter
from meshstream_shared.streaming.following import follow
from meshstream_shared.streaming.heartbeats import SILENCE_SECONDS
from meshstream_shared.streaming.messages import read_output
from meshstream_shared.streaming.topics import (
    DEAD_LETTERS,
    ENRICHED,
    SCORES,
    ensure_topics,
    topic_name,
)

log = logging.getLogger(__name__)

_LETTERS_SHOWN = 8
# In offsets, of which markers and aborted letters take some.
_LETTERS_READ_BACK = 100
# Less than this is a batch in passing, and no queue.
_BACKLOG = 100


class KafkaLive(Live):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._watches = {step.name: StageWatch(step) for step in STEPS}
        self._reading: Reading | None = None
        self._unbroken_since = 0.0
        self._scores: Summary | None = None
        self._scores_time: float | None = None
        self._letters: deque[Letter] = deque(maxlen=_LETTERS_SHOWN)
        readiness.waiting("Reading Kafka's topics.", "topics", logging.DEBUG)
        readiness.waiting("Counting the stages' records.", KAFKA, logging.DEBUG)

    async def run(self) -> None:
        collector = StageCollector(lambda: self._stages() if self._is_fresh() else [])
        REGISTRY.register(collector)
        try:
            await asyncio.gather(
                _through_outages("topics", self._follow), _through_outages(KAFKA, self._measure)
            )
        finally:
            REGISTRY.unregister(collector)

    def snapshot(self) -> Snapshot:
        reading, stages = self._reading, self._stages()
        longest = max(stages, key=lambda stage: stage.lag)
        scoreboard = Condition("unknown")
        if reading and self._is_fresh():
            scoreboard = scoreboard_condition(reading.scoreboards, self._heard_all())
        return Snapshot(
            broker=True,
            trouble=self._trouble(),
            time=time.time(),
            age_seconds=round(time.monotonic() - reading.time, 2) if reading else None,
            enriched=self._enriched.total,
            per_second=self._enriched.per_second() if self._is_fresh() else 0.0,
            stages=stages,
            bottleneck=longest.name if longest.lag >= _BACKLOG else None,
            throughput=self._enriched.history(),
            scores=self._scores,
            scores_time=self._scores_time,
            scoreboard=scoreboard,
            latest=self._newest(),
            dead_letters=list(self._letters),
            dead_letter_count=reading.dead_letters.records if reading else 0,
            dead_letter_count_is_exact=bool(reading and reading.dead_letters.exact),
        )

    def _is_fresh(self) -> bool:
        return self._reading is not None and time.monotonic() - self._reading.time <= STALE_SECONDS

    def _heard_all(self) -> bool:
        """An outage silences every service, so they get time to be heard again."""
        reading = self._reading
        return reading is not None and reading.time - self._unbroken_since >= SILENCE_SECONDS

    def _stages(self) -> list[StageState]:
        is_fresh, heard_all = self._is_fresh(), self._heard_all()
        return [watch.state(is_fresh, heard_all) for watch in self._watches.values()]

    def _trouble(self) -> str | None:
        if self._is_fresh():
            return None
        fault = "is not answering" if self._reading else "has not answered yet"
        return f"Kafka at {self._settings.broker} {fault}. If this lasts, see the gateway's log."

    async def _measure(self) -> None:
        async with open_census(self._settings) as census:
            self._unbroken_since = time.monotonic()
            while True:
                async with asyncio.timeout(2 * CONNECT_SECONDS):
                    reading = await census.take()
                self._record(reading)
                readiness.ready(KAFKA)
                await asyncio.sleep(reading.time + TICK_SECONDS - time.monotonic())

    def _record(self, reading: Reading) -> None:
        if not self._is_fresh():
            self._unbroken_since = time.monotonic()
        # One that an outage held up has figures from both sides of it.
        if time.monotonic() - reading.time > STALE_SECONDS:
            return
        self._reading = reading
        for name, count in reading.stages.items():
            self._watches[name].update(count, reading.time)
        last = reading.stages[STEPS[-1].name]
        self._enriched.read(last.taken - last.deletions - last.dead_letters, reading.time)

    async def _follow(self) -> None:
        await ensure_topics(self._settings)
        back = {ENRICHED: 0, SCORES: 1, DEAD_LETTERS: _LETTERS_READ_BACK}
        async with follow(self._settings, back) as consumer:
            self._letters.clear()
            readiness.ready("topics")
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
                self._scores_time = message.timestamp / 1000
            else:
                self._letters.appendleft(_brief(DeadLetter.read(message)))
        except (RecordError, msgspec.DecodeError) as error:
            log.warning("Skipped %s, offset %d: %.300s", message.topic, message.offset, error)


async def _through_outages(concern: str, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except OutageError as error:
            readiness.waiting(str(error), concern)
            await asyncio.sleep(TICK_SECONDS)


def _brief(letter: DeadLetter) -> Letter:
    origin = letter.origin
    return Letter(
        time=letter.time_ms / 1000,
        stage=letter.stage[:LONGEST_TEXT],
        id=_beginning(letter.key) or None,
        cause=letter.cause[:LONGEST_TEXT],
        letter=letter.place,
        partition=origin.partition if origin else None,
        offset=origin.offset if origin else None,
        excerpt=_beginning(letter.value),
    )


def _beginning(data: bytes | None) -> str:
    # A character takes at most four bytes, so the cut of the bytes is never seen.
    text = (data or b"")[: 4 * (LONGEST_TEXT + 1)].decode(errors="backslashreplace")
    return text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 1]}…"
