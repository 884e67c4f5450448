from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec.structs import replace

from meshstream.svm_scorer.vectorizer import Vectorizer
from meshstream.svm_scorer.weights import Weights, best_scores
from meshstream_shared.arrays.sparse import Sparse, starts_of
from meshstream_shared.bundle import Bundle, BundleWriter, PartFormat
from meshstream_shared.settings import Settings
from meshstream_shared.work import MATCH, SCORED, SvmScores, Work, pack, unpack

PART = "svm-scorer"
FORMAT = PartFormat("linear-svms", 1)


class SvmScorer:
    def __init__(self, vectorizer: Vectorizer, weights: Weights, emitted: int) -> None:
        self.vectorizer = vectorizer
        self.weights = weights
        self._emitted = emitted

    def save(self, bundle: BundleWriter) -> None:
        part = bundle.part(PART, FORMAT)
        part.arrays("vectorizer", self.vectorizer)
        part.arrays("weights", self.weights)
        part.json("emitted", self._emitted)

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part = bundle.part(PART, FORMAT)
        return cls(
            part.arrays("vectorizer", Vectorizer),
            part.arrays("weights", Weights),
            part.json("emitted", int),
        )

    def process(self, batch: Sequence[Work]) -> list[Work]:
        vectors = self.vectorizer.transform(batch)
        owners, rows, scores, floors = best_scores(
            vectors, self.weights, _matched_rows(batch), self._emitted
        )
        scored = pack(np.rec.fromarrays([rows, scores], dtype=SCORED), owners, len(batch))
        count_weights = self.weights.count_weights
        counts = count_weights[-1] + np.bincount(
            vectors.owners(), vectors.values * count_weights[vectors.columns], len(batch)
        )
        results = map(SvmScores, scored, floors.tolist(), counts.tolist())
        return [
            replace(work, svm=result, title_words="", abstract_words="")
            for work, result in zip(batch, results, strict=True)
        ]


def _matched_rows(batch: Sequence[Work]) -> Sparse:
    owners, matches = unpack([work.matches for work in batch], MATCH)
    starts = starts_of(np.bincount(owners, minlength=len(batch)))
    return Sparse(starts, matches["row"].astype(np.uint32), np.ones(len(matches), np.float32))
