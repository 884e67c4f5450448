"""The shipped table of tumor types, merged from NCIt, OncoTree, Mondo, DO and MeSH."""

import lzma
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import msgspec

from meshstream_shared.records import Behavior

SHIPPED_TABLE = Path(__file__).parents[1] / "shipped" / "tumors.table"
BY_SITE, _BY_HISTOLOGY = "C04.588", "C04.557"


class TumorType(msgspec.Struct, array_like=True, gc=False):
    """A row of the table. Other rows are referred to by their numbers."""

    name: str
    parents: tuple[int, ...] = ()
    behavior: Behavior = "unspecified"
    ncit: str | None = None
    oncotree: str | None = None
    mondo: str | None = None
    doid: str | None = None
    mesh: str | None = None
    """The nearest descriptor."""
    named_in_mesh: bool = False
    """Whether that descriptor has this very type among its terms."""
    mesh_uis: tuple[str, ...] = ()
    """The descriptors for its site and its histology."""

    @property
    def is_only_in_mesh(self) -> bool:
        return self.named_in_mesh and not (self.ncit or self.mondo)


class TumorTable(msgspec.Struct, frozen=True, kw_only=True):
    """A phrase is a name's stems in order, and a key is its `name_words` in any order."""

    credit: str
    types: list[TumorType]
    keys: dict[str, int]
    homonyms: dict[str, int]
    """The phrases whose key belongs to another type."""
    swaps: dict[str, list[str]]
    """For the key of a few words, the keys of those that mean the same, the surest first."""
    phrases: list[str]
    """The names of tumors, as running text may have them."""
    other_phrases: list[str]
    """The names of proteins, viruses and institutions that hold a tumor's."""
    keywords: dict[str, list[str]]
    """By which to look for the phrases that have no word for a tumor: the rarest stem of each,
    with the next rarest."""
    sites: list[str]
    """The `name_words` that say where a tumor is."""
    acronyms: dict[str, str]
    tree_numbers: dict[str, tuple[str, ...]]
    """Of the descriptors that are linked to, a few of which MeSH has outside its neoplasms."""
    oncotree_rows: dict[str, list[int]]
    """The types of each of OncoTree's nodes and of the nodes beneath it."""

    def to_bytes(self) -> bytes:
        return lzma.compress(msgspec.msgpack.encode(self))

    def is_site(self, ui: str) -> bool:
        """Whether the descriptor is under Neoplasms by Site, and not by Histologic Type too."""
        branches = {number[: len(BY_SITE)] for number in self.tree_numbers[ui]}
        return BY_SITE in branches and _BY_HISTOLOGY not in branches

    def is_beneath(self, ui: str, other: str) -> bool:
        """Whether one descriptor is narrower than the other."""
        branches = tuple(f"{number}." for number in self.tree_numbers[other])
        return any(number.startswith(branches) for number in self.tree_numbers[ui])


@cache
def shipped_table() -> TumorTable:
    return msgspec.msgpack.decode(lzma.decompress(SHIPPED_TABLE.read_bytes()), type=TumorTable)


def ancestors(types: Sequence[TumorType], row: int) -> list[int]:
    """The type and all that it is a kind of, nearest first."""
    found = [row]
    for each in found:
        found += (parent for parent in types[each].parents if parent not in found)
    return found


def descendants(types: Sequence[TumorType], rows: Iterable[int]) -> set[int]:
    """The types and all that are kinds of them."""
    children: Mapping[int, list[int]] = defaultdict(list)
    for row, each in enumerate(types):
        for parent in each.parents:
            children[parent].append(row)
    found: set[int] = set()
    level = set(rows)
    while level:
        found |= level
        level = {child for row in level for child in children[row]} - found
    return found
