"""What the indexing experiment finds. As JSON, this is what `experiment --json` prints."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias

from msgspec import Struct
from numpy.typing import NDArray

from meshstream.evaluation.flat import Tally
from meshstream.evaluation.uncertainty import Interval, interval, resampled_micro_f
from meshstream.experiments.indexing_trials import Trial
from meshstream.experiments.published import Figures, Table

Verdict: TypeAlias = Literal["reversed", "not found", "smaller", "larger", "undecided", "agrees"]


class Score(Struct, frozen=True):
    citations: int
    precision: float
    recall: float
    f: float
    interval: Interval

    @classmethod
    def of(cls, tallies: NDArray[Any]) -> Self:
        overall = _overall(tallies)
        bounds = interval(resampled_micro_f(tallies))
        return cls(len(tallies), overall.precision, overall.recall, overall.f, bounds)


class Row(Struct, frozen=True):
    ours: Score
    candidate_recall: float
    published: dict[str, float]

    @classmethod
    def of(cls, trial: Trial, figures: Figures) -> Self:
        return cls(Score.of(trial.tallies), trial.candidate_recall, figures._asdict())


class Gap(Struct, frozen=True):
    """Micro-F of one row less another's, with a paired interval."""

    table: str
    first: str
    second: str
    ours: float
    interval: Interval
    published: float
    verdict: Verdict

    @classmethod
    def of(cls, table: Table, first: str, second: str, trials: Mapping[str, Trial]) -> Self:
        ahead, behind = trials[first].tallies, trials[second].tallies
        ours = _overall(ahead).f - _overall(behind).f
        bounds = interval(resampled_micro_f(ahead) - resampled_micro_f(behind))
        theirs = round(table.rows[first].f - table.rows[second].f, 4)
        return cls(table.number, first, second, ours, bounds, theirs, verdict(bounds, theirs))


class Experiment(Struct, frozen=True):
    citations: dict[str, int]
    real_mti: bool
    tables: dict[str, dict[str, Row]]
    weeks: dict[str, Score]
    gaps: list[Gap]


def verdict(ours: Interval, published: float) -> Verdict:
    """How our gap stands to the paper's."""
    low, high = sorted(bound if published > 0 else -bound for bound in ours)
    if high < 0:
        return "reversed"
    if low <= 0:
        return "not found" if high < abs(published) else "undecided"
    if high < abs(published):
        return "smaller"
    return "larger" if low > abs(published) else "agrees"


def _overall(tallies: NDArray[Any]) -> Tally:
    return Tally(*tallies.sum(axis=0).tolist())
