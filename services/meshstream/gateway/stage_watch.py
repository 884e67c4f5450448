"""From one reading after another to how a stage is doing."""

from collections.abc import Sequence

from aiokafka import TopicPartition

from meshstream.gateway.census import StageCount
from meshstream.gateway.meter import Meter
from meshstream.gateway.views import Condition, StageState
from meshstream.steps import Step
from meshstream_shared.streaming.backlog import Waiting
from meshstream_shared.streaming.heartbeats import Heartbeat

_STALL_SECONDS = 10


def condition_of(replicas: Sequence[Heartbeat], heard_all: bool) -> Condition:
    """`heard_all` is whether Kafka has answered for long enough that silence means stopped."""
    if not replicas:
        return Condition("stopped" if heard_all else "unknown")
    held_up = [each for each in replicas if each.obstacle]
    if not held_up:
        return Condition("running")
    # What a client says of a lost broker is for the log.
    reasons = (each.obstacle for each in held_up if not each.connecting)
    return Condition("stuck", next(reasons, "It is connecting to Kafka."))


class StageWatch:
    def __init__(self, step: Step) -> None:
        self._step = step
        self._count = StageCount(0, 0, 0, Waiting(0, exact=False), {}, [])
        self._handed_on = Meter()
        self._queued_since: dict[tuple[TopicPartition, int], float] = {}
        self._stalled_seconds = 0.0

    def update(self, count: StageCount, now: float) -> None:
        self._count = count
        self._handed_on.read(count.taken - count.dead_letters, now)
        # By partition, since a working replica would hide a stuck one in a sum.
        self._queued_since = {
            place: self._queued_since.get(place, now) for place in count.queues.items()
        }
        self._stalled_seconds = now - min(self._queued_since.values(), default=now)

    def state(self, is_fresh: bool, heard_all: bool) -> StageState:
        count = self._count
        condition = condition_of(count.workers, heard_all) if is_fresh else Condition("unknown")
        if condition.state == "running" and self._stalled_seconds >= _STALL_SECONDS:
            reason = f"Its next record has waited for {self._stalled_seconds:.0f} s."
            condition = Condition("stuck", reason)
        return StageState(
            name=self._step.name,
            title=self._step.title,
            purpose=self._step.purpose,
            state=condition.state,
            reason=condition.reason,
            per_second=self._handed_on.per_second() if is_fresh else 0.0,
            taken=count.taken,
            lag=count.waiting.records,
            lag_is_exact=count.waiting.exact,
            stalled_seconds=round(self._stalled_seconds, 1),
            errors=count.dead_letters,
            workers=None if condition.state == "unknown" else len(count.workers),
        )
