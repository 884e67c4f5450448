"""Which services are running, and what holds each up, as they tell the status topic."""

import asyncio
import logging
import threading
import time
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import msgspec
from aiokafka import AIOKafkaConsumer

from meshstream_shared.errors import OutageError
from meshstream_shared.runtime.health import readiness
from meshstream_shared.runtime.metrics import own_lag, own_model
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_producer
from meshstream_shared.streaming.following import follow
from meshstream_shared.streaming.topics import STATUS, ensure_topics, topic_name

log = logging.getLogger(__name__)

BEAT_SECONDS = 1
SILENCE_SECONDS = 5
"""A process that has not been heard for this long counts as stopped."""
_SEND_SECONDS = 5
_FAREWELL_SECONDS = 0.5
_LONGEST_OBSTACLE = 1000


class Heartbeat(msgspec.Struct, frozen=True, omit_defaults=True):
    service: str
    process: str
    """Tells replicas and restarts apart. Every container may have the same pid."""
    obstacle: str | None = None
    """Why it cannot work now, as /readyz says."""
    connecting: bool = False
    """Whether that is only its start, or its way to Kafka."""
    model: str | None = None
    """The id of the bundle that it was started with, once that is loaded."""
    leaving: bool = False
    lag: int = 0
    """The records that wait in its partitions."""


@contextmanager
def beating(service: str, settings: Settings) -> Iterator[None]:
    """Send this process's heartbeats from a thread, if it has a broker."""
    if not settings.broker:
        yield
        return
    sender = _Sender(service, settings)
    thread = threading.Thread(target=sender.run, name="heartbeats", daemon=True)
    thread.start()
    try:
        yield
    finally:
        sender.leaving.set()
        thread.join(_FAREWELL_SECONDS)


class _Sender:
    def __init__(self, service: str, settings: Settings) -> None:
        self._service = service
        self._settings = settings
        self._process = uuid.uuid4().hex[:12]
        self.leaving = threading.Event()

    def run(self) -> None:
        reported = None
        while not self.leaving.is_set():
            try:
                asyncio.run(self._send())
            except Exception as error:
                # The service reports an outage itself, and a lasting refusal is said once.
                quiet = isinstance(error, OutageError) or str(error) == reported
                log.log(logging.DEBUG if quiet else logging.WARNING, "No heartbeat: %s", error)
                reported = str(error)
                self.leaving.wait(BEAT_SECONDS)

    async def _send(self) -> None:
        # A failed producer repeats its error in futures of its own.
        asyncio.get_running_loop().set_exception_handler(lambda _, __: None)
        await ensure_topics(self._settings, [STATUS])
        topic = topic_name(self._settings, STATUS)
        async with open_producer(
            self._settings,
            enable_idempotence=False,
            compression_type=None,
            request_timeout_ms=_SEND_SECONDS * 1000,
        ) as producer:
            while True:
                beat = self._beat()
                await producer.send_and_wait(topic, msgspec.json.encode(beat), partition=0)
                if beat.leaving:
                    return
                self.leaving.wait(BEAT_SECONDS)  # This blocks a loop that has nothing else to do.

    def _beat(self) -> Heartbeat:
        obstacle = readiness.obstacle
        if obstacle:
            # A path in it may hold bytes that are not UTF-8, which JSON cannot carry.
            obstacle = obstacle[:_LONGEST_OBSTACLE].encode(errors="replace").decode()
        return Heartbeat(
            service=self._service,
            process=self._process,
            obstacle=obstacle,
            connecting=readiness.is_connecting,
            model=own_model(),
            leaving=self.leaving.is_set(),
            lag=own_lag(self._service),
        )


class Roster:
    """The processes that have been heard. It knows them all once it is `complete`."""

    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer
        self._since = time.monotonic()
        self._heard: dict[str, tuple[Heartbeat, float]] = {}

    async def listen(self, seconds: float = 0) -> None:
        """Take the heartbeats that have come, waiting at most this long for the first."""
        fetched = await self._consumer.getmany(timeout_ms=int(seconds * 1000))
        now = time.monotonic()
        for messages in fetched.values():
            for message in messages:
                with suppress(msgspec.DecodeError, UnicodeError):
                    beat = msgspec.json.decode(message.value or b"", type=Heartbeat)
                    # Both times are the broker's, so beats that piled up keep their ages.
                    age = max(0, messages[-1].timestamp - message.timestamp) / 1000
                    self._heard[beat.process] = (beat, now - age)
        self._heard = {
            process: (beat, heard)
            for process, (beat, heard) in self._heard.items()
            if not beat.leaving and now - heard < SILENCE_SECONDS
        }

    @property
    def complete(self) -> bool:
        return time.monotonic() - self._since >= SILENCE_SECONDS

    def running(self, service: str) -> list[Heartbeat]:
        """The latest heartbeat of each of its replicas, as of the last `listen`."""
        return [beat for beat, _ in self._heard.values() if beat.service == service]


@asynccontextmanager
async def open_roster(settings: Settings) -> AsyncIterator[Roster]:
    async with follow(settings, {STATUS: 0}) as consumer:
        yield Roster(consumer)


async def roll_call(settings: Settings, service: str) -> list[Heartbeat]:
    """The running replicas of one service. It takes `SILENCE_SECONDS` to be sure of them all."""
    async with open_roster(settings) as roster:
        while not roster.complete:
            await roster.listen(BEAT_SECONDS / 4)
        return roster.running(service)
