"""What the model's predictions for a record, shown or not, say of a condition."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from math import prod
from typing import NamedTuple

from meshstream.screening.conditions import HasConcept, HasHeading, HasType, IndexingCondition
from meshstream_shared.mesh.check_tags import IMPLIED
from meshstream_shared.mesh.study_types import STUDY_TYPES
from meshstream_shared.mesh.unshown import DETAILED, HEADING_FLOOR, star_key
from meshstream_shared.records import Enriched

SUREST = 0.9999
"""Only NLM's own indexing and the words of the text give a probability of 1."""
# Of an unsure heading, the ranker predicts neither star nor subheadings. These stand in.
_STAR_SHARE = 0.3
_SUBHEADING_SHARE = 0.1
# Most papers of these types have a predicted one. Journal Article has Review beneath it, but
# most articles are no reviews.
_MOSTLY_PREDICTED = ("Clinical Study", "Clinical Trial", "Controlled Clinical Trial")


class Chance(NamedTuple):
    """A probability, between bounds. They are far apart where the model cannot tell."""

    at_least: float
    likely: float
    at_most: float
    doubt: str | None = None
    """Why it cannot tell."""

    @classmethod
    def of_any(cls, probabilities: Iterable[float]) -> "Chance":
        # Related headings are right or wrong together, so only the best of them is sure.
        each = [min(probability, SUREST) for probability in probabilities]
        return cls(max(each, default=0.0), any_of(each), any_of(each))

    @classmethod
    def unknown(cls, doubt: str, at_most: float = 1.0) -> "Chance":
        return cls(0.0, 0.0, at_most, doubt)


def any_of(probabilities: Collection[float]) -> float:
    """For independent events. Sorted, so that their order cannot change the last digit."""
    if 1 in probabilities:
        return 1.0
    return min(1 - prod(1 - each for each in sorted(probabilities)), SUREST)


def reading_doubt(record: Enriched) -> str | None:
    """Why it means nothing that a word or a mention is not in the text."""
    if not (record.title.strip() or record.abstract.strip()):
        return "no text"
    return "not biomedical English" if record.unreadable else None


def _is_predicted(condition: HasType) -> bool:
    if condition.name in _MOSTLY_PREDICTED:
        return not condition.uis.isdisjoint(STUDY_TYPES.values())
    return condition.ui in STUDY_TYPES.values()


class Predicted:
    def __init__(self, record: Enriched) -> None:
        self._record = record

    def chance(self, condition: IndexingCondition, indexed: Collection[str] = ()) -> Chance:
        """`indexed` are headings that the record is known to have, with unknown details."""
        record = self._record
        if not (record.headings or record.candidates):
            return Chance.unknown(reading_doubt(record) or "no words that the model knows")
        match condition:
            case HasType(name=name, uis=uis):
                if record.study_types is None or not _is_predicted(condition):
                    return Chance.unknown(f"the model does not predict {name}")
            case HasConcept(ui):
                uis = frozenset([ui])
                if record.supplementary_concepts is None:
                    return Chance.unknown("the model does not predict supplementary concepts")
            case HasHeading():
                return self._of_headings(condition, indexed)
        return Chance.of_any(self._scores[ui] for ui in self._scores.keys() & uis)

    def _of_headings(self, condition: HasHeading, indexed: Collection[str]) -> Chance:
        scores, wanted, subheadings = self._scores, condition.headings, condition.subheadings
        if wanted is None:
            # The stand-in shares of so many unsure headings would add up to any subheading.
            found = {ui: scores[ui] for ui in self._pairs}
        else:
            found = {ui: scores[ui] for ui in scores if ui in wanted}
            found |= dict.fromkeys(wanted.intersection(indexed), 1.0)
        ceiling = 1.0 if wanted is None else any_of(found.values())
        if condition.major and not self._stars:
            return Chance.unknown("the model does not predict major topics", ceiling)
        if subheadings and not self._predicts_subheadings:
            return Chance.unknown("the model does not predict subheadings", ceiling)
        return Chance.of_any(
            probability
            * (self._star_share(ui) if condition.major else 1)
            * (self._subheading_share(ui, subheadings) if subheadings else 1)
            for ui, probability in found.items()
        )

    def _star_share(self, ui: str) -> float:
        """The probability of the star, given the heading."""
        score = self._scores.get(ui, 0.0)
        return self._stars.get(star_key(ui), 0.0) / score if score >= DETAILED else _STAR_SHARE

    def _subheading_share(self, ui: str, wanted: frozenset[str]) -> float:
        """The probability of one of these subheadings, given the heading."""
        if (score := self._scores.get(ui, 0.0)) >= DETAILED:
            own = self._pairs.get(ui, {})
            return any_of([own[each] / score for each in own.keys() & wanted])
        # What the paper says of its likely headings, it may well say of this one.
        others = (own[each] for own in self._pairs.values() for each in own.keys() & wanted)
        return max([_SUBHEADING_SHARE, *others])

    @cached_property
    def _scores(self) -> dict[str, float]:
        """By key. What only a low threshold shows is left out, so that it changes no verdict."""
        record = self._record
        others = (*(record.study_types or ()), *(record.supplementary_concepts or ()))
        scores = {each.ui: each.score for each in record.headings if each.score >= HEADING_FLOOR}
        scores |= {each.ui: each.score for each in others} | (record.candidates or {})
        for tag, implied in IMPLIED:
            if tag in scores:
                scores[implied] = max(scores[tag], scores.get(implied, 0.0))
        return scores

    @cached_property
    def _stars(self) -> dict[str, float]:
        hidden = {key: score for key, score in self._scores.items() if key.startswith("*")}
        shown = (each for each in self._record.headings if each.major_score is not None)
        return hidden | {star_key(each.ui): each.major_score or 0.0 for each in shown}

    @cached_property
    def _pairs(self) -> dict[str, dict[str, float]]:
        """The probability of each pair, by heading and then by subheading."""
        pairs: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for heading in self._record.headings:
            if heading.score >= DETAILED and heading.qualifiers:
                pairs[heading.ui] = {each.ui: each.score for each in heading.qualifiers}
        for key, score in (self._record.candidates or {}).items():
            ui, _, subheading = key.partition("/")
            if subheading and ui in self._scores:
                pairs[ui][subheading] = score
        return dict(pairs)

    @cached_property
    def _predicts_subheadings(self) -> bool:
        return bool(self._pairs) or any(h.qualifiers is not None for h in self._record.headings)
