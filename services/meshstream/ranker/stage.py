from collections.abc import Sequence
from copy import copy
from itertools import chain
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from meshstream.ranker.aspects.predictions import AspectPredictions
from meshstream.ranker.aspects.record import Aspects
from meshstream.ranker.aspects.shortlist import Shortlist
from meshstream.ranker.calibrator import DECIMALS, Calibrator
from meshstream.ranker.candidates import Candidates
from meshstream.ranker.evidence import evidence_of, grouped
from meshstream.ranker.features.paper import mti_headings
from meshstream.ranker.headings import HeadingLists
from meshstream.ranker.models import CascadeModel, Layout, PaperModel
from meshstream.ranker.signals import Signals
from meshstream.ranker.unshown import by_citation, unshown_headings
from meshstream_shared.bundle import Bundle, BundleWriter, PartFormat
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.mesh.check_tags import CHECK_TAGS
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Heading, Related
from meshstream_shared.settings import Settings
from meshstream_shared.work import RELATED_CITATIONS, UNSCORED, Neighborhood, Work

PART = "ranker"
FORMATS: dict[type[PaperModel | CascadeModel], PartFormat] = {
    PaperModel: PartFormat("lambdamart", 2),
    CascadeModel: PartFormat("cascade", 3),
}
RELATED_SHOWN = 10
_CHECK_TAGS = frozenset(CHECK_TAGS)


class Ranker:
    def __init__(
        self,
        model: PaperModel | CascadeModel,
        layout: Layout,
        vocabulary: Vocabulary,
        aspects: Aspects | None = None,
        limit: int | None = None,
        blocked: frozenset[int] = frozenset(),
    ) -> None:
        self.model = model
        self.aspects = aspects or Aspects()
        self.layout = layout
        self._vocabulary = vocabulary
        self._uis = np.array([each.ui for each in vocabulary], object)
        self._names = np.array([each.name for each in vocabulary], object)
        self._is_check_tag = np.array([each.ui in _CHECK_TAGS for each in vocabulary])
        self._calibrator = layout.calibrator
        self._allowed = ~np.isin(np.arange(len(vocabulary)), list(blocked))
        self._lists = HeadingLists(vocabulary, blocked, limit)

    def save(self, bundle: BundleWriter) -> None:
        part = bundle.part(PART, FORMATS[type(self.model)])
        part.arrays("model", self.model)
        part.json("layout", self.layout)
        self.aspects.save(bundle)

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part, vocabulary = bundle.part(PART, *FORMATS.values()), bundle.vocabulary
        layout = part.json("layout", Layout)
        classes = {stored.kind: model_class for model_class, stored in FORMATS.items()}
        model = part.arrays("model", classes[part.kind])
        blocked = _blocked_rows(vocabulary, settings)
        ranker = cls(model, layout, vocabulary, Aspects.load(bundle), settings.limit, blocked)
        return ranker if settings.threshold is None else ranker.cutting_at(settings.threshold)

    @property
    def threshold(self) -> float:
        return self._calibrator.threshold

    def cutting_at(self, threshold: float) -> Self:
        """The same ranker, with this threshold in place of whatever cut it was trained with."""
        other = copy(self)
        trained = self.layout.calibrator
        other._calibrator = Calibrator(trained.slope, trained.intercept, threshold=threshold)
        return other

    def process(self, batch: Sequence[Work]) -> list[Work]:
        signals = Signals(batch, self.layout.sources)
        mti = mti_headings(signals, self._vocabulary) if self.layout.reads_mti else None
        concepts = self.aspects.concepts
        mapped = concepts.mapped_headings(batch) if concepts else None
        scored = self.model.score(signals, mti, mapped, self.layout.features)
        candidates = scored.candidates
        probabilities = self._calibrator.probabilities(scored.scores).round(DECIMALS)
        is_readable = np.array(list(map(_is_readable, batch)))
        eligible = self._allowed[candidates.rows] & is_readable[candidates.citations]
        chosen = eligible.copy()
        chosen[eligible] = self._calibrator.chosen(
            candidates.where(eligible), probabilities[eligible], signals.heading_counts
        )
        shown, scores = self._listed(candidates.where(chosen), probabilities[chosen])
        shortlist = Shortlist(batch, candidates, scored.features)
        rest = AspectPredictions(self.aspects, shortlist, probabilities, chosen, shown, is_readable)
        named = (each[shown.rows].tolist() for each in (self._uis, self._names))
        is_check_tag, evidence = (
            self._is_check_tag[shown.rows].tolist(),
            evidence_of(signals, shown),
        )
        columns = (*named, scores, is_check_tag, evidence, *rest.stars(), rest.qualifiers())
        headings = grouped(list(map(Heading, *columns)), shown.citations, len(batch))
        possible = unshown_headings(scored, probabilities, shown, is_readable, self._uis)
        unshown = by_citation([possible, *rest.unshown(self._uis)], len(batch))
        study_types, supplementary = rest.study_types(), rest.concepts()
        return [
            replace(
                work,
                headings=headings[place],
                candidates=unshown[place],
                study_types=study_types[place],
                supplementary_concepts=supplementary[place],
                related=_related(work),
                title_terms="",
                abstract_terms="",
                matches=b"",
                concept_matches=b"",
                svm=UNSCORED,
                aspect_scores=b"",
                neighborhoods={},
            )
            for place, work in enumerate(batch)
        ]

    def _listed(
        self, chosen: Candidates, probabilities: NDArray[Any]
    ) -> tuple[Candidates, list[float]]:
        """The headings to show, each citation's in the order of its list, and their scores."""
        pairs = list(zip(chosen.rows.tolist(), probabilities.tolist(), strict=True))
        size = chosen.batch_size
        lists = [self._lists.of(dict(each)) for each in grouped(pairs, chosen.citations, size)]
        citations = np.repeat(np.arange(size), [len(each) for each in lists])
        rows = np.array([row for row, _ in chain(*lists)], np.int64)
        return Candidates(citations, rows, size), [score for _, score in chain(*lists)]


def _is_readable(work: Work) -> bool:
    """Without words that they know, the models could offer only how common each heading is."""
    return bool(work.title_terms or work.abstract_terms or work.matches) and not work.unreadable


def _related(work: Work) -> list[Related]:
    near = work.neighborhoods.get(RELATED_CITATIONS, Neighborhood())
    shown = zip(near.ids[:RELATED_SHOWN], near.scores, strict=False)
    return [Related(identifier, round(score, DECIMALS)) for identifier, score in shown]


def _blocked_rows(vocabulary: Vocabulary, settings: Settings) -> frozenset[int]:
    def ui_of(heading: str) -> str:
        if ui := vocabulary.resolve(heading):
            return ui
        raise MeshstreamError(f"Cannot block {heading!r}: the model's MeSH has no such heading.")

    uis = {ui_of(heading) for heading in settings.block}
    uis.update(*(vocabulary.subtree(ui_of(heading)) for heading in settings.block_tree))
    return frozenset(vocabulary.rows(uis))
