"""From one reading after another to how a stage is doing."""

from collections.abc import Sequence

from aiokafka import TopicPartition

from meshstream.gateway.census import StageCount
from meshstream.gateway.meter import Meter
from meshstream.gateway.views import Condition, StageState
from meshstream.steps import Step
from meshstream_shared.streaming.backlog import Waiting
from meshstream_shared.streaming.heartbeats import Heartbeat

_SLOW_SECONDS = 10
# A healthy worker may take minutes over one batch if it asks NCBI or a search server.
_STUCK_SECONDS = 300
# Fewer than this are the traffic of the last few seconds.
_SCOREBOARD_BACKLOG = 1000
_STALLS = {
    "running": "A record has been next for {:.0f} s.",
    "connecting": "A record has been next for {:.0f} s, while a worker connects to Kafka.",
}


def condition_of(replicas: Sequence[Heartbeat], heard_all: bool) -> Condition:
    """`heard_all` is whether Kafka has answered for long enough that silence means stopped."""
    if not replicas:
        return Condition("stopped" if heard_all else "unknown")
    for each in replicas:
        if each.obstacle and not each.connecting:
            return Condition("stuck", each.obstacle)
    # What a client says of a lost broker is for the log, so this has no reason.
    return Condition("connecting" if any(each.connecting for each in replicas) else "running")


def scoreboard_condition(replicas: Sequence[Heartbeat], heard_all: bool) -> Condition:
    condition = condition_of(replicas, heard_all)
    lag = sum(each.lag for each in replicas)
    if condition.state == "running" and lag >= _SCOREBOARD_BACKLOG:
        return Condition("slow", f"Up to {lag:,} records wait.")
    return condition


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
        if stall := _STALLS.get(condition.state):
            if self._stalled_seconds >= _STUCK_SECONDS:
                condition = Condition("stuck", stall.format(self._stalled_seconds))
            elif self._stalled_seconds >= _SLOW_SECONDS and condition.state == "running":
                condition = Condition("slow", stall.format(self._stalled_seconds))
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
