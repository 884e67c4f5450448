"""The loop that carries one topic's messages through a handler into others, exactly once."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from itertools import islice
from typing import TypeAlias

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from meshstream_shared.errors import OutageError
from meshstream_shared.runtime.health import readiness
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.claims import Claim, Route, claim
from meshstream_shared.streaming.clients import abandon, open_consumer
from meshstream_shared.streaming.messages import Outgoing
from meshstream_shared.streaming.topics import DEAD_LETTERS, ensure_topics, group_name, topic_name

Handler: TypeAlias = Callable[[Sequence[ConsumerRecord]], list[Outgoing]]
"""Gives one message for each that it gets, in order, or raises OutageError to get them again."""

RETRY_SECONDS = 1
_PROBE_SECONDS = 2
_PROBE_TIMEOUT_SECONDS = 10
_GRACE_SECONDS = 10
_STALL_SECONDS = 60


async def relay(
    settings: Settings,
    service: str,
    reads: str,
    writes: str,
    handler: Handler,
    metrics: ServiceMetrics,
) -> None:
    """Run until cancelled, alone in the event loop. After any Kafka error, start afresh."""
    # One thread, so that a batch abandoned by one session never runs beside the next one's.
    thread = ThreadPoolExecutor(1)

    async def handle(messages: Sequence[ConsumerRecord]) -> list[Outgoing]:
        return await asyncio.get_running_loop().run_in_executor(thread, handler, messages)

    earlier_tasks = asyncio.all_tasks()
    while True:
        try:
            counts = await ensure_topics(settings, [reads, writes, DEAD_LETTERS])
            route = Route(settings, group_name(settings, service), counts)
            async with open_consumer(settings, group_id=route.group) as consumer:
                await _Session(route, consumer, handle, metrics).run(reads)
        except OutageError as error:
            readiness.waiting(str(error), "kafka")
            # A client that could not stop politely leaves tasks that would retry for ever.
            abandon(asyncio.all_tasks() - earlier_tasks)
            await asyncio.sleep(RETRY_SECONDS)


class _Session(ConsumerRebalanceListener):  # type: ignore[misc]
    """One membership of the consumer group."""

    def __init__(
        self,
        route: Route,
        consumer: AIOKafkaConsumer,
        handle: Callable[[Sequence[ConsumerRecord]], Awaitable[list[Outgoing]]],
        metrics: ServiceMetrics,
    ) -> None:
        self._route = route
        self._consumer = consumer
        self._handle = handle
        self._metrics = metrics
        self._assigned: Collection[TopicPartition] | None = None
        self._claims: dict[TopicPartition, Claim] = {}
        self._held = AsyncExitStack()
        self._batch_in_hand = asyncio.Lock()
        self._last_progress = time.monotonic()

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        async with self._batch_in_hand:
            self._assigned = None
            self._claims = {}
            await self._held.aclose()

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        # Claims are made in the loop, since aiokafka swallows what a listener raises.
        self._assigned = assigned

    async def run(self, reads: str) -> None:
        self._consumer.subscribe([topic_name(self._route.settings, reads)], listener=self)
        tasks = [asyncio.create_task(self._work(reads)), asyncio.create_task(self._watch())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        except asyncio.CancelledError:
            # Finishing the batch saves redoing it; dropping it would lose nothing either.
            finished = asyncio.ensure_future(self._batch_in_hand.acquire())
            await asyncio.wait([finished], timeout=_GRACE_SECONDS)
            if not finished.cancel():
                self._batch_in_hand.release()
            raise
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._held.aclose()

    async def _work(self, reads: str) -> None:
        while True:
            fetched = await self._consumer.getmany(
                timeout_ms=500 if self._claims else 50, max_records=self._route.settings.batch_size
            )
            async with self._batch_in_hand:
                if self._claims:
                    await self._carry(fetched)
                elif self._assigned:
                    # What was fetched before the claim is dropped, and comes again after it.
                    await self._claim(self._assigned, reads)

    async def _claim(self, partitions: Collection[TopicPartition], reads: str) -> None:
        if any(each.partition >= self._route.partitions[reads] for each in partitions):
            raise KafkaError("the topic has gained partitions")
        await self._route.check_unchanged()
        self._claims = {
            each: await self._held.enter_async_context(claim(self._route, self._consumer, each))
            for each in sorted(partitions)
        }
        self._last_progress = time.monotonic()
        readiness.ready("kafka")

    async def _carry(self, fetched: dict[TopicPartition, list[ConsumerRecord]]) -> None:
        # 1. Note how far the batch reaches. That includes transaction markers and aborted
        #    records, so that the group's lag comes to exactly zero.
        reached = {each: await self._consumer.position(each) for each in self._claims}
        messages = [message for batch in fetched.values() for message in batch]
        started = time.monotonic()
        # 2. Run the stage off the event loop, which must go on sending heartbeats.
        try:
            results = await self._handle(messages) if messages else []
        except OutageError as error:
            readiness.waiting(str(error), "stage")
            for partition, held in self._claims.items():
                self._consumer.seek(partition, held.offset)
            await asyncio.sleep(RETRY_SECONDS)
            self._last_progress = time.monotonic()
            return
        # 3. Commit each partition's results with its offset.
        remaining = iter(results)
        shares = {each: list(islice(remaining, len(batch))) for each, batch in fetched.items()}
        commits = [
            held.commit(shares.get(partition, []), reached[partition])
            for partition, held in self._claims.items()
            if reached[partition] != held.offset
        ]
        for outcome in await asyncio.gather(*commits, return_exceptions=True):
            if outcome is not None:
                raise outcome
        if messages:
            self._last_progress = time.monotonic()
            self._metrics.batch_seconds.observe(self._last_progress - started)
            self._count(results)
            readiness.ready("stage")

    def _count(self, results: Sequence[Outgoing]) -> None:
        now = time.time()
        handed_on = [result for result in results if result.topic != DEAD_LETTERS]
        self._metrics.records_in.inc(len(results))
        self._metrics.records_out.inc(len(handed_on))
        self._metrics.dead_letters.inc(len(results) - len(handed_on))
        for result in handed_on:
            if result.origin:
                self._metrics.latency_seconds.observe(max(0, now - result.origin.received_ms / 1e3))

    async def _watch(self) -> None:
        """Measure lag, and notice what aiokafka keeps quiet: a lost broker or a dead fetcher."""
        while True:
            await asyncio.sleep(_PROBE_SECONDS)
            claims = self._claims
            async with asyncio.timeout(_PROBE_TIMEOUT_SECONDS):
                if claims:
                    ends = await self._consumer.end_offsets(list(claims))
                else:
                    await self._consumer.topics()
            lag = sum(max(0, ends[each] - held.offset) for each, held in claims.items())
            self._metrics.lag.set(lag)
            if self._assigned is not None and claims.keys() == set(self._assigned) and not lag:
                # Nothing is waiting, which is also the lot of a spare replica with no partition.
                self._last_progress = time.monotonic()
                readiness.ready("kafka")
                readiness.ready("stage")
            stalled = time.monotonic() - self._last_progress > _STALL_SECONDS
            if stalled and not self._batch_in_hand.locked():
                raise KafkaError(f"nothing was fetched for {_STALL_SECONDS} s")
