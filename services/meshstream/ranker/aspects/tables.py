"""Gathers each aspect's tables from the citations that have an answer on it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.aspects.answers import Answer, AnswerKey
from meshstream.ranker.aspects.concepts import Concepts, Readings
from meshstream.ranker.aspects.major_topics import MajorTopics
from meshstream.ranker.aspects.study_types import TELLING_HEADINGS, StudyTypes
from meshstream.ranker.aspects.subheadings import TREE_LETTERS, Subheadings
from meshstream.ranker.knowledge import Hierarchy
from meshstream.ranker.rates import branch_rates, rates
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.mesh.study_types import STUDY_TYPES
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation
from meshstream_shared.work import Work

_RAREST_SUBHEADING = 0.001
"""An allowable pair that is rarer than this among the heading's uses is never proposed."""


def major_topics(corpus: Sequence[Work], key: AnswerKey, hierarchy: Hierarchy) -> MajorTopics:
    tally = _tally(corpus, key.vocabulary, key.major_topics, 1)
    return MajorTopics(rates(tally, branch_rates(tally, hierarchy))[0].astype(np.float32))


def subheadings(corpus: Sequence[Work], key: AnswerKey, hierarchy: Hierarchy) -> Subheadings:
    numbers, allowable = key.subheading_numbers, key.supplements.allowable_qualifiers
    tally = _tally(corpus, key.vocabulary, key.subheadings, len(numbers))
    estimates = rates(tally, branch_rates(tally, hierarchy)).T.astype(np.float32)
    allowed = Sparse.of_lists(
        [
            sorted(
                numbers[name]
                for name in allowable.get(each.ui, ())
                if name in numbers and estimates[row, numbers[name]] >= _RAREST_SUBHEADING
            )
            for row, each in enumerate(key.vocabulary)
        ]
    )
    answers = [each for work in corpus if (each := key.subheadings(work.citation)) is not None]
    used = [number for each in answers for number in {n for _, n in each} if number >= 0]
    letters = [
        sum({1 << TREE_LETTERS.index(n[0]) for n in each.tree_numbers if n[0] in TREE_LETTERS})
        for each in key.vocabulary
    ]
    return Subheadings(
        Sparse(
            allowed.starts,
            allowed.columns.astype("u1"),
            estimates[allowed.owners(), allowed.columns],
        ),
        ((np.bincount(used, minlength=len(numbers)) + 1) / (len(answers) + 2)).astype(np.float32),
        tally[0].astype(np.float32),
        np.array(letters, np.uint8),
    )


def study_types(key: AnswerKey, first_column: int) -> StudyTypes:
    rows = [(key.vocabulary.rows([name]) or [-1])[0] for name in TELLING_HEADINGS]
    return StudyTypes(first_column + np.arange(len(STUDY_TYPES)), np.array(rows, np.int64))


def concept_tables(key: AnswerKey, meanings: Sparse) -> Concepts:
    """What MeSH alone says, with no counts yet."""
    concepts, vocabulary = key.supplements.concepts, key.vocabulary
    row_of = vocabulary.row_of
    mapped = Sparse.of_lists([[row_of[ui] for ui in c.mapped_to if ui in row_of] for c in concepts])
    suffixes = [each.name.rpartition(", ")[2] if ", " in each.name else "" for each in concepts]
    organisms = {suffix: _organism(suffix, vocabulary) for suffix in set(suffixes)}
    none = np.empty(0, np.uint16)
    return Concepts(
        meanings,
        *(none, none, none),
        Sparse(mapped.starts, mapped.columns.astype(np.uint16), mapped.values.astype(np.uint8)),
        np.array([organisms[suffix] for suffix in suffixes], np.int32),
        np.array([int(each.ui[1:]) if each.ui[1:].isdecimal() else 0 for each in concepts], "i4"),
    )


def with_counts(concepts: Concepts, corpus: Sequence[Work], key: AnswerKey) -> Concepts:
    answers = [(work, key.supplementary_concepts(work.citation)) for work in corpus]
    known = [(work, answer) for work, answer in answers if answer is not None]
    gold = Sparse.of_lists([[number for _, number in answer] for _, answer in known])
    readings = Readings.of([work for work, _ in known], concepts.meanings)
    is_right = np.isin(
        readings.citations << 32 | readings.concepts, gold.owners() << 32 | gold.columns
    )

    def citations_with(citations: NDArray[Any], numbers: NDArray[Any], size: int) -> NDArray[Any]:
        distinct = np.unique(citations << 32 | numbers) & 0xFFFFFFFF
        return np.bincount(distinct, minlength=size).clip(max=0xFFFF).astype(np.uint16)

    meanings = concepts.meanings
    return concepts._replace(
        matched=citations_with(readings.citations, readings.matches["phrase"], meanings.height),
        right=citations_with(
            readings.citations[is_right], readings.entries[is_right], len(meanings.columns)
        ),
        uses=citations_with(gold.owners(), gold.columns, len(concepts.serials)),
    )


def _tally(
    corpus: Sequence[Work],
    vocabulary: Vocabulary,
    answer_of: Callable[[Citation], Answer],
    items: int,
) -> NDArray[np.float64]:
    """By heading: its uses, and then its uses with each item."""
    tally = np.zeros((1 + items, len(vocabulary)))
    for work in corpus:
        if (answer := answer_of(work.citation)) is not None:
            rows = vocabulary.rows(work.citation.mesh or ())
            tally[0, rows] += 1
            for row, number in answer:
                tally[1 + number, row] += number >= 0 and row in rows
    return tally


def _organism(name: str, vocabulary: Vocabulary) -> int:
    ui = vocabulary.resolve(name) if name else None
    is_organism = ui and any(number[0] == "B" for number in vocabulary[ui].tree_numbers)
    return vocabulary.row_of[ui] if ui and is_organism else -1
