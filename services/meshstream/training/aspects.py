"""Which aspects of the record a corpus can teach, and their training."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, Self

from meshstream.ranker.aspects import tables
from meshstream.ranker.aspects.answers import Answer, AnswerKey
from meshstream.ranker.aspects.classifier import A
from meshstream.ranker.aspects.record import Aspects
from meshstream.ranker.aspects.training import MIN_ANSWERS, AspectTrainer, RankedBatch
from meshstream.ranker.training import HeldOutSet
from meshstream.svm_scorer.aspects import LabelSet
from meshstream.training.spool import Citations
from meshstream_shared.mesh.study_types import FIRST_YEARS, STUDY_TYPES
from meshstream_shared.records import Citation
from meshstream_shared.runtime.progress import say
from meshstream_shared.work import Work


@dataclass(frozen=True)
class Syllabus:
    key: AnswerKey
    subheadings: bool
    study_types: bool
    supplementary_concepts: bool

    @classmethod
    def of(cls, citations: Citations, key: AnswerKey) -> Self:
        def is_answered(field: str) -> bool:
            return citations.answering(field) >= MIN_ANSWERS

        def has_table(field: str, table: object, name: str) -> bool:
            if is_answered(field) and not table:
                say(f"To learn `{field}` too, add MeSH's {name} as a --vocabulary.")
            return is_answered(field) and bool(table)

        supplements = key.supplements
        allowable = supplements.qualifiers and supplements.allowable_qualifiers
        return cls(
            key,
            has_table("qualifiers", allowable, "allowable qualifiers"),
            is_answered("publication_types"),
            has_table("supplementary", supplements.concepts, "supplementary concepts"),
        )

    def label_sets(self) -> list[LabelSet]:
        """For the SVMs: the subheadings, and then the study types."""
        sets = []
        if self.subheadings:
            sets.append(LabelSet(len(self.key.subheading_numbers), self._subheadings_of))
        if self.study_types:
            runs = [
                list(run)
                for _, run in groupby(enumerate(STUDY_TYPES), lambda t: FIRST_YEARS.get(t[1], 0))
            ]
            sets += [LabelSet(len(run), partial(self._types_of, run)) for run in runs]
        return sets

    def _subheadings_of(self, citation: Citation) -> list[int] | None:
        answer = self.key.subheadings(citation)
        return None if answer is None else sorted({number for _, number in answer} - {-1})

    def _types_of(self, types: list[tuple[int, str]], citation: Citation) -> list[int] | None:
        # Words tell what kind of paper it is. The forest knows its year, and so what to call it.
        if (answer := self.key.broad_study_types(citation)) is None:
            return None
        labels = [label for label, (number, _) in enumerate(types) if (0, number) in answer]
        is_too_old = (citation.year or 0) < FIRST_YEARS.get(types[0][1], 0)
        return None if is_too_old and not labels else labels

    def train(
        self,
        corpora: tuple[Iterable[Work], Iterable[Work]],
        sets: tuple[HeldOutSet, HeldOutSet],
        ranked: Callable[[HeldOutSet], Iterator[RankedBatch]],
        seed: int,
        threads: int,
    ) -> tuple[Aspects, dict[str, float]]:
        """The aspects, and each one's micro-F on validation.

        Each pair has what is for the held-out citations, and then what is for the validation ones.
        """
        key, (held_out, validation) = self.key, sets
        hierarchy = validation.knowledge.hierarchy

        def both(build: Callable[..., A]) -> tuple[A, A]:
            return build(corpora[0], key, hierarchy), build(corpora[1], key, hierarchy)

        lessons: dict[str, tuple[Any, list[tuple[str, str]], Callable[[Citation], Answer]]] = {}
        if self.subheadings:
            labels = [(key.supplements.qualifiers[name], name) for name in key.subheading_numbers]
            lessons["subheadings"] = both(tables.subheadings), labels, key.subheadings
        lessons["major_topics"] = both(tables.major_topics), [], key.major_topics
        if self.study_types:
            types = tables.study_types(key, len(key.subheading_numbers) * self.subheadings)
            labels = [(ui, name) for name, ui in STUDY_TYPES.items()]
            lessons["study_types"] = (types, types), labels, key.study_types
        if held_out.concepts:
            concepts = held_out.concepts, validation.concepts
            labels = [(each.ui, each.name) for each in key.supplements.concepts]
            lessons["supplementary_concepts"] = concepts, labels, key.supplementary_concepts
        trainers = {
            name: AspectTrainer(*lesson, (work.citation for work in validation.scored))
            for name, lesson in lessons.items()
        }
        for batch in ranked(held_out):
            for trainer in trainers.values():
                trainer.study(batch)
        for batch in ranked(validation):
            for trainer in trainers.values():
                trainer.check(batch)
        with ThreadPoolExecutor(threads) as pool:
            results = pool.map(lambda trainer: trainer.trained(seed), trainers.values())
            trained = {name: each for name, each in zip(trainers, results, strict=True) if each}
        return (
            Aspects(
                **{name: each.classifier for name, each in trained.items()},
                concepts=validation.concepts,
            ),
            {f"{name}_micro_f": each.micro_f for name, each in trained.items()},
        )
