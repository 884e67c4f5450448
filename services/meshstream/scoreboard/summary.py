"""The scoreboard's figures, as it publishes them."""

from msgspec import Struct


class Score(Struct, frozen=True):
    """The three measures are null until a citation has both its prediction and its answer.

    `failed` counts those of the scored that are dead letters, and so wholly missed.
    """

    predicted: int
    scored: int
    micro_precision: float | None
    micro_recall: float | None
    micro_f: float | None
    failed: int = 0


class WeekScore(Score, frozen=True, kw_only=True):
    week: str


class Frequent(Struct, frozen=True):
    name: str
    citations: int


class Standing(Struct, frozen=True):
    """One simulation's figures, or real traffic's when `run` is null."""

    run: str | None
    overall: Score
    weeks: list[WeekScore]
    headings: list[Frequent]
    malignancies: list[Frequent]
    earlier_weeks: int = 0
    """How many more weeks count in `overall` than are listed."""


class Summary(Struct, frozen=True):
    """Real traffic and the latest simulations, the most recently active first."""

    standings: list[Standing] = []
