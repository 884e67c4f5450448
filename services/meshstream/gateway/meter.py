"""A count, and how fast it has been rising."""

import time
from collections import deque
from typing import NamedTuple

from meshstream.gateway.views import Sample

TICK_SECONDS = 1
STALE_SECONDS = 3
"""A reading that is older says nothing of the present."""
_RATE_SECONDS = 5
_SAMPLE_SECONDS = 1.9  # Two ticks, give or take.
_HISTORY_SECONDS = 300


class _Reading(NamedTuple):
    time: float
    total: int


class Meter:
    """No rate spans a break in the readings, so what arrived in one never shows as a burst."""

    def __init__(self) -> None:
        self.total = 0
        self._recent: deque[_Reading] = deque()
        self._sampled = _Reading(0, 0)
        self._samples: deque[tuple[_Reading, _Reading]] = deque()

    def read(self, total: int, now: float) -> None:
        """`now` is by the monotonic clock."""
        reading = _Reading(now, total)
        if not self._recent or now - self._recent[-1].time > STALE_SECONDS or total < self.total:
            self._recent.clear()
            self._sampled = reading
        self.total = total
        self._recent.append(reading)
        while now - self._recent[0].time > _RATE_SECONDS:
            self._recent.popleft()
        if now - self._sampled.time >= _SAMPLE_SECONDS:
            self._samples.append((self._sampled, reading))
            self._sampled = reading
        while self._samples and now - self._samples[0][0].time > _HISTORY_SECONDS:
            self._samples.popleft()

    def per_second(self) -> float:
        return _rate(self._recent[0], self._recent[-1]) if self._recent else 0.0

    def history(self) -> list[Sample]:
        epoch = time.time() - time.monotonic()
        return [
            Sample(round(epoch + end.time, 2), _rate(start, end), round(end.time - start.time, 2))
            for start, end in self._samples
        ]


def _rate(earlier: _Reading, later: _Reading) -> float:
    seconds = later.time - earlier.time
    return round((later.total - earlier.total) / seconds, 1) if seconds else 0.0
