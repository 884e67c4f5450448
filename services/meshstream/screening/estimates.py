"""How probable it is that a record meets a condition, and how AND, OR and NOT combine that.

`match` takes a search's terms, and the headings beneath one, to be independent, and an unsure NOT
to be absent. A record that cannot be judged has none, unless it lacks only a date.
"""

from functools import cached_property
from typing import NamedTuple

from meshstream.screening.conditions import Condition, HasPhrase
from meshstream.screening.indexed import Indexed
from meshstream.screening.phrases import words
from meshstream.screening.predicted import Chance, Predicted, any_of, reading_doubt
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import TEXT_FIELDS, Enriched, TextField

SURE = 0.95
"""NOT removes a record only if what follows it is at least this probable."""


class Estimate(NamedTuple):
    """Keeping a record is generous and removing one is strict, so each has its own figures."""

    match: float
    """NLM's indexing adds to the predictions, and what cannot be told counts as absent."""
    best_match: float
    """The same, if all that cannot be told were present."""
    at_least: float
    at_most: float
    """Bounds of the probability. NLM's indexing, where there is some, overrules the predictions."""
    doubt: str | None = None
    """Why `best_match` is above `match`."""

    @classmethod
    def of(cls, chance: Chance) -> "Estimate":
        return cls(chance.likely, chance.at_most, chance.at_least, chance.at_most, chance.doubt)

    def both(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.match * other.match,
            self.best_match * other.best_match,
            self.at_least * other.at_least,
            min(self.at_most, other.at_most),
            self.doubt or other.doubt,
        )

    def either(self, other: "Estimate") -> "Estimate":
        return Estimate(
            any_of((self.match, other.match)),
            any_of((self.best_match, other.best_match)),
            max(self.at_least, other.at_least),
            any_of((self.at_most, other.at_most)),
            self.doubt or other.doubt,
        )

    def without(self, other: "Estimate") -> "Estimate":
        stays = other.at_least < SURE
        return Estimate(
            self.match * stays,
            self.best_match * stays,
            self.at_least * (1 - other.at_most),
            min(self.at_most, 1 - other.at_least),
            self.doubt,
        )


YES = Estimate(1.0, 1.0, 1.0, 1.0)
NO = Estimate(0.0, 0.0, 0.0, 0.0)


def text_estimate(record: Enriched, is_found: bool) -> Estimate:
    """For something that was looked for in the text."""
    if is_found:
        return YES
    doubt = reading_doubt(record)
    return Estimate.of(Chance.unknown(doubt)) if doubt else NO


class Evidence:
    """All that is known of one record. Each part is prepared when a condition first needs it."""

    def __init__(self, record: Enriched, vocabulary: Vocabulary) -> None:
        self._record = record
        self._predicted = Predicted(record)
        self.indexed = Indexed(record, vocabulary)

    def estimate(self, condition: Condition) -> Estimate:
        if isinstance(condition, HasPhrase):
            texts = [self._words[field] for field in condition.fields]
            if not any(texts) and any(self._words.values()):
                return Estimate.of(Chance.unknown(f"no {condition.fields[0]}"))
            return text_estimate(self._record, any(map(condition.phrase.is_in, texts)))
        indexed = self.indexed.meets(condition)
        if indexed is None:
            return Estimate.of(self._predicted.chance(condition, self.indexed.headings))
        if indexed:
            return YES
        # Indexers overlook things, and older records predate many headings.
        likely = self._predicted.chance(condition).likely
        return Estimate(likely, likely, 0.0, 0.0)

    @cached_property
    def _words(self) -> dict[TextField, str]:
        return {field: words(self._record.text_of(field)) for field in TEXT_FIELDS}
