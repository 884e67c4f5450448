"""Every measure of a set of predictions, overall and by part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from meshstream.evaluation.cases import Case
from meshstream.evaluation.flat import Tally, flat_measures, heading_tallies, tally, total
from meshstream.evaluation.hierarchy import hierarchical_measures
from meshstream.evaluation.uncertainty import calibration_error, interval, resampled_micro_f
from meshstream_shared.mesh.check_tags import CHECK_TAGS
from meshstream_shared.mesh.vocabulary import Vocabulary

UNSTATED_METHOD = "Unstated"


def scores_of(
    cases: Sequence[Case], vocabulary: Vocabulary, per_heading: bool = False
) -> dict[str, Any]:
    """What `evaluate --json` prints. `per_heading` lists all headings, not only the check tags."""
    gold = [case.gold for case in cases]
    predicted = [frozenset(case.predicted) for case in cases]
    citations = list(map(tally, gold, predicted))
    headings = heading_tallies(gold, predicted)
    tags = {ui: each for ui, each in headings.items() if ui in CHECK_TAGS}
    return {
        **flat_measures(gold, predicted),
        **hierarchical_measures(gold, predicted, vocabulary),
        "micro_f_interval": interval(resampled_micro_f(citations)),
        "calibration_error": calibration_error_of(cases),
        "citations": len(cases),
        "check_tags": micro_scores(total(tags.values())),
        "other_headings": micro_scores(total(headings[ui] for ui in headings.keys() - tags)),
        "indexing_methods": _by_method(cases, citations),
        "headings": _by_heading(headings if per_heading else tags, vocabulary),
    }


def calibration_error_of(cases: Sequence[Case]) -> float | None:
    shown = [(score, ui in case.gold) for case in cases for ui, score in case.predicted.items()]
    scored = [(score, right) for score, right in shown if score is not None]
    if not shown or len(scored) < len(shown):
        return None
    return calibration_error(*zip(*scored, strict=True))


def _by_method(cases: Sequence[Case], tallies: Sequence[Tally]) -> dict[str, dict[str, float]]:
    groups = defaultdict(list)
    for case, counts in zip(cases, tallies, strict=True):
        groups[(case.indexing_method or UNSTATED_METHOD).capitalize()].append(counts)
    return {
        method: {"citations": len(group), **micro_scores(total(group))}
        for method, group in sorted(groups.items())
    }


def _by_heading(tallies: Mapping[str, Tally], vocabulary: Vocabulary) -> list[dict[str, Any]]:
    return [
        {
            "ui": ui,
            "name": vocabulary[ui].name if ui in vocabulary.row_of else None,
            **micro_scores(each),
        }
        for ui, each in sorted(tallies.items(), key=lambda pair: -pair[1].gold)
    ]


def micro_scores(counts: Tally) -> dict[str, float]:
    ratios = {"precision": counts.precision, "recall": counts.recall, "f": counts.f}
    return counts._asdict() | ratios
