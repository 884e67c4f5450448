"""BioASQ's hierarchical measures, which give part credit for a heading near the right one."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from statistics import fmean
from typing import TypeAlias

from meshstream.evaluation.flat import Tally, tally
from meshstream_shared.mesh.check_tags import FEMALE, MALE
from meshstream_shared.mesh.vocabulary import Vocabulary

# BioASQ's tool does not climb all the way either.
LEVELS_CLIMBED = 6
_ROOT = "/"

Path: TypeAlias = tuple[str, ...]
"""From a heading up to one of its ancestors, both included."""


class Hierarchy:
    """The descriptors as a graph, under one node per category letter and a root."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._paths: dict[str, dict[str, Path]] = {}

    def paths(self, heading: str) -> dict[str, Path]:
        """A shortest path to each ancestor, and to the heading itself."""
        if heading not in self._paths:
            # Breadth first, which also survives MeSH's cycles (Ethics and Morals).
            found: dict[str, Path] = {heading: (heading,)}
            queue = [heading]
            for node in queue:
                for parent in self._parents(node):
                    if parent not in found:
                        found[parent] = (*found[node], parent)
                        queue.append(parent)
            self._paths[heading] = found
        return self._paths[heading]

    def with_ancestors(self, headings: Iterable[str]) -> set[str]:
        return {
            ancestor
            for heading in headings
            for ancestor, path in self.paths(heading).items()
            if len(path) <= LEVELS_CLIMBED + 1
        }

    def most_specific(self, headings: Set[str]) -> list[str]:
        def is_above(upper: str, lower: str) -> bool:
            return upper in self.paths(lower) and lower not in self.paths(upper)

        return sorted(each for each in headings if not any(is_above(each, b) for b in headings))

    def _parents(self, node: str) -> list[str]:
        if node in (FEMALE, MALE):
            return [f"{_ROOT}M"]
        if node not in self._vocabulary.row_of:
            return [_ROOT]
        tops = (number for number in self._vocabulary[node].tree_numbers if "." not in number)
        categories = sorted({_ROOT + number[0] for number in tops})
        return self._vocabulary.parents(node) + categories or [_ROOT]


def hierarchical_measures(
    gold: Sequence[Set[str]], predicted: Sequence[Set[str]], vocabulary: Vocabulary
) -> dict[str, float]:
    hierarchy = Hierarchy(vocabulary)
    pairs = list(zip(gold, predicted, strict=True))
    kinds = {
        "hierarchical": [tally(*map(hierarchy.with_ancestors, pair)) for pair in pairs],
        "lca": [lca_tally(*pair, hierarchy) for pair in pairs],
    }
    return {
        f"{kind}_{measure}": fmean(getattr(each, measure) for each in tallies)
        for kind, tallies in kinds.items()
        for measure in ("precision", "recall", "f")
    }


def lca_tally(gold: Set[str], predicted: Set[str], hierarchy: Hierarchy) -> Tally:
    """Kosmopoulos et al. 2015: each heading climbs only to where it meets the other set."""
    if not gold or not predicted:
        return tally(gold, predicted)
    wanted, given = hierarchy.most_specific(gold), hierarchy.most_specific(predicted)
    from_gold = _meetings(wanted, given, hierarchy)
    from_predicted = _meetings(given, wanted, hierarchy)
    kept = _fewest_ancestors([set(each) for each in from_gold + from_predicted])
    gold_nodes: set[str] = set()
    predicted_nodes: set[str] = set()
    for meetings, own, other in (
        (from_gold, gold_nodes, predicted_nodes),
        (from_predicted, predicted_nodes, gold_nodes),
    ):
        for options in meetings:
            own_path, other_path = next(options[each] for each in kept if each in options)
            own.update(own_path)
            other.update(other_path)
    return tally(gold_nodes, predicted_nodes)


def _meetings(
    headings: list[str], others: list[str], hierarchy: Hierarchy
) -> list[dict[str, tuple[Path, Path]]]:
    """For each heading, the ancestors where it meets the nearest of `others`, and both paths."""
    reached: dict[str, Path] = {}
    for other in others:
        for ancestor, path in hierarchy.paths(other).items():
            reached[ancestor] = min(reached.get(ancestor, path), path, key=len)
    meetings = []
    for heading in headings:
        paths = hierarchy.paths(heading)
        lengths = {each: len(paths[each]) + len(reached[each]) for each in paths if each in reached}
        least = min(lengths.values())
        meetings.append({at: (paths[at], reached[at]) for at in lengths if lengths[at] == least})
    return meetings


def _fewest_ancestors(options: list[set[str]]) -> list[str]:
    """One from each set, greedily: the exact answer is a set cover."""
    kept = []
    while options:
        uses = Counter(ancestor for each in options for ancestor in each)
        kept.append(max(sorted(uses), key=uses.__getitem__))
        options = [each for each in options if kept[-1] not in each]
    return kept
