import json

import pytest
from aiokafka import TopicPartition

from meshstream.gateway import listeners
from meshstream.gateway.census import StageCount
from meshstream.gateway.meter import Meter
from meshstream.gateway.stage_watch import StageWatch, scoreboard_condition
from meshstream.screening.filters import RecordFilter
from meshstream.steps import STEPS
from meshstream_shared.records import Deletion
from meshstream_shared.streaming.backlog import Waiting
from meshstream_shared.streaming.heartbeats import Heartbeat


async def test_a_slow_listener_holds_a_bounded_backlog_and_learns_what_it_missed(monkeypatch):
    monkeypatch.setattr(listeners, "BACKLOG_BYTES", 1_000)
    hub = listeners.Listeners()
    events = hub.events(RecordFilter())
    await anext(events)
    hub.tell([Deletion(id=str(number), deleted=True) for number in range(500)])
    kept = []
    while b"missed" not in (event := await anext(events)):
        kept.append(event)
    assert sum(map(len, kept[:-1])) < 1_000
    assert len(kept) + json.loads(event.partition(b"data: ")[2])["missed"] == 500

    hub.tell([Deletion(id="later", deleted=True)])
    assert b"later" in await anext(events)
    await events.aclose()
    assert len(hub) == 0


def test_no_rate_spans_a_break_in_the_readings_or_a_total_that_starts_again():
    meter = Meter()
    before = [(5_000 + 10 * second, second) for second in range(7)]
    after_a_pause = [(9_000 + 10 * second, second) for second in range(30, 37)]
    afresh = [(10 * second, second) for second in range(37, 44)]
    rates = set()
    for total, second in before + after_a_pause + afresh:
        meter.read(total, second)
        rates.add(meter.per_second())
    assert rates == {0, 10}
    assert [(each.per_second, each.seconds) for each in meter.history()] == [(10, 2)] * 9


@pytest.mark.parametrize(
    ("worker", "expected"),
    [
        (Heartbeat("tokenizer", "a"), ["running", "running", "slow", "slow", "stuck", "running"]),
        (
            Heartbeat("tokenizer", "a", "Starting.", connecting=True),
            ["connecting"] * 4 + ["stuck", "connecting"],
        ),
    ],
)
def test_a_worker_that_lives_is_stuck_only_after_minutes_on_one_batch(worker, expected):
    watch, queue = StageWatch(STEPS[0]), TopicPartition("new", 0)
    states = []
    for now, position in ((0, 7), (9, 7), (10, 7), (299, 7), (300, 7), (301, 8)):
        watch.update(StageCount(position, 0, 0, Waiting(3, True), {queue: position}, [worker]), now)
        states.append(watch.state(is_fresh=True, heard_all=True))
    assert [each.state for each in states] == expected
    assert "300 s" in states[4].reason


@pytest.mark.parametrize(
    ("lag", "obstacle", "state"),
    [(999, None, "running"), (1000, None, "slow"), (1000, "!", "stuck")],
)
def test_a_scoreboard_that_is_far_behind_is_not_called_running(lag, obstacle, state):
    beat = Heartbeat("scoreboard", "a", obstacle, lag=lag)
    assert scoreboard_condition([beat], heard_all=True).state == state
