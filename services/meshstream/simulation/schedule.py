"""The calendar of a run: each week's citations go out, and its answers follow a week later."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from math import ceil
from typing import NamedTuple, Protocol

from meshstream.evaluation.flat import Tally, tally, total
from meshstream.simulation.weeks import Week, under_own_name
from meshstream_shared.records import Citation, Enriched
from meshstream_shared.runtime.batching import batched

_STEP_SECONDS = 0.5
# The rest of a week is quiet, so that the weeks can be told apart on a chart.
_RELEASING_SHARE = 0.75


class Stream(Protocol):
    """The six stages, wherever they run."""

    async def release(self, questions: Sequence[Citation]) -> None: ...

    async def results(self) -> Mapping[str, Enriched]:
        """By id, for what was released since the last call. A dead letter has none."""
        ...

    async def answer(self, answers: Sequence[Citation]) -> None: ...


class Outcome(NamedTuple):
    week: Week
    enriched: list[Enriched]
    """Under the citations' own ids."""
    tally: Tally
    seconds: float
    """From the first release to the last result."""

    @property
    def failed(self) -> int:
        return len(self.week.gold) - len(self.enriched)


async def run_weeks(
    weeks: Iterable[Week], stream: Stream, week_seconds: float, on_week: Callable[[Outcome], None]
) -> list[Outcome]:
    """No answer is published before every prediction of its week is in."""
    outcomes = []
    due: list[Citation] = []
    for week in weeks:
        outcome, _ = await asyncio.gather(
            _predict(week, stream, week_seconds * _RELEASING_SHARE),
            _spread(due, stream.answer, week_seconds),
        )
        on_week(outcome)
        outcomes.append(outcome)
        await asyncio.sleep(0 if due else week_seconds - outcome.seconds)
        due = week.answers()
    await _spread(due, stream.answer, week_seconds)
    return outcomes


async def _predict(week: Week, stream: Stream, seconds: float) -> Outcome:
    started = time.monotonic()
    questions = week.questions()
    await _spread(questions, stream.release, seconds)
    results = await stream.results()
    enriched, tallies = [], []
    for gold, question in zip(week.gold, questions, strict=True):
        if result := results.get(question.id):
            enriched.append(under_own_name(result, gold))
        predicted = {heading.ui for heading in result.headings} if result else set()
        tallies.append(tally(set(gold.mesh or ()), predicted))
    return Outcome(week, enriched, total(tallies), time.monotonic() - started)


async def _spread(
    citations: Sequence[Citation],
    send: Callable[[Sequence[Citation]], Awaitable[None]],
    seconds: float,
) -> None:
    started, sent = time.monotonic(), 0
    steps = max(1, round(seconds / _STEP_SECONDS))
    for some in batched(citations, ceil(len(citations) / steps)):
        await send(some)
        sent += len(some)
        await asyncio.sleep(started + seconds * sent / len(citations) - time.monotonic())
