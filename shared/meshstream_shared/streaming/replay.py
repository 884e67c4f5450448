"""Dead letters back into the input topic, unless that would undo a later revision.

Replay keeps no state. A replayed record is itself a later input, so a second run passes it over.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from enum import StrEnum
from itertools import islice

from aiokafka import AIOKafkaProducer, ConsumerRecord

from meshstream_shared.errors import RecordError
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import REQUEST_SECONDS, open_producer
from meshstream_shared.streaming.dead_letters import DeadLetter
from meshstream_shared.streaming.messages import Origin, read_input
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import DEAD_LETTERS, NEW, group_name

# A transaction holds up the tokenizer while it is open.
_PER_TRANSACTION = 1000


class Verdict(StrEnum):
    REPLAYED = "replayed"
    SUPERSEDED = "superseded"
    """The input topic has a later record or deletion for the id, perhaps an earlier replay."""
    UNREADABLE = "unreadable"
    EXPIRED = "expired"
    """The input topic no longer reaches back to it, so a later revision cannot be ruled out."""


async def letters(settings: Settings) -> AsyncIterator[DeadLetter]:
    async for message in Scan(settings, DEAD_LETTERS):
        yield DeadLetter.read(message)


async def replay(settings: Settings, dry_run: bool = False) -> dict[str, Verdict]:
    """Return the verdict on each letter, by its place."""
    origins = {each.place: each.origin async for each in letters(settings)}
    plan = _Plan(settings, filter(None, origins.values()))
    await plan.find_inputs()
    await plan.drop_superseded()
    if plan.inputs and not dry_run:
        await plan.carry_out()
    return {
        place: plan.verdicts[origin] if origin else Verdict.UNREADABLE
        for place, origin in origins.items()
    }


def _id_of(message: ConsumerRecord) -> str | None:
    with suppress(RecordError):
        return read_input(message.key, message.value).id
    return None


def _is_later(message: ConsumerRecord, than: ConsumerRecord) -> bool:
    if message.partition == than.partition:
        return bool(message.offset > than.offset)
    return bool(message.timestamp >= than.timestamp)


class _Plan:
    """The input messages to send again, by id."""

    def __init__(self, settings: Settings, origins: Iterable[Origin]) -> None:
        self.verdicts = dict.fromkeys(origins, Verdict.EXPIRED)
        self.inputs: dict[str, ConsumerRecord] = {}
        self._settings = settings
        # Where, in each input partition, the search for later revisions goes on from.
        self._searched: dict[int, int] = {}

    async def find_inputs(self) -> None:
        """The input topic has each record as it was sent, however it was mangled afterwards."""
        if not self.verdicts:
            return
        starts: dict[int, int] = {}
        for origin in sorted(self.verdicts, reverse=True):
            starts[origin.partition] = origin.offset
        if len(starts) == 1:
            self._searched = dict(starts)
        async for message in Scan(self._settings, NEW, starts):
            if (origin := Origin.at(message)) not in self.verdicts:
                continue
            if (identifier := _id_of(message)) is None:
                self.verdicts[origin] = Verdict.UNREADABLE
            elif identifier in self.inputs and not _is_later(message, self.inputs[identifier]):
                self.verdicts[origin] = Verdict.SUPERSEDED
            else:
                self._drop(identifier)
                self.inputs[identifier] = message
                self.verdicts[origin] = Verdict.REPLAYED

    async def drop_superseded(self) -> None:
        if not self.inputs:
            return
        stretch = Scan(self._settings, NEW, self._searched)
        async for message in stretch:
            identifier = _id_of(message) or ""
            if identifier in self.inputs and _is_later(message, self.inputs[identifier]):
                self._drop(identifier)
        self._searched = stretch.ends

    def _drop(self, identifier: str) -> None:
        if dropped := self.inputs.pop(identifier, None):
            self.verdicts[Origin.at(dropped)] = Verdict.SUPERSEDED

    async def carry_out(self) -> None:
        name = group_name(self._settings, "replay")
        async with open_producer(self._settings, transactional_id=name) as producer:
            while self.inputs:
                batch = dict(islice(self.inputs.items(), _PER_TRANSACTION))
                async with asyncio.timeout(REQUEST_SECONDS):
                    if await self._send_unless_overtaken(producer, batch):
                        for identifier in batch:
                            del self.inputs[identifier]
                await self.drop_superseded()

    async def _send_unless_overtaken(
        self, producer: AIOKafkaProducer, batch: dict[str, ConsumerRecord]
    ) -> bool:
        """A revision may arrive between the search and the send. So send, look, then commit."""
        await producer.begin_transaction()
        deliveries = [
            await producer.send(message.topic, message.value, message.key, message.partition)
            for message in batch.values()
        ]
        own = {(sent.partition, sent.offset) for sent in await asyncio.gather(*deliveries)}
        newcomers = {
            _id_of(message)
            async for message in Scan(self._settings, NEW, self._searched, committed_only=False)
            if (message.partition, message.offset) not in own
        }
        alone = newcomers.isdisjoint(batch)
        await (producer.commit_transaction() if alone else producer.abort_transaction())
        return alone
