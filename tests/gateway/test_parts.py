import json

from meshstream.gateway import listeners
from meshstream.gateway.stage_offsets import StageCount
from meshstream.screening.filters import RecordFilter
from meshstream_shared.records import Deletion
from meshstream_shared.streaming.offsets import Progress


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


def test_transaction_markers_do_not_count_as_records():
    count = StageCount()
    count.update(Progress(committed=1_000, lag=0), passed_upstream=0)
    count.update(Progress(committed=1_020, lag=0), passed_upstream=10)
    assert count.passed.total == 10
    count.update(Progress(committed=1_020, lag=60), passed_upstream=40)
    assert (count.passed.total, count.lag) == (10, 60)
    count.update(Progress(committed=1_080, lag=0), passed_upstream=40)
    assert count.passed.total == 40
