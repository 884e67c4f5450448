"""A count, and how fast it has been rising."""

import time
from collections import deque
from itertools import pairwise

from meshstream.gateway.views import Sample

TICK_SECONDS = 2
_TICKS_KEPT = 150
_TICKS_IN_A_RATE = 3


class Meter:
    def __init__(self) -> None:
        self.total = 0
        self._readings: deque[tuple[float, int]] = deque(maxlen=_TICKS_KEPT + 1)

    def read(self) -> None:
        self._readings.append((time.monotonic(), self.total))

    def per_second(self) -> float:
        recent = list(self._readings)[-_TICKS_IN_A_RATE:]
        return _rate(recent[0], recent[-1]) if recent else 0.0

    def history(self) -> list[Sample]:
        epoch = time.time() - time.monotonic()
        return [Sample(round(epoch + b[0], 1), _rate(a, b)) for a, b in pairwise(self._readings)]


def _rate(earlier: tuple[float, int], later: tuple[float, int]) -> float:
    seconds = later[0] - earlier[0]
    return round((later[1] - earlier[1]) / seconds, 1) if seconds else 0.0
