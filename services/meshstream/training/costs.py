"""What training will take, fitted to the two corpora of `benchmarks.scale`."""

import math
import shutil
from pathlib import Path
from typing import NamedTuple, Self

from meshstream_shared.errors import MeshstreamError

_HELD_OUT_AT = 75_000
"""The size of corpus at which the ranker has all the citations that it takes."""
_SERIAL_SHARE = 0.25


class Costs(NamedTuple):
    minutes: int
    memory_gb: int
    disk_gb: float

    @classmethod
    def of(cls, training: int, searchable: int, jobs: int) -> Self:
        ranker, thousands = min(training / _HELD_OUT_AT, 1), training / 1000
        cpu_minutes = 7.2 * ranker + 0.05 * thousands + 0.015 * searchable / 1000
        return cls(
            math.ceil(cpu_minutes * (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / jobs)),
            math.ceil(0.7 + 0.5 * ranker + 0.2 * jobs + (4.5 * training + 2.5 * searchable) / 1e6),
            ranker + (18 * training + 14 * searchable) / 1e6,
        )

    def __str__(self) -> str:
        return (
            f"about {self.minutes:,} min, {self.memory_gb:,} GB of memory and "
            f"{math.ceil(self.disk_gb):,} GB of disk"
        )

    def check_disk(self, folder: Path) -> None:
        free = shutil.disk_usage(folder).free / 1e9
        if free < self.disk_gb:
            raise MeshstreamError(
                f"Training needs about {self.disk_gb:.1f} GB in {folder}, and {free:.1f} GB is "
                "free. Make room, put --out on another disk, or give fewer citations."
            )
