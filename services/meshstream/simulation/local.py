"""A run with no broker."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from meshstream.pipeline import Pipeline, in_batches
from meshstream_shared.records import Citation, Enriched


@dataclass
class LocalStream:
    enrich: Callable[[Sequence[Citation]], Awaitable[Sequence[Enriched]]]
    on_answers: Callable[[Sequence[Citation]], None] | None = None
    _results: dict[str, Enriched] = field(default_factory=dict)

    @classmethod
    def through(cls, pipeline: Pipeline) -> Self:
        return cls(lambda citations: asyncio.to_thread(pipeline.enrich, citations))

    async def release(self, questions: Sequence[Citation]) -> None:
        for batch in in_batches(questions):
            self._results.update((each.id, each) for each in await self.enrich(batch))

    async def results(self) -> Mapping[str, Enriched]:
        results, self._results = self._results, {}
        return results

    async def answer(self, answers: Sequence[Citation]) -> None:
        if self.on_answers:
            self.on_answers(answers)
