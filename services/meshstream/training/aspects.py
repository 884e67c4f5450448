"""Which aspects of the record a corpus can teach, and their training."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, Self

from meshstream.ranker.aspects import tables
from meshstream.ranker.aspects.answers import Answer, AnswerKey
from meshstream.ranker.aspects.classifier import A
from meshstream.ranker.aspects.concepts import Concepts
from meshstream.ranker.aspects.record import Aspects
from meshstream.ranker.aspects.training import MIN_ANSWERS, RankedSet, train_classifier
from meshstream.ranker.knowledge import Hierarchy
from meshstream.svm_scorer.aspects import LabelSet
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
    def of(cls, citations: Sequence[Citation], key: AnswerKey) -> Self:
        def is_answered(field: str) -> bool:
            return sum(bool(getattr(each, field)) for each in citations) >= MIN_ANSWERS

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
        if (answer := self.key.study_types(citation)) is None:
            return None
        labels = [label for label, (number, _) in enumerate(types) if (0, number) in answer]
        is_too_old = (citation.year or 0) < FIRST_YEARS.get(types[0][1], 0)
        return None if is_too_old and not labels else labels

    def train(
        self,
        corpora: tuple[Sequence[Work], Sequence[Work]],
        sets: tuple[RankedSet, RankedSet],
        hierarchy: Hierarchy,
        concepts: tuple[Concepts, Concepts] | None,
        seed: int,
        threads: int,
    ) -> tuple[Aspects, dict[str, float]]:
        """The aspects, and each one's micro-F on validation. Pairs are as `train_classifier`'s."""
        key = self.key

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
        if concepts:
            labels = [(each.ui, each.name) for each in key.supplements.concepts]
            lessons["supplementary_concepts"] = concepts, labels, key.supplementary_concepts
        with ThreadPoolExecutor(threads) as pool:
            jobs = {
                name: pool.submit(train_classifier, aspects, labels, answer_of, sets, seed)
                for name, (aspects, labels, answer_of) in lessons.items()
            }
            trained = {name: result for name, job in jobs.items() if (result := job.result())}
        return (
            Aspects(
                **{name: each.classifier for name, each in trained.items()},
                concepts=concepts[1] if concepts else None,
            ),
            {f"{name}_micro_f": each.micro_f for name, each in trained.items()},
        )
