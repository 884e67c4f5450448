"""The loop that carries one topic's messages through a handler into others, exactly once.

A worker commits a batch's outputs, dead letters and position in one transaction. The position goes
into the stage's ledger, since Kafka forgets a group's offsets after a week without a member. It
goes to the group too, for Kafka's tools; the further of the two counts, so resetting a group
repeats nothing.

The transactional id names the stage and the input partition, so taking a partition over fences its
last owner. Only after that does the worker read where to resume. After any error from Kafka it
drops its clients and begins again, so it never has to guess whether a commit took place.
"""

import asyncio
import time
from collections.abc import Collection, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from itertools import islice
from typing import Protocol

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from meshstream_shared.errors import OutageError
from meshstream_shared.runtime.health import KAFKA, readiness
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.backlog import open_backlog
from meshstream_shared.streaming.claims import Claim, claimed
from meshstream_shared.streaming.clients import RETRY_SECONDS, abandon
from meshstream_shared.streaming.deaths import DeathWatch, FatalRecordError, goes_singly, is_fatal
from meshstream_shared.streaming.fetching import (
    TRUSTED_FETCH_BYTES,
    Fetched,
    check_onward,
    fetch_batch,
)
from meshstream_shared.streaming.groups import open_member
from meshstream_shared.streaming.messages import Outgoing
from meshstream_shared.streaming.resuming import needs_no_results
from meshstream_shared.streaming.routes import Link, Route
from meshstream_shared.streaming.topics import DEAD_LETTERS
from meshstream_shared.streaming.trimming import Positions, trimming

_PROBE_SECONDS = 5
_PROBE_TIMEOUT_SECONDS = 10
_GRACE_SECONDS = 10
_STALL_SECONDS = 60


class Handler(Protocol):
    def __call__(self, messages: Sequence[ConsumerRecord]) -> list[Outgoing]:
        """Give one result for each message, in order, or raise OutageError to get them again."""
        ...

    def prepare(self, messages: Sequence[ConsumerRecord]) -> None:
        """Load whatever these messages need, so that a death in doing so is not laid on them."""
        ...

    def set_aside(self, message: ConsumerRecord, error: Exception) -> Outgoing:
        """The dead letter for a message that must not be processed."""
        ...


class Relay:
    def __init__(
        self, settings: Settings, link: Link, handler: Handler, metrics: ServiceMetrics
    ) -> None:
        self._settings = settings
        self._link = link
        self.handler = handler
        self.metrics = metrics
        self.deaths = DeathWatch()
        # One thread, so that a batch abandoned by one session never runs beside the next one's.
        self.thread = ThreadPoolExecutor(1)

    async def run(self) -> None:
        """Run until cancelled, alone in the event loop. After any Kafka error, start afresh."""
        earlier_tasks = asyncio.all_tasks()
        while True:
            try:
                await _Session(self, await Route.ensure(self._settings, self._link)).run()
            except OutageError as error:
                readiness.waiting(str(error), KAFKA)
                # A client that could not stop politely leaves tasks that would retry for ever.
                abandon(asyncio.all_tasks() - earlier_tasks)
                await asyncio.sleep(RETRY_SECONDS)


class _Session(ConsumerRebalanceListener):  # type: ignore[misc]
    """One membership of the consumer group."""

    _consumer: AIOKafkaConsumer

    def __init__(self, relay: Relay, route: Route) -> None:
        self._relay = relay
        self._route = route
        self._assigned: Collection[TopicPartition] | None = None
        self._claims: dict[TopicPartition, Claim] = {}
        self._in_hand: Fetched = {}
        self._held = AsyncExitStack()
        self._batch_in_hand = asyncio.Lock()
        self._last_progress = time.monotonic()
        self._may_trim = route.link.upstream is None

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        async with self._batch_in_hand:
            self._assigned = None
            self._claims = {}
            await self._held.aclose()

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        # Claims are made in the loop, since aiokafka swallows what a listener raises.
        self._assigned = assigned

    async def run(self) -> None:
        route = self._route
        topics = {route.input_topic: route.counts[route.link.reads]}
        options = {"max_partition_fetch_bytes": TRUSTED_FETCH_BYTES} if route.link.upstream else {}
        async with (
            open_member(route.settings, route.group, topics, self, **options) as self._consumer,
            trimming(route.settings, route.link.reads, self._trimmable),
        ):
            tasks = [asyncio.create_task(self._work()), asyncio.create_task(self._watch())]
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

    async def _work(self) -> None:
        while True:
            suspects = [each for each, claim in self._claims.items() if goes_singly(claim.entry)]
            fetched = await fetch_batch(
                self._consumer,
                1 if suspects else self._route.settings.batch_size,
                wait_ms=500 if self._claims else 50,
                partitions=suspects,
                trusted=self._route.link.upstream is not None,
            )
            async with self._batch_in_hand:
                if self._claims:
                    self._in_hand = fetched
                    await self._carry(fetched)
                    self._in_hand = {}
                elif self._assigned:
                    # What was fetched before the claim is dropped, and comes again after it.
                    await self._claim(self._assigned)

    async def _claim(self, partitions: Collection[TopicPartition]) -> None:
        route = self._route
        if any(each.partition >= route.counts[route.link.reads] for each in partitions):
            raise KafkaError("the topic has gained partitions")
        claims = await self._held.enter_async_context(claimed(route, partitions))
        await self._relay.deaths.clear(claims)
        self._claims = claims
        self._rewind()
        readiness.ready(KAFKA)

    def _rewind(self) -> None:
        for partition, claim in self._claims.items():
            self._consumer.seek(partition, claim.entry.offset)
        self._last_progress = time.monotonic()

    async def _carry(self, fetched: Fetched) -> None:
        # 1. Note how far the batch reaches. That includes transaction markers and aborted
        #    records, so that an idle group's lag comes to exactly zero.
        claims, started = self._claims, time.monotonic()
        reached = {each: await self._consumer.position(each) for each in claims}
        check_onward({each: claim.entry.offset for each, claim in claims.items()}, fetched, reached)
        # 2. Run the stage.
        try:
            results = await self._handle(fetched, reached) if fetched else []
        except OutageError as error:
            readiness.waiting(str(error), "stage")
            await asyncio.sleep(RETRY_SECONDS)
            self._rewind()
            return
        # 3. Commit each partition's results with its ledger entry.
        remaining = iter(results)
        commits = []
        shares = {each: list(islice(remaining, len(batch))) for each, batch in fetched.items()}
        for partition, claim in claims.items():
            share = shares.get(partition, [])
            # Markers alone are passed when there is nothing else to do.
            if share or (not fetched and reached[partition] != claim.entry.offset):
                commits.append(claim.commit(share, claim.entry.after(share, reached[partition])))
        for outcome in await asyncio.gather(*commits, return_exceptions=True):
            if outcome is not None:
                raise outcome
        if results:
            self._last_progress = time.monotonic()
            self._count(results, self._last_progress - started)
            readiness.ready("stage")

    async def _handle(self, fetched: Fetched, reached: dict[TopicPartition, int]) -> list[Outgoing]:
        relay = self._relay
        messages = [message for batch in fetched.values() for message in batch]
        if any(is_fatal(self._claims[each].entry) for each in fetched):
            (message,) = messages
            return [relay.handler.set_aside(message, FatalRecordError())]
        # Off the event loop, which must go on sending heartbeats.
        risky = relay.deaths.risky({each: self._claims[each] for each in fetched})
        if risky:
            await asyncio.wrap_future(relay.thread.submit(relay.handler.prepare, messages))
        async with relay.deaths.over(risky, reached):
            return await asyncio.wrap_future(relay.thread.submit(relay.handler, messages))

    def _count(self, results: Sequence[Outgoing], seconds: float) -> None:
        metrics, now = self._relay.metrics, time.time()
        handed_on = [result for result in results if result.topic != DEAD_LETTERS]
        metrics.batch_seconds.observe(seconds)
        metrics.records_in.inc(len(results))
        metrics.records_out.inc(len(handed_on))
        metrics.dead_letters.inc(len(results) - len(handed_on))
        for result in handed_on:
            if result.origin:
                metrics.latency_seconds.observe(max(0, now - result.origin.received_ms / 1e3))

    async def _trimmable(self) -> Positions:
        self._may_trim = self._may_trim or await needs_no_results(self._route)
        claims = self._claims if self._may_trim else {}
        return {each.partition: claim.entry.offset for each, claim in claims.items()}

    async def _watch(self) -> None:
        """Measure lag, and notice what aiokafka keeps quiet: a lost broker or a dead fetcher."""
        async with open_backlog(self._route.settings) as backlog:
            while True:
                await asyncio.sleep(_PROBE_SECONDS)
                positions, lag = self._past_the_batch()
                async with asyncio.timeout(_PROBE_TIMEOUT_SECONDS):
                    if positions:
                        lag += (await backlog.count(positions)).records
                    else:
                        await self._consumer.topics()
                self._relay.metrics.lag.set(lag)
                self._judge(positions.keys(), lag)

    def _past_the_batch(self) -> tuple[dict[TopicPartition, int], int]:
        """Where the records in hand end, and how many they are. A count would fetch them again."""
        positions = {each: claim.entry.offset for each, claim in self._claims.items()}
        records = 0
        for each, messages in self._in_hand.items():
            if each in positions and positions[each] <= messages[0].offset:  # Not committed yet
                positions[each] = messages[-1].offset + 1
                records += len(messages)
        return positions, records

    def _judge(self, measured: Set[TopicPartition], lag: int) -> None:
        if self._assigned is not None and measured == set(self._assigned) and not lag:
            # Nothing is waiting, which is also the lot of a spare replica with no partition.
            self._last_progress = time.monotonic()
            readiness.ready(KAFKA)
            readiness.ready("stage")
        stalled = time.monotonic() - self._last_progress > _STALL_SECONDS
        if stalled and not self._batch_in_hand.locked():
            raise KafkaError(f"nothing was fetched for {_STALL_SECONDS} s")
