"""A batch of messages through one stage, with each failure pinned on the record that caused it."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from aiokafka import ConsumerRecord

from meshstream.canary import canary
from meshstream.serving import wire
from meshstream.serving.bundle_cache import BundleCache
from meshstream.steps import Step
from meshstream_shared.errors import BundleError, OutageError
from meshstream_shared.records import Deletion
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.stage import Stage
from meshstream_shared.streaming.dead_letters import dead_letter
from meshstream_shared.streaming.messages import Origin, Outgoing
from meshstream_shared.streaming.topics import NEW
from meshstream_shared.work import Work

log = logging.getLogger(__name__)


class BrokenStageError(Exception):
    """The stage fails on a good record too, so no input is to blame."""


class StageHandler:
    """Gives each message its one result: the stage's output, a tombstone or a dead letter."""

    def __init__(self, step: Step, bundles: BundleCache, metrics: ServiceMetrics) -> None:
        self._step = step
        self._bundles = bundles
        self._metrics = metrics

    def __call__(self, messages: Sequence[ConsumerRecord]) -> list[Outgoing]:
        results: dict[int, Outgoing] = {}
        by_bundle: defaultdict[str, dict[int, Work]] = defaultdict(dict)
        for place, message in enumerate(messages):
            try:
                record = wire.decode(self._step.reads, message)
            except Exception as error:
                results[place] = self.set_aside(message, error)
                continue
            if isinstance(record, Deletion):
                results[place] = self._hand_on(message, record.id, None)
            else:
                by_bundle[record.model or self._bundles.own_id][place] = record
        for bundle_id, batch in by_bundle.items():
            outcomes = self._process(bundle_id, list(batch.values()))
            for (place, work), outcome in zip(batch.items(), outcomes, strict=True):
                results[place] = (
                    self._hand_on(messages[place], work.citation.id, outcome)
                    if isinstance(outcome, bytes)
                    else self.set_aside(messages[place], outcome)
                )
        return [results[place] for place in range(len(messages))]

    def prepare(self, messages: Sequence[ConsumerRecord]) -> None:
        stamps = set()
        for message in messages if self._step.reads != NEW else ():
            with suppress(Exception):  # An unreadable message needs no bundle.
                if isinstance(record := wire.decode(self._step.reads, message), Work):
                    stamps.add(record.model)
        for bundle_id in stamps:
            if not self._bundles.is_lost(bundle_id):
                self._bundles.stage(bundle_id)

    def set_aside(self, message: ConsumerRecord, error: Exception) -> Outgoing:
        value = message.value
        if self._step.reads != NEW:
            with suppress(Exception):  # An unreadable message is kept as it is.
                record = wire.decode(self._step.reads, message)
                value = msgspec.json.encode(record.citation if isinstance(record, Work) else record)
        log.warning(
            "Dead letter from %s, partition %d, offset %d: %.300r",
            *(message.topic, message.partition, message.offset, error),
        )
        return dead_letter(self._step.name, message, self._origin(message), value, error)

    def _process(self, bundle_id: str, batch: list[Work]) -> Sequence[bytes | Exception]:
        if self._bundles.is_lost(bundle_id):
            return [BundleError(f"stamped with bundle {bundle_id}, which is lost")] * len(batch)
        stage = self._bundles.stage(bundle_id)
        self._metrics.use_model(bundle_id)
        together = self._attempt(stage, batch)
        if not isinstance(together, Exception):
            return together
        singly = [self._attempt(stage, [work]) for work in batch]
        if any(isinstance(outcome, Exception) for outcome in singly):
            control = self._attempt(stage, [canary(bundle_id)])
            if isinstance(control, Exception):
                raise BrokenStageError(
                    f"{self._step.name} fails even on its built-in good record"
                ) from control
        return [outcome if isinstance(outcome, Exception) else outcome[0] for outcome in singly]

    def _attempt(self, stage: Stage, batch: list[Work]) -> list[bytes] | Exception:
        try:
            done = zip(batch, stage.process(batch), strict=True)
            writes, formats = self._step.writes, self._bundles.formats
            return [wire.encode(writes, work, formats[work.model]) for _, work in done]
        except OutageError:
            raise
        except Exception as error:
            return error

    def _origin(self, message: ConsumerRecord) -> Origin | None:
        # A client's own `origin` header is not to be trusted.
        return Origin.at(message) if self._step.reads == NEW else Origin.carried_by(message)

    def _hand_on(self, message: ConsumerRecord, identifier: str, value: bytes | None) -> Outgoing:
        return Outgoing(self._step.writes, identifier.encode(), value, [], self._origin(message))
