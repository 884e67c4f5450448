"""The table's names that lie within a mention's words, and how much of them each accounts for."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from meshstream.malignancy_tagger.concepts.name_words import names_a_tumor
from meshstream.malignancy_tagger.concepts.table import TumorTable
from meshstream.malignancy_tagger.concepts.word_kinds import CASE_WORDS, PROCESSES, says_nothing

_MAX_WORDS = 14
# From the broadest to the narrowest. Beside one of these, the site says more than the histology.
_FILED_BY_SITE = ("tumor", "cancer", "carcinoma", "adenocarcinoma")
_CARCINOMAS = frozenset(_FILED_BY_SITE[1:])
_MIN_HEAD_LETTERS = 6
_APPEARANCES = {"cystic", "epithelial", "mixed", "mucinous", "papillary", "serous", "vascular"}
_NUANCES = _APPEARANCES | {"benign", "malignant"}
# These are sites of their own, unless another organ is named: "pancreatic head".
PARTS = {"head", "neck", "corpus", "pelvis", "heart", "cervix"}
# What a word says of a tumor, where an ordinary one says 1.
_HISTOLOGY_WEIGHT = 7.0
_PLACED_CARCINOMA_WEIGHT = 0.9
_SITE_WEIGHT = 0.9
_NUANCE_WEIGHT = 0.3
_HEAD_STEP = 0.05
# A tumor's cause, stage or patient only decides between names that say as much of the rest.
_CASE_WEIGHT = 0.002

Match: TypeAlias = tuple[int, list[str]]
"""A type's row, and the words of one of its names."""


class Matcher:
    def __init__(self, table: TumorTable) -> None:
        self._rows = table.keys
        self._keys = sorted(table.keys)
        self._sites = frozenset(table.sites)

    def matches(self, words: Sequence[str]) -> list[Match]:
        """The types that have a name within the words, best first, each with that name's words."""
        weights = self._weights(words[-_MAX_WORDS:])
        parts = self._parts_of_organs(words)
        found = [
            (self._rows[" ".join(bag)], bag)
            for bag in self._bags(sorted(weights), [])
            if parts.isdisjoint(bag) or self._sites.intersection(bag) - parts
            # The B of "luminal B" or "type B" is not the B cell's.
            if bag not in (["b", "tumor"], ["t", "tumor"]) or says_nothing({*words} - {*bag})
            # A cancer is taken for a carcinoma only where more of that carcinoma's name is there.
            if bag != ["carcinoma"] or any(word.endswith("carcinoma") for word in words)
        ]
        return sorted(found, key=lambda match: -self._score(match[1], weights))

    def _score(self, bag: list[str], weights: dict[str, float]) -> float:
        """A carcinoma's site says more than "squamous" does, and less than "adenoid cystic"."""
        is_placed = not self._sites.isdisjoint(bag) and not _CARCINOMAS.isdisjoint(bag)
        return sum(map(weights.__getitem__, bag)) + _PLACED_CARCINOMA_WEIGHT * is_placed

    def _weights(self, words: Sequence[str]) -> dict[str, float]:
        """How much each word, or one that it implies, says about the tumor."""
        weights: dict[str, float] = {}
        for at, word in enumerate(words):
            is_cause = "associated" in words[at : at + 2] and not names_a_tumor(word)
            # Of two equally good names, the one nearer the end wins.
            weights[word] = (_CASE_WEIGHT if is_cause else self._weight(word)) + at * 1e-4
        for word in words:
            for broader in self._implied(word):
                # A known head says more than the one that it ends in, even beside a site.
                weight = 0.0 if word in self._rows else self._weight(broader)
                weight = max(weight, min(self._weight(broader), 1.0)) - _HEAD_STEP / 5
                weights.setdefault(broader, weight)
        if "cancer" in words:
            weights.setdefault("carcinoma", weights["cancer"] - _HEAD_STEP / 5)
        if "malignant" in words and "tumor" in weights:
            weights.setdefault("cancer", self._weight("cancer") + _NUANCE_WEIGHT)
        return weights

    def _implied(self, word: str) -> Iterator[str]:
        """The broader heads: a "microcarcinoma" is a carcinoma, a cancer and a tumor."""
        if word in PROCESSES:
            yield from (PROCESSES[word], "tumor")
        elif names_a_tumor(word) and not word.startswith(("non", "pseudo")):
            # One letter is no prefix: a gastroblastoma is not an astroblastoma.
            endings = (word[at:] for at in range(2, len(word) - _MIN_HEAD_LETTERS + 1))
            yield from filter(self._rows.__contains__, endings)
            if word.endswith(("carcinoma", "sarcoma")):
                yield "cancer"
            yield "tumor"

    def _weight(self, word: str) -> float:
        if word in _FILED_BY_SITE:
            return _HEAD_STEP * (1 + _FILED_BY_SITE.index(word))
        if word in self._sites:
            return _SITE_WEIGHT
        if names_a_tumor(word) and not word.endswith("carcinoma"):
            return _HISTOLOGY_WEIGHT
        if word in _NUANCES:
            return _NUANCE_WEIGHT
        return _CASE_WEIGHT if word in CASE_WORDS else 1.0

    def _parts_of_organs(self, words: Sequence[str]) -> set[str]:
        """The words that name a part of the organ beside them."""
        padded = ["", *words, ""]
        return {
            word
            for before, word, after in zip(padded, words, padded[2:], strict=False)
            if word in PARTS
            and (after in self._sites - PARTS or before in self._sites or before.endswith("ral"))
        }

    def _bags(self, words: list[str], chosen: list[str]) -> Iterator[list[str]]:
        """The keys that are `chosen` and some of the sorted words."""
        for at, word in enumerate(words):
            bag = [*chosen, word]
            key = " ".join(bag)
            if key in self._rows:
                yield bag
            following = bisect_left(self._keys, f"{key} ")
            if following < len(self._keys) and self._keys[following].startswith(f"{key} "):
                yield from self._bags(words[at + 1 :], bag)
