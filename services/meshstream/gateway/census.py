"""Exact counts of what each stage has done and has yet to do, from Kafka alone."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient

from meshstream.steps import STEPS, Step
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.backlog import Backlog, Waiting
from meshstream_shared.streaming.clients import open_admin, open_consumer
from meshstream_shared.streaming.group_offsets import group_offsets
from meshstream_shared.streaming.heartbeats import Heartbeat, Roster, open_roster
from meshstream_shared.streaming.ledger import Entry, decode_entry, latest_entries
from meshstream_shared.streaming.topic_ids import topic_id
from meshstream_shared.streaming.topics import (
    DEAD_LETTERS,
    STATUS,
    group_name,
    ledger_of,
    topic_name,
)

_SURVEY_SECONDS = 10
# Seven backlogs are counted in each tick, which must stay short.
_BYTES_PER_COUNT = 2 << 20


class StageCount(NamedTuple):
    """The three totals are those of the stage's ledger."""

    taken: int
    deletions: int
    dead_letters: int
    waiting: Waiting
    queues: dict[TopicPartition, int]
    """Its position in each partition where records wait."""
    workers: list[Heartbeat]


class Reading(NamedTuple):
    time: float
    """By the monotonic clock. No figure here is older."""
    stages: dict[str, StageCount]
    dead_letters: Waiting
    scoreboards: list[Heartbeat]


class Census:
    def __init__(
        self,
        settings: Settings,
        admin: AIOKafkaAdminClient,
        idle: AIOKafkaConsumer,
        ledger_reader: AIOKafkaConsumer,
        roster: Roster,
    ) -> None:
        self._settings = settings
        self._admin = admin
        self._idle = idle
        self._ledger_reader = ledger_reader
        self._roster = roster
        self._backlogs = {step.name: Backlog(idle, _BYTES_PER_COUNT) for step in STEPS}
        self._letters = Backlog(idle, _BYTES_PER_COUNT)
        self._partition_counts: dict[str, int] = {}
        self._topic_ids: dict[str, str] = {}
        self._next_survey = 0.0
        self._ledgers: list[TopicPartition] = []
        self._entries: dict[TopicPartition, Entry] = {}

    async def take(self) -> Reading:
        if time.monotonic() >= self._next_survey:
            await self._survey()
        started = time.monotonic()
        await self._catch_up()
        await self._roster.listen()
        counts = await asyncio.gather(*map(self._count, STEPS))
        letters = await self._letters.count(dict.fromkeys(self._partitions(DEAD_LETTERS), 0))
        stages = {step.name: count for step, count in zip(STEPS, counts, strict=True)}
        return Reading(started, stages, letters, self._roster.running("scoreboard"))

    def _partitions(self, topic: str) -> list[TopicPartition]:
        name = topic_name(self._settings, topic)
        return [TopicPartition(name, n) for n in range(self._partition_counts.get(name, 0))]

    async def _survey(self) -> None:
        """Find the stages' topics, which are the workers' to create, with their own settings."""
        described = await self._admin.describe_topics()
        self._partition_counts = {each["topic"]: len(each["partitions"]) for each in described}
        inputs = {each.topic for step in STEPS for each in self._partitions(step.reads)}
        self._topic_ids = {name: await topic_id(self._admin, name) for name in inputs}
        ledgers = [each for step in STEPS for each in self._partitions(ledger_of(step.name))]
        if ledgers != self._ledgers:
            self._entries = await latest_entries(self._ledger_reader, ledgers) if ledgers else {}
            self._ledgers = ledgers
        if all(self._partitions(ledger_of(step.name)) for step in STEPS):
            self._next_survey = time.monotonic() + _SURVEY_SECONDS

    async def _catch_up(self) -> None:
        """Read the ledgers up to their present ends. A mere poll takes a lost broker for quiet."""
        # The status topic is asked too, so that its silence is known to be the services' own.
        ends = await self._idle.end_offsets([*self._ledgers, *self._partitions(STATUS)])
        reader = self._ledger_reader
        while [each for each in self._ledgers if await reader.position(each) < ends[each]]:
            for partition, messages in (await reader.getmany(timeout_ms=20)).items():
                self._entries[partition] = decode_entry(messages[-1].value)

    async def _count(self, step: Step) -> StageCount:
        entries = {
            each.partition: self._entries[each]
            for each in self._partitions(ledger_of(step.name))
            if each in self._entries
        }
        workers = self._roster.running(step.name)
        positions = await self._positions(step, entries, is_running=bool(workers))
        backlog = self._backlogs[step.name]
        waiting = await backlog.count(positions)
        return StageCount(
            taken=sum(entry.taken for entry in entries.values()),
            deletions=sum(entry.deletions for entry in entries.values()),
            dead_letters=sum(entry.dead_letters for entry in entries.values()),
            waiting=waiting,
            queues={each: positions[each] for each in backlog.occupied()},
            workers=workers,
        )

    async def _positions(
        self, step: Step, entries: dict[int, Entry], is_running: bool
    ) -> dict[TopicPartition, int]:
        """Where a worker would resume: the further of the ledger and the group's offset."""
        partitions = self._partitions(step.reads)
        positions = {
            each: entry.offset
            for each in partitions
            if (entry := entries.get(each.partition))
            and entry.topic_id == self._topic_ids[each.topic]
        }
        if not partitions or (is_running and len(positions) == len(partitions)):
            return positions
        saved = await group_offsets(self._admin, group_name(self._settings, step.name))
        return {
            each: max(positions.get(each, 0), saved[each].offset if each in saved else 0)
            for each in partitions
        }


@asynccontextmanager
async def open_census(settings: Settings) -> AsyncIterator[Census]:
    async with (
        open_roster(settings) as roster,
        open_admin(settings) as admin,
        open_consumer(settings) as idle,
        open_consumer(settings) as ledger_reader,
    ):
        yield Census(settings, admin, idle, ledger_reader, roster)
