from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from typing import Self

import numpy as np
from msgspec.structs import replace

from meshstream.ranker.calibrator import Calibrator
from meshstream.ranker.features.paper import mti_headings
from meshstream.ranker.headings import HeadingLists
from meshstream.ranker.models import CascadeModel, Layout, PaperModel
from meshstream.ranker.signals import Signals
from meshstream_shared.bundle import Bundle, BundleWriter, PartFormat
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Related
from meshstream_shared.settings import Settings
from meshstream_shared.work import RELATED_CITATIONS, Neighborhood, SvmScores, Work

PART = "ranker"
FORMATS: dict[type[PaperModel | CascadeModel], PartFormat] = {
    PaperModel: PartFormat("lambdamart", 2),
    CascadeModel: PartFormat("cascade", 2),
}
RELATED_SHOWN = 10
_DECIMALS = 4


class Ranker:
    def __init__(
        self,
        model: PaperModel | CascadeModel,
        layout: Layout,
        vocabulary: Vocabulary,
        limit: int | None = None,
        blocked: frozenset[int] = frozenset(),
    ) -> None:
        self._model = model
        self.layout = layout
        self._vocabulary = vocabulary
        self._calibrator = layout.calibrator
        self._allowed = ~np.isin(np.arange(len(vocabulary)), list(blocked))
        self._lists = HeadingLists(vocabulary, layout.sources, blocked, limit)

    def save(self, bundle: BundleWriter) -> None:
        part = bundle.part(PART, FORMATS[type(self._model)])
        part.arrays("model", self._model)
        part.json("layout", self.layout)

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part, vocabulary = bundle.part(PART, *FORMATS.values()), bundle.vocabulary
        layout = part.json("layout", Layout)
        classes = {stored.kind: model_class for model_class, stored in FORMATS.items()}
        model = part.arrays("model", classes[part.kind])
        ranker = cls(model, layout, vocabulary, settings.limit, _blocked_rows(vocabulary, settings))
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
        candidates, scores = self._model.score(signals, mti, self.layout.features)
        # Without words, all that the models could offer is how common each heading is.
        has_text = np.array([bool(w.title_terms or w.abstract_terms or w.matches) for w in batch])
        eligible = self._allowed[candidates.rows] & has_text[candidates.citations].astype(bool)
        candidates = candidates.where(eligible)
        probabilities = self._calibrator.probabilities(scores[eligible]).round(_DECIMALS)
        chosen = self._calibrator.chosen(candidates, probabilities, signals.heading_counts)
        candidates = candidates.where(chosen)
        pairs = list(zip(candidates.rows.tolist(), probabilities[chosen].tolist(), strict=True))
        return [
            replace(
                work,
                headings=self._lists.of(work, dict(pairs[start:end])),
                related=_related(work),
                title_terms="",
                abstract_terms="",
                matches=b"",
                svm=SvmScores(),
                neighborhoods={},
            )
            for work, (start, end) in zip(batch, pairwise(candidates.starts.tolist()), strict=True)
        ]


def _related(work: Work) -> list[Related]:
    near = work.neighborhoods.get(RELATED_CITATIONS, Neighborhood())
    shown = zip(near.ids[:RELATED_SHOWN], near.scores, strict=False)
    return [Related(identifier, round(score, _DECIMALS)) for identifier, score in shown]


def _blocked_rows(vocabulary: Vocabulary, settings: Settings) -> frozenset[int]:
    def ui_of(heading: str) -> str:
        if ui := vocabulary.resolve(heading):
            return ui
        raise MeshstreamError(f"Cannot block {heading!r}: the model's MeSH has no such heading.")

    uis = {ui_of(heading) for heading in settings.block}
    uis.update(*(vocabulary.subtree(ui_of(heading)) for heading in settings.block_tree))
    return frozenset(vocabulary.rows(uis))
