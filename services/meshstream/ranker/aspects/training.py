"""Trains an aspect's classifier on the citations that the ranker was trained on."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.aspects.answers import Answer
from meshstream.ranker.aspects.classifier import A, AspectLayout, Classifier, Labels
from meshstream.ranker.aspects.shortlist import Items, Shortlist
from meshstream.ranker.boosting import Rows, boost
from meshstream.ranker.calibration import ideal_threshold, platt
from meshstream.ranker.calibrator import Calibrator
from meshstream.ranker.models import table_of
from meshstream_shared.records import Citation

MIN_ANSWERS = 30
"""An aspect on which fewer held-out citations have something to say is not learned."""
_OPTIONS = {
    "objective": "binary",
    "lambda_l2": 10,
    "learning_rate": 0.07,
    "feature_fraction": 0.5,
    "max_bin": 127,
}


class RankedBatch(NamedTuple):
    """Citations that the SVMs and indexes have not seen, with what the ranker made of them."""

    shortlist: Shortlist
    is_right: NDArray[np.bool_]
    """Whether the indexers gave each candidate."""
    probabilities: NDArray[Any]
    chosen: NDArray[np.bool_]


class Trained(NamedTuple):
    classifier: Classifier[Any]
    micro_f: float


class AspectTrainer(Generic[A]):
    """Is shown the held-out citations and then the validation ones, a batch at a time.

    An item of a heading is learned where the heading is right, so its score is conditional on that.
    """

    def __init__(
        self,
        aspects: tuple[A, A],
        labels: Iterable[tuple[str, str]],
        answer_of: Callable[[Citation], Answer],
        validation: Iterable[Citation],
    ) -> None:
        """`aspects` has the tables gathered without the held-out citations, and with them."""
        self._learning, self._serving = aspects
        self._labels = labels
        self._answer_of = answer_of
        self._has_validation = sum(bool(answer_of(each)) for each in validation) >= MIN_ANSWERS
        self._names: list[str] = []
        self._informative = self._gold = 0
        self._lessons: list[Rows] = []
        # To check on: the items of right headings, and those of chosen ones with their headings'
        # probabilities as weights.
        self._of_right: list[Rows] = []
        self._of_chosen: list[Rows] = []

    def study(self, held_out: RankedBatch) -> None:
        answers = self._answers(held_out)
        if not self._has_validation:
            # The validation citations hardly say, so a fifth of these stand in for them.
            fifth = [None if at % 5 else each for at, each in enumerate(answers)]
            self._keep_to_check(self._learning, held_out, fifth)
            answers = [each if at % 5 else None for at, each in enumerate(answers)]
        self._informative += sum(map(bool, answers))
        rows = self._rows(self._learning, held_out, held_out.is_right, answers)
        self._lessons.append(rows._replace(weights=np.ones_like(rows.weights)))

    def check(self, validation: RankedBatch) -> None:
        if self._has_validation:
            self._keep_to_check(self._serving, validation, self._answers(validation))

    def trained(self, seed: int) -> Trained | None:
        right = np.concatenate([each.labels for each in self._lessons])
        if self._informative < MIN_ANSWERS or right.all() or not right.any():
            return None
        trees = max(60, round(1.5 * math.sqrt(right.sum())))
        options = _OPTIONS | {"min_data_in_leaf": int(np.clip(right.sum() // 400, 5, 100))}
        forest = boost(self._lessons, trees, options, seed)
        of_right, of_chosen = Rows.joined(self._of_right), Rows.joined(self._of_chosen)
        sigmoid = platt(forest.scores(of_right.table.T.copy()), of_right.labels)
        own = Calibrator(*sigmoid).probabilities(forest.scores(of_chosen.table.T.copy()))

        def micro_f(threshold: float) -> float:
            chosen = own * of_chosen.weights >= threshold
            return float(2 * (chosen & of_chosen.labels).sum() / max(1, chosen.sum() + self._gold))

        threshold = ideal_threshold(micro_f)
        layout = AspectLayout(self._names, Calibrator(*sigmoid, threshold=threshold))
        classifier = Classifier(self._serving, Labels.packed(self._labels), forest, layout)
        return Trained(classifier, micro_f(threshold))

    def _answers(self, ranked: RankedBatch) -> list[Answer]:
        return [self._answer_of(work.citation) for work in ranked.shortlist.batch]

    def _keep_to_check(self, aspect: A, ranked: RankedBatch, answers: list[Answer]) -> None:
        self._of_right.append(self._rows(aspect, ranked, ranked.is_right, answers))
        self._of_chosen.append(self._rows(aspect, ranked, ranked.chosen, answers))
        self._gold += sum(len(each or ()) for each in answers)

    def _rows(
        self, aspect: A, ranked: RankedBatch, headings: NDArray[np.bool_], answers: list[Answer]
    ) -> Rows:
        """The items of these headings or of their citations, where the citation has an answer."""
        candidates, known = ranked.shortlist.candidates, np.array([a is not None for a in answers])
        items = aspect.items(
            ranked.shortlist, np.flatnonzero(headings & known[candidates.citations])
        )
        self._names, kept = list(items.features), known[items.citations]
        given = np.ones(len(kept)) if items.places is None else ranked.probabilities[items.places]
        table = table_of(items.features, self._names)
        return Rows(table.T[kept], _are_given(items, candidates.rows, answers)[kept], given[kept])


def _are_given(items: Items, rows: NDArray[Any], answers: list[Answer]) -> NDArray[np.bool_]:
    gold = [_key(at, *each) for at, answer in enumerate(answers) for each in answer or ()]
    own_rows = 0 if items.places is None else rows[items.places]
    return np.isin(_key(items.citations, own_rows, items.numbers.astype(np.int64)), gold)


def _key(citation: Any, row: Any, number: Any) -> Any:
    """One integer for the three. A row has 16 bits, and MeSH has under a million concepts."""
    return ((citation << 16 | row) << 22) + number
