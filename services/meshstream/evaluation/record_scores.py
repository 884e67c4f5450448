"""Scores of what an indexer writes besides the headings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from meshstream.evaluation.cases import Case
from meshstream.evaluation.flat import tally, total
from meshstream.evaluation.predictions import PredictedRecord, PredictedTerm, Prediction
from meshstream.evaluation.scores import calibration_error_of, micro_scores
from meshstream.evaluation.uncertainty import interval, resampled_micro_f
from meshstream_shared.mesh.answers import with_uis
from meshstream_shared.mesh.study_types import STUDY_TYPES
from meshstream_shared.mesh.vocabulary import Vocabulary, fold
from meshstream_shared.records import Citation, Enriched

Pairs: TypeAlias = Sequence[tuple[Citation, PredictedRecord]]

_STUDY_TYPE_UIS = {fold(key): ui for name, ui in STUDY_TYPES.items() for key in (name, ui)}


def record_scores(
    gold: Iterable[Citation], results: Iterable[Enriched | PredictedRecord], vocabulary: Vocabulary
) -> dict[str, dict[str, Any]]:
    """Micro scores of `major_topics`, `subheadings`, `study_types` and `supplementary_concepts`.

    Each is over the gold citations whose answer is known; one that has no result is missed.
    A part is left out if there are none, or if no result has that field.
    """
    predicted = {result.id: PredictedRecord.of(result) for result in results}
    pairs = [(each, predicted.get(each.id, PredictedRecord(each.id, []))) for each in gold]
    concept_uis = _uis_by_name(
        concept for _, result in pairs for concept in result.supplementary_concepts or ()
    )
    pairs = [(with_uis(each, vocabulary, concept_uis), result) for each, result in pairs]
    parts = {
        "major_topics": _major_topics(pairs, vocabulary),
        "subheadings": _subheadings(pairs, vocabulary),
        "study_types": _study_types(pairs),
        "supplementary_concepts": _concepts(pairs),
    }
    return {name: _scores(cases) for name, part in parts.items() if (cases := list(part))}


def _major_topics(pairs: Pairs, vocabulary: Vocabulary) -> Iterator[Case]:
    if all(heading.major is None for _, result in pairs for heading in result.headings):
        return
    for citation, result in pairs:
        if citation.major is not None:
            starred = {
                vocabulary.resolve(heading.ui) or heading.ui: heading.major_score
                for heading in result.headings
                if heading.major
            }
            yield Case(frozenset(citation.major), starred)


def _subheadings(pairs: Pairs, vocabulary: Vocabulary) -> Iterator[Case]:
    headings = [heading for _, result in pairs for heading in result.headings]
    if all(heading.qualifiers is None for heading in headings):
        return
    uis = _uis_by_name(qualifier for heading in headings for qualifier in heading.qualifiers or ())
    for citation, result in pairs:
        if citation.qualifiers is not None:
            gold = frozenset(
                f"{heading}/{uis.get(fold(qualifier), qualifier)}"
                for heading, qualifiers in citation.qualifiers.items()
                for qualifier in qualifiers
            )
            predicted = {
                f"{vocabulary.resolve(heading.ui) or heading.ui}/{qualifier.ui}": qualifier.score
                for heading in result.headings
                for qualifier in heading.qualifiers or ()
            }
            yield Case(gold, predicted)


def _study_types(pairs: Pairs) -> Iterator[Case]:
    if all(result.study_types is None for _, result in pairs):
        return
    for citation, result in pairs:
        if citation.publication_types is not None:
            uis = (_STUDY_TYPE_UIS.get(fold(each)) for each in citation.publication_types)
            yield Case(frozenset(filter(None, uis)), _by_ui(result.study_types))


def _concepts(pairs: Pairs) -> Iterator[Case]:
    if all(result.supplementary_concepts is None for _, result in pairs):
        return
    for citation, result in pairs:
        if citation.supplementary is not None:
            yield Case(frozenset(citation.supplementary), _by_ui(result.supplementary_concepts))


def _uis_by_name(predicted: Iterable[PredictedTerm]) -> dict[str, str]:
    """These names are enough: an answer that is never predicted is missed under any spelling."""
    return {fold(term.name): term.ui for term in predicted}


def _by_ui(terms: list[PredictedTerm] | None) -> Prediction:
    return {term.ui: term.score for term in terms or ()}


def _scores(cases: Sequence[Case]) -> dict[str, Any]:
    tallies = [tally(case.gold, case.predicted.keys()) for case in cases]
    return {
        "citations": len(cases),
        **micro_scores(total(tallies)),
        "f_interval": interval(resampled_micro_f(tallies)),
        "calibration_error": calibration_error_of(cases),
    }
