"""Trains an aspect's classifier on the citations that the ranker was trained on."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.aspects.answers import Answer
from meshstream.ranker.aspects.classifier import A, AspectLayout, Classifier, Labels
from meshstream.ranker.aspects.shortlist import Items, Shortlist
from meshstream.ranker.boosting import boost_table
from meshstream.ranker.calibration import best_threshold, platt
from meshstream.ranker.calibrator import Calibrator
from meshstream.ranker.models import table_of
from meshstream_shared.arrays.lexicon import as_bytes
from meshstream_shared.arrays.sparse import starts_of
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


class RankedSet(NamedTuple):
    """Citations that the SVMs and indexes have not seen, with what the ranker made of them."""

    shortlist: Shortlist
    is_right: NDArray[np.bool_]
    """Whether the indexers gave each candidate."""
    probabilities: NDArray[Any]
    chosen: NDArray[np.bool_]


class _Lesson(NamedTuple):
    """Some of a set's citations, and their answers."""

    ranked: RankedSet
    answers: list[Answer]

    def items(self, aspect: A, headings: NDArray[np.bool_]) -> tuple[Items, NDArray[np.bool_]]:
        """The items of these headings or their citations, and whether the indexers gave each."""
        shortlist = self.ranked.shortlist
        known = np.array([each is not None for each in self.answers])
        places = np.flatnonzero(headings & known[shortlist.candidates.citations])
        items = aspect.items(shortlist, places)
        if items.places is None:
            kept = known[items.citations]
            features = {name: values[kept] for name, values in items.features.items()}
            items = Items(items.citations[kept], items.numbers[kept], features)
        rows = 0 if items.places is None else shortlist.candidates.rows[items.places]
        gold = [_key(at, *each) for at, answer in enumerate(self.answers) for each in answer or ()]
        return items, np.isin(_key(items.citations, rows, items.numbers.astype(np.int64)), gold)

    def where(self, kept: Callable[[int], bool]) -> "_Lesson":
        return self._replace(answers=[a if kept(at) else None for at, a in enumerate(self.answers)])

    @property
    def informative(self) -> int:
        return sum(map(bool, self.answers))


class Trained(NamedTuple):
    classifier: Classifier[Any]
    micro_f: float


def train_classifier(
    aspects: tuple[A, A],
    labels: Iterable[tuple[str, str]],
    answer_of: Callable[[Citation], Answer],
    sets: tuple[RankedSet, RankedSet],
    seed: int,
) -> Trained | None:
    """`aspects` and `sets` are those of the held-out citations, and of the validation ones.

    An item of a heading is learned where the heading is right, so its score is conditional on that.
    """
    lesson, check = (
        _Lesson(each, [answer_of(work.citation) for work in each.shortlist.batch]) for each in sets
    )
    learning, serving = aspects
    checking = serving
    if check.informative < MIN_ANSWERS:
        # The validation citations hardly say, so a fifth of the held-out ones stand in for them.
        lesson, check = lesson.where(lambda at: at % 5 > 0), lesson.where(lambda at: at % 5 == 0)
        checking = learning
    if lesson.informative < MIN_ANSWERS:
        return None
    items, right = lesson.items(learning, lesson.ranked.is_right)
    if right.all() or not right.any():
        return None
    names = list(items.features)
    trees = max(60, round(1.5 * math.sqrt(right.sum())))
    options = _OPTIONS | {"min_data_in_leaf": int(np.clip(right.sum() // 400, 5, 100))}
    forest = boost_table(table_of(items.features, names), right, trees, options, seed)

    items, right = check.items(checking, check.ranked.is_right)
    slope, intercept = platt(forest.scores(table_of(items.features, names)), right)
    uncut = Classifier(
        serving, _labels(labels), forest, AspectLayout(names, Calibrator(slope, intercept))
    )
    items, right = check.items(checking, check.ranked.chosen)
    probabilities = uncut.probabilities(items, check.ranked.probabilities)
    gold = sum(len(answer or ()) for answer in check.answers)

    def micro_f(threshold: float) -> float:
        chosen = probabilities >= threshold
        return float(2 * (chosen & right).sum() / max(1, chosen.sum() + gold))

    threshold = best_threshold(micro_f)
    layout = AspectLayout(names, Calibrator(slope, intercept, threshold=threshold))
    return Trained(Classifier(serving, uncut.labels, forest, layout), micro_f(threshold))


def _key(citation: Any, row: Any, number: Any) -> Any:
    """One integer for the three. A row has 16 bits, and MeSH has under a million concepts."""
    return ((citation << 16 | row) << 22) + number


def _labels(labels: Iterable[tuple[str, str]]) -> Labels:
    lines = [f"{ui} {name}" for ui, name in labels]
    return Labels(starts_of([len(line.encode()) for line in lines]), as_bytes("".join(lines)))
