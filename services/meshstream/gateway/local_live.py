"""With no broker, the stream is whatever this process annotates."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence

from meshstream.gateway.annotator import Annotated, Annotator
from meshstream.gateway.live import Live
from meshstream.gateway.meter import TICK_SECONDS
from meshstream.gateway.views import Condition, Snapshot, StageState
from meshstream.scoreboard.board import Board
from meshstream.scoreboard.events import Answered, Predicted
from meshstream.steps import STEPS
from meshstream_shared.records import Deletion, Enriched, InputRecord


class LocalLive(Live):
    def __init__(self, annotator: Annotator, capacity: int) -> None:
        super().__init__()
        self.annotator = annotator
        self._vocabulary = annotator.pipeline.bundle.vocabulary
        self._board = Board({}, capacity, self._vocabulary)
        self._seconds: Counter[str] = Counter()
        self._citations = 0

    def add(self, annotated: Annotated, at_own_threshold: bool = True) -> None:
        """A record that came with the indexers' headings brings its own answer.

        The scores are the model's, so a list that a caller cut elsewhere is left out of them.
        """
        self._seconds.update(annotated.seconds)
        self._saw(annotated.records)
        self._citations += sum(isinstance(each, Enriched) for each in annotated.records)
        scored = [
            each for each in annotated.records if at_own_threshold or isinstance(each, Deletion)
        ]
        for record in scored:
            self._board.apply(Predicted.of(record, _now_ms()))
        self.answer([each for each in scored if isinstance(each, Deletion) or each.mesh])

    def answer(self, records: Sequence[InputRecord]) -> None:
        for record in records:
            self._board.apply(Answered.of(record, _now_ms(), self._vocabulary))

    async def run(self) -> None:
        self.following.set()
        while True:
            self._enriched.read(self._citations, time.monotonic())
            await asyncio.sleep(TICK_SECONDS)

    def snapshot(self) -> Snapshot:
        spent = self._seconds.total()
        stages = [
            StageState(
                name=step.name,
                title=step.title,
                purpose=step.purpose,
                state="running",
                per_second=self._enriched.per_second(),
                taken=self._citations,
                lag=self.annotator.waiting if step is STEPS[0] else 0,
                errors=0,
                time_share=self._seconds[step.name] / spent if spent else 0.0,
            )
            for step in STEPS
        ]
        return Snapshot(
            broker=False,
            trouble=None,
            time=time.time(),
            age_seconds=0,
            enriched=self._citations,
            per_second=self._enriched.per_second(),
            stages=stages,
            bottleneck=self._seconds.most_common(1)[0][0] if spent else None,
            throughput=self._enriched.history(),
            scores=self._board.summary(),
            scoreboard=Condition("running"),
            latest=self._newest(),
            dead_letters=[],
        )


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
