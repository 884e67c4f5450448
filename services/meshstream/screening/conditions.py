"""What a search term asks of a record, once its names have been looked up."""

from dataclasses import dataclass
from typing import TypeAlias

from meshstream.screening.phrases import Phrase
from meshstream_shared.records import TextField


@dataclass(frozen=True)
class HasHeading:
    """One of these headings, with one of these subheadings. All are UIs, and None is any."""

    headings: frozenset[str] | None
    subheadings: frozenset[str] | None = None
    major: bool = False


@dataclass(frozen=True)
class HasType:
    """One of these publication types: the one of this name, and any beneath it."""

    ui: str
    name: str
    uis: frozenset[str]
    names: frozenset[str]
    """Put through `fold`, since records carry names."""


@dataclass(frozen=True)
class HasConcept:
    ui: str
    name: str


@dataclass(frozen=True)
class HasPhrase:
    phrase: Phrase
    fields: tuple[TextField, ...]


IndexingCondition: TypeAlias = HasHeading | HasType | HasConcept
Condition: TypeAlias = IndexingCondition | HasPhrase
