"""Where a text has one of the table's names: a tumor's, or that of a thing named after one."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, compress, count
from typing import NamedTuple

from meshstream.malignancy_tagger.concepts.table import TumorTable
from meshstream.malignancy_tagger.terminology import IGNORED_STEMS, is_head
from meshstream.malignancy_tagger.words import Passage, stem, stems
from meshstream_shared.text.caching import text_cache

# Words that the corpora sometimes count as mentions, though they name no tumor by themselves.
_RELATED = re.compile(r"^(?:tumor|leukemi)|(?:carcino|onco)genesis")
_PROCESSES = ("carcinogenesis", "tumorigenesis")
_MAX_TOKENS_BEFORE_CLUE = 20
_NEXT_WORDS = re.compile(r"(?: \(\w+\))?((?:[ -]\w+){1,3})")
_UNITS = re.compile(
    r"[.%/]|(?:year|yr|month|mo|week|wk|day|hour|h|time|fold|[cm]m|mg|patient|case|of|to|out)$"
)


class Name(NamedTuple):
    """Tokens from `first` up to `stop`."""

    first: int
    stop: int
    is_tumor: bool


class NameFinder:
    """Matches letters and not tokens, so that "colo-rectal" and "nonmelanoma" are found too."""

    def __init__(self, table: TumorTable) -> None:
        self._acronyms = {f"{each}{ending}" for each in table.acronyms for ending in ("", "s")}
        self._is_tumor = dict.fromkeys([*_letters(table.phrases), *_PROCESSES], True)
        self._is_tumor |= dict.fromkeys(_letters(table.other_phrases), False)
        self._sorted = sorted(self._is_tumor)
        self._begins_a_name = text_cache(self._is_a_beginning)
        self._keywords = frozenset(table.keywords)
        self._vocabulary = {
            *" ".join(chain(table.phrases, table.other_phrases)).split(),
            *IGNORED_STEMS,
        }
        self.is_tumor_word = text_cache(self._is_tumor_word)
        """Whether it speaks of a tumor wherever it stands, as the keyword "mole" may not."""

    def acronyms(self, words: Sequence[str]) -> Iterator[int]:
        return compress(count(), map(self._acronyms.__contains__, words))

    def names(self, passage: Passage) -> list[Name]:
        """The longest names of tumors, of which the later wins an overlap, and all the others."""
        forms = passage.stems
        found = [name for first in self._starts(passage) for name in self._from(forms, first)]
        others = [each for each in found if not each.is_tumor and _is_whole(forms, each)]
        return [*_disjoint([each for each in found if each.is_tumor]), *others]

    def begins_another_name(self, name: str, text: str, end: int) -> bool:
        """Whether a tumor's name and the text's words after `end` name, say, a protein."""
        if not (following := _NEXT_WORDS.match(text, end)):
            return False
        own = stems(name)
        forms = [*own, *stems(following[1])]
        others = (each for each in self._from(forms, 0) if not each.is_tumor)
        return any(each.stop > len(own) and _is_whole(forms, each) for each in others)

    def _starts(self, passage: Passage) -> set[int]:
        """Every name has a word for a tumor or a keyword, and only the table's words before it."""
        forms = passage.stems
        tumor_words = compress(count(), map(self.is_tumor_word, passage.words))
        starts = set()
        for clue in chain(tumor_words, compress(count(), map(self._keywords.__contains__, forms))):
            for at in range(clue, max(clue - _MAX_TOKENS_BEFORE_CLUE, -1), -1):
                starts.add(at)
                if at < clue and forms[at] not in self._vocabulary and forms[at + 1] != "-":
                    break
        return starts

    def _from(self, forms: Sequence[str], first: int) -> list[Name]:
        # "A typical carcinoid" is no atypical one.
        if forms[first] in IGNORED_STEMS or forms[first] in ("a", "an"):
            return []
        letters, found = "", []
        for at in range(first, len(forms)):
            if forms[at] in IGNORED_STEMS:
                continue
            letters = (letters + forms[at]).replace("oe", "e")
            if not self._begins_a_name(letters):
                break
            if letters in self._is_tumor:
                found.append(Name(first, at + 1, self._is_tumor[letters]))
        return found

    def _is_a_beginning(self, letters: str) -> bool:
        place = bisect_left(self._sorted, letters)
        return place < len(self._sorted) and self._sorted[place].startswith(letters)

    def _is_tumor_word(self, word: str) -> bool:
        form = stem(word)
        return is_head(form) or _RELATED.search(form) is not None or word in self._acronyms


def _letters(phrases: list[str]) -> list[str]:
    """The stemmer drops the o of "neuroendocrine", so "neuro-endocrine" must lose it too."""
    return "\n".join(phrases).replace(" ", "").replace("oe", "e").split("\n")


def _is_whole(forms: Sequence[str], name: Name) -> bool:
    """In "B-cell lymphoma 2 years after", the number is not the gene's."""
    if not forms[name.stop - 1].isdigit() or name.stop == len(forms):
        return True
    following = [each for each in forms[name.stop : name.stop + 3] if each != "-"] or [""]
    if following[0] in (".", "/"):
        return not following[1:] or not following[1].isdigit()
    return not _UNITS.match(following[0]) and not following[0].isdigit()


def _disjoint(names: list[Name]) -> list[Name]:
    kept: list[Name] = []
    for name in sorted(names, key=lambda each: (-each.stop, each.first)):
        if not kept or name.stop <= kept[-1].first:
            kept.append(name)
    return kept[::-1]
