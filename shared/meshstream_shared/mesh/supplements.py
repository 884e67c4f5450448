"""What MeSH has besides its descriptors. Training needs these, and a bundle keeps what it uses."""

from dataclasses import dataclass, field

from msgspec import Struct


class SupplementaryRecord(Struct, frozen=True, array_like=True, gc=False):
    ui: str
    name: str
    synonyms: tuple[str, ...] = ()
    mapped_to: tuple[str, ...] = ()
    """The UIs of the headings that an indexer gives with it."""


@dataclass(frozen=True)
class Supplements:
    """Any of these may be empty."""

    qualifiers: dict[str, str] = field(default_factory=dict)
    """Each subheading's UI, by its name."""
    allowable_qualifiers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The names of the subheadings that a heading may take, by its UI."""
    concepts: list[SupplementaryRecord] = field(default_factory=list)
    frequencies: dict[str, int] = field(default_factory=dict)
    """How many citations in all of PubMed have each heading, by its UI."""
