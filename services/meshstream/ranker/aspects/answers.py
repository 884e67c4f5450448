"""The indexers' answers on each aspect, as the numbers that its items go by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from meshstream_shared.mesh.study_types import FIRST_SPLIT, SPLIT_FROM, STUDY_TYPES
from meshstream_shared.mesh.supplements import Supplements
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation

Answer: TypeAlias = list[tuple[int, int]] | None
"""A heading's row, or 0, with an item's number. That is -1 for one that no model could give, such
as a retired subheading. None is for a citation that does not say."""

_BROADER = {
    key.casefold(): broader
    for name, broader in SPLIT_FROM.items()
    for key in (name, STUDY_TYPES.get(name, name))
}


@dataclass(frozen=True)
class AnswerKey:
    """For citations whose headings are UIs of the vocabulary."""

    vocabulary: Vocabulary
    supplements: Supplements

    @cached_property
    def subheading_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(sorted(self.supplements.qualifiers))}

    def major_topics(self, citation: Citation) -> Answer:
        if citation.major is None:
            return None
        return [(row, 0) for row in self.vocabulary.rows(citation.major)]

    def subheadings(self, citation: Citation) -> Answer:
        if citation.qualifiers is None:
            return None
        return [
            (row, self.subheading_numbers.get(name.lower(), -1))
            for heading, names in citation.qualifiers.items()
            for row in self.vocabulary.rows([heading])
            for name in dict.fromkeys(names)
        ]

    def study_types(self, citation: Citation) -> Answer:
        """As its indexer gave them, whenever the record was exported."""
        if citation.year and citation.year < FIRST_SPLIT:
            return self.broad_study_types(citation)
        return _numbered(citation.publication_types, self._type_numbers)

    def broad_study_types(self, citation: Citation) -> Answer:
        """With those that its own were split from: a systematic review is a review."""
        if (given := citation.publication_types) is None:
            return None
        broader = (_BROADER.get(each.casefold(), each) for each in given)
        return _numbered([*given, *broader], self._type_numbers)

    def supplementary_concepts(self, citation: Citation) -> Answer:
        return _numbered(citation.supplementary, self._concept_numbers)

    @cached_property
    def _type_numbers(self) -> dict[str, int]:
        return {
            key.casefold(): number
            for number, name_and_ui in enumerate(STUDY_TYPES.items())
            for key in name_and_ui
        }

    @cached_property
    def _concept_numbers(self) -> dict[str, int]:
        return {
            key.casefold(): number
            for number, concept in enumerate(self.supplements.concepts)
            for key in (concept.name, concept.ui)
        }


def _numbered(given: Sequence[str] | None, numbers: dict[str, int]) -> Answer:
    if given is None:
        return None
    return [
        (0, number)
        for number in sorted({numbers.get(each.casefold(), -1) for each in given} - {-1})
    ]
