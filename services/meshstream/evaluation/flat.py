"""BioASQ's flat measures, defined as its own evaluator defines them."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from statistics import fmean
from typing import NamedTuple


class Tally(NamedTuple):
    right: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return _ratio(self.right, self.predicted)

    @property
    def recall(self) -> float:
        return _ratio(self.right, self.gold)

    @property
    def f(self) -> float:
        return _ratio(2 * self.right, self.predicted + self.gold)

    @property
    def jaccard(self) -> float:
        return _ratio(self.right, self.predicted + self.gold - self.right)


def tally(gold: Set[str], predicted: Set[str]) -> Tally:
    return Tally(len(gold & predicted), len(predicted), len(gold))


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(Tally(0, 0, 0), *tallies, strict=True)))


def heading_tallies(gold: Sequence[Set[str]], predicted: Sequence[Set[str]]) -> dict[str, Tally]:
    right = Counter(ui for a, b in zip(gold, predicted, strict=True) for ui in a & b)
    given, wanted = (Counter(ui for uis in side for ui in uis) for side in (predicted, gold))
    return {ui: Tally(right[ui], given[ui], wanted[ui]) for ui in sorted(given | wanted)}


def flat_measures(gold: Sequence[Set[str]], predicted: Sequence[Set[str]]) -> dict[str, float]:
    """Unlike scikit-learn's, macro precision is over the predicted headings alone, and macro
    recall and F over those in the gold set."""
    documents = [tally(*pair) for pair in zip(gold, predicted, strict=True)]
    headings = heading_tallies(gold, predicted).values()
    overall = total(documents)
    return {
        "accuracy": _mean(each.jaccard for each in documents),
        "example_precision": _mean(each.precision for each in documents),
        "example_recall": _mean(each.recall for each in documents),
        "example_f": _mean(each.f for each in documents),
        "macro_precision": _mean(each.precision for each in headings if each.predicted),
        "macro_recall": _mean(each.recall for each in headings if each.gold),
        "macro_f": _mean(each.f for each in headings if each.gold),
        "micro_precision": overall.precision,
        "micro_recall": overall.recall,
        "micro_f": overall.f,
    }


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0.0])
