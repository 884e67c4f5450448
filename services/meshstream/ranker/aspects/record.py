"""The aspects that a bundle has, and what they add to each result."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from meshstream.ranker.aspects.classifier import Classifier, load_classifier
from meshstream.ranker.aspects.concepts import Concepts, Readings
from meshstream.ranker.aspects.major_topics import MajorTopics
from meshstream.ranker.aspects.shortlist import Shortlist
from meshstream.ranker.aspects.study_types import StudyTypes
from meshstream.ranker.aspects.subheadings import Subheadings
from meshstream.ranker.calibrator import DECIMALS
from meshstream.ranker.headings import outermost_spans
from meshstream_shared.bundle import Bundle, BundleWriter, PartFormat
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Heading, Mentions, SupplementaryConcept, Term
from meshstream_shared.work import Work

MAX_CONCEPTS = 50
_CONCEPTS_FORMAT = PartFormat("supplementary-concepts", 1)


@dataclass(frozen=True)
class Aspects:
    """One that is None was not in the corpus, and its fields are left out of the results."""

    major_topics: Classifier[MajorTopics] | None = None
    subheadings: Classifier[Subheadings] | None = None
    study_types: Classifier[StudyTypes] | None = None
    supplementary_concepts: Classifier[Concepts] | None = None
    concepts: Concepts | None = None
    """The concepts' tables. The ranker reads them too, so they may be here with no classifier."""

    def save(self, bundle: BundleWriter) -> None:
        for name, classifier in (
            ("major-topics", self.major_topics),
            ("subheadings", self.subheadings),
            ("study-types", self.study_types),
        ):
            if classifier:
                classifier.save(bundle, name).arrays("tables", classifier.aspect)
        if self.concepts:
            bundle.part("concepts", _CONCEPTS_FORMAT).arrays("tables", self.concepts)
        if self.supplementary_concepts:
            self.supplementary_concepts.save(bundle, "supplementary-concepts")

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        stored = bundle.optional_part("concepts", _CONCEPTS_FORMAT)
        concepts = stored.arrays("tables", Concepts) if stored else None
        return cls(
            load_classifier(bundle, "major-topics", lambda p: p.arrays("tables", MajorTopics)),
            load_classifier(bundle, "subheadings", lambda p: p.arrays("tables", Subheadings)),
            load_classifier(bundle, "study-types", lambda p: p.arrays("tables", StudyTypes)),
            load_classifier(bundle, "supplementary-concepts", lambda _: concepts)
            if concepts
            else None,
            concepts,
        )


class AspectPredictions:
    """For one batch. `probabilities` and `chosen` are those of the shortlist's headings."""

    def __init__(
        self,
        aspects: Aspects,
        shortlist: Shortlist,
        probabilities: NDArray[Any],
        chosen: NDArray[np.bool_],
        vocabulary: Vocabulary,
    ) -> None:
        self._aspects = aspects
        self._shortlist = shortlist
        self._probabilities = probabilities
        self._places = np.flatnonzero(chosen)
        self._row_of = vocabulary.row_of
        self._stars = self._predict(aspects.major_topics, keep_all=True)
        self._subheadings = self._predict(aspects.subheadings)
        self._study_types = self._predict(aspects.study_types)
        self._concepts = self._predict(aspects.supplementary_concepts)

    def completed(self, place: int, headings: list[Heading], is_readable: bool) -> dict[str, Any]:
        """The fields of the result for the citation at this place in the batch."""
        aspects = self._aspects
        if aspects.major_topics or aspects.subheadings:
            headings = [self._qualified(place, each) for each in headings]
        result: dict[str, Any] = {"headings": headings}
        if aspects.study_types:
            found = self._study_types.get((place, None), ()) if is_readable else ()
            result["study_types"] = [Term(*aspects.study_types.labels.of(n), p) for n, p in found]
        if classifier := aspects.supplementary_concepts:
            concepts = self._with_evidence(place, classifier) if is_readable else ()
            result["supplementary_concepts"] = list(concepts)
        return result

    def _qualified(self, place: int, heading: Heading) -> Heading:
        key, changes = (place, self._row_of[heading.ui]), dict[str, Any]()
        if stars := self._aspects.major_topics:
            # A check tag that is there only by implication was no candidate for a star.
            ((_, score),) = self._stars.get(key, [(0, 0.0)])
            changes = {"major": score >= stars.layout.calibrator.threshold, "major_score": score}
        if subheadings := self._aspects.subheadings:
            found = self._subheadings.get(key, ())
            changes["qualifiers"] = [Term(*subheadings.labels.of(n), p) for n, p in found]
        return replace(heading, **changes)

    def _with_evidence(
        self, place: int, classifier: Classifier[Concepts]
    ) -> Iterator[SupplementaryConcept]:
        if found := self._concepts.get((place, None), [])[:MAX_CONCEPTS]:
            work: Work = self._shortlist.batch[place]
            readings = Readings.of([work], classifier.aspect.meanings)
            for number, score in found:
                matches = readings.matches[readings.concepts == number]
                spans = outermost_spans(matches[["field", "start", "end"]].tolist())
                yield SupplementaryConcept(*classifier.labels.of(number), score, Mentions(spans))

    def _predict(
        self, classifier: Classifier[Any] | None, keep_all: bool = False
    ) -> dict[tuple[int, int | None], list[tuple[int, float]]]:
        """By citation and any heading's row: the items that pass the threshold, best first."""
        if classifier is None:
            return {}
        items = classifier.aspect.items(self._shortlist, self._places)
        scores = classifier.probabilities(items, self._probabilities).round(DECIMALS)
        kept = np.flatnonzero(scores >= (0 if keep_all else classifier.layout.calibrator.threshold))
        kept = kept[np.argsort(-scores[kept], kind="stable")]
        rows = [None] * len(kept)
        if items.places is not None:
            rows = self._shortlist.candidates.rows[items.places[kept]].tolist()
        found = defaultdict(list)
        columns = (items.citations[kept], items.numbers[kept], scores[kept])
        for row, citation, number, score in zip(rows, *(c.tolist() for c in columns), strict=True):
            found[citation, row].append((number, score))
        return found
