"""What the gateway answers with, besides records."""

from typing import Any

from msgspec import Struct

from meshstream.scoreboard.summary import Summary


class Fault(Struct, frozen=True):
    detail: str


class ModelFacts(Struct, frozen=True):
    id: str
    starter: bool
    recipe: str
    mesh_edition: str
    threshold: float
    credit: str


class Converted(Struct, frozen=True):
    """A file's input records, with what could not be read and what was assumed."""

    records: list[dict[str, Any]]
    faults: list[str]
    notices: list[str]


class StageState(Struct, frozen=True, kw_only=True):
    """`workers` is known with a broker, and `time_share` without one."""

    name: str
    per_second: float
    lag: int
    errors: int
    workers: int | None = None
    time_share: float | None = None


class Sample(Struct, frozen=True):
    time: float
    per_second: float


class Latest(Struct, frozen=True):
    id: str
    title: str
    headings: list[str]
    malignancies: list[str]


class Letter(Struct, frozen=True):
    time: float
    stage: str
    id: str | None
    cause: str


class Snapshot(Struct, frozen=True, kw_only=True):
    """The stream at this moment. `scores` is null until a scoreboard has published some."""

    broker: bool
    trouble: str | None
    enriched: int
    stages: list[StageState]
    bottleneck: str | None
    throughput: list[Sample]
    scores: Summary | None
    latest: list[Latest]
    dead_letters: list[Letter]
