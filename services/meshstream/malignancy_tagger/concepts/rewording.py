"""The type that some words name as a whole, though the table has no name with just those words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from itertools import combinations, permutations

from meshstream.malignancy_tagger.concepts.matching import Match
from meshstream.malignancy_tagger.concepts.name_words import key_of, name_words
from meshstream.malignancy_tagger.concepts.table import TumorTable
from meshstream.malignancy_tagger.concepts.word_kinds import can_be_head, says_nothing

MAX_SWAPPED_WORDS = 2
_MAX_WORDS = 14
# Either may stand for the other where that gives a whole name.
_NEAR = """carcinoma/adenocarcinoma; cancer/carcinoma; cancer/adenocarcinoma; carcinoma/epithelioma;
    anaplastic/undifferentiated; spindle cell/sarcomatoid; well differentiated/grade 1; moderately
    differentiated/grade 2; poorly differentiated/grade 3; situ/stage 0; severe/marked; small
    cell/small cell neurendocrine; large cell/large cell neurendocrine; phase/stage;
    acute lymphoblastic/acute lymphocytic; lymphoblastic/acute lymphoblastic; myeloid/myeloblastic;
    uterus/uterus corpus; endometrium/uterus corpus; mixed/combined; infant/infantile;
    tumor/disease; syndrome/disease; syndrome/tumor; producing tumor/producing neurendocrine tumor;
    malignant tumor/cancer; malignant tumor/carcinoma; carcinoid/neurendocrine tumor grade 1"""
_NEAR_SYNONYMS = [
    (set(old.split()), set(new.split()))
    for pair in _NEAR.split(";")
    for old, new in permutations(pair.split("/"))
    if old != "adenocarcinoma"  # A histology that is stated stays.
]
_MAX_REWORDED_PARTS = 4


class Reworder:
    def __init__(self, table: TumorTable, general_rows: Set[int]) -> None:
        self._table = table
        self._general_rows = general_rows
        self._sites = frozenset(table.sites)
        self._keys_of: defaultdict[int, list[str]] = defaultdict(list)
        for key, row in table.keys.items():
            self._keys_of[row].append(key)

    def by_near_synonyms(self, words: list[str], matches: list[Match]) -> int | None:
        own = set(words)
        rows = Counter(
            self._row(own - old | new)
            for old, new in _NEAR_SYNONYMS
            # An organ or a cell can make a cancer an adenocarcinoma. A cause, such as HPV, cannot.
            if old <= own and not {"associated", "adenocarcinoma"} <= own | new
        )
        return self._first_beyond((row for row, _ in rows.most_common()), own, matches)

    def by_parts(self, words: list[str], matches: list[Match]) -> int | None:
        """The type that the words name once a name within them gives way to a synonym.

        A nephroblastoma is a kidney Wilms tumor, so a blastemal one is a blastemal one of those.
        """
        own = set(words)
        rows = Counter(
            reworded
            for row, bag in matches[:_MAX_REWORDED_PARTS]
            if row not in self._general_rows and own > set(bag)
            for key in self._keys_of[row]
            if (reworded := self._row(own.difference(bag).union(key.split()))) != row
        )
        implied = own.union(*(self._words_of(row) for row, _ in matches[:_MAX_REWORDED_PARTS]))
        found = (row for row, _ in rows.most_common() if row is not None)
        fitting = (row for row in found if not self._contradicts(row, own))
        return next((row for row in fitting if not self._invents_a_site(row, implied)), None)

    def by_learnt_swaps(self, words: list[str], matches: list[Match]) -> int | None:
        """The same, by the words that stand for each other in the names of other types."""
        own = set(words)
        if len(own) > _MAX_WORDS or not any(map(can_be_head, own)):
            return None
        rows = (
            self._row(own.difference(old).union(new.split()))
            for size in range(MAX_SWAPPED_WORDS, 0, -1)
            for old in combinations(sorted(own), size)
            for new in self._table.swaps.get(" ".join(old), ())
            # With no telling word left, the swap alone would choose the type.
            if own.isdisjoint(new.split()) and not says_nothing(own.difference(old))
        )
        return self._first_beyond(rows, own, matches)

    def by_blending(self, words: list[str], matches: list[Match]) -> int | None:
        """The one type that has a name within the words, and the rest in its other names.

        A longer name around that one rules it out, as "giant cell glioblastoma" does glioblastoma.
        """
        bags = [(row, set(bag)) for row, bag in matches]
        broader = {row for row, bag in bags if any(bag < b and row != r for r, b in bags)}
        rows = {
            row
            for row, _ in matches
            if row not in broader and set(" ".join(self._keys_of[row]).split()).issuperset(words)
        }
        return rows.pop() if len(rows) == 1 else None

    def _row(self, words: set[str]) -> int | None:
        return self._table.keys.get(key_of(words))

    def _first_beyond(
        self, rows: Iterable[int | None], words: set[str], matches: list[Match]
    ) -> int | None:
        """It must say more than the parts do, or the rest of the words would be lost in it."""
        parts = {row for row, bag in matches if words > set(bag)}
        beyond = (row for row in rows if row is not None and row not in parts)
        return next((row for row in beyond if not self._invents_a_site(row, words)), None)

    def _invents_a_site(self, row: int, words: set[str]) -> bool:
        return self._sites.isdisjoint(words) and not self._sites.isdisjoint(self._words_of(row))

    def _contradicts(self, row: int, words: set[str]) -> bool:
        """A synonym may lack the word that tells an acute leukemia from a chronic one."""
        return {"acute", "chronic"} <= words.union(self._words_of(row))

    def _words_of(self, row: int) -> list[str]:
        return name_words(self._table.types[row].name, self._table.acronyms)
