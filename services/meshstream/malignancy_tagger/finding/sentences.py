"""The sentences that may name a tumor. Most texts have none, and are never cut into tokens."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping

from meshstream.malignancy_tagger.finding.word_scan import WordScan
from meshstream.malignancy_tagger.words import ascii_words, stem, unglued
from meshstream_shared.text.caching import text_cache
from meshstream_shared.text.normalization import ACCENTS, INVISIBLE, normalize

_SENTENCE_END = re.compile(r"\. (?=[A-Z])")
_ROOTS = ("tumo", "cancer", "carcino", "neoplas", "malignanc", "oncogenesis")
_FOR_A_TUMOR = re.compile(
    rf"{'|'.join(_ROOTS)}|leu[kc]a?em|oma(?:s|ta|tos[ie]s)?+(?-i:(?![a-z]))", re.IGNORECASE
)
# Each match of that pattern has one of these.
_FRAGMENTS = [each.encode() for each in (*_ROOTS, "leuk", "leuc", "oma")]
# Accented letters, ligatures and wide letters, and what may stand unseen within a word.
_HIDES_A_WORD = re.compile(f"[À-ÖØ-öø-ɏﬀ-ﬆＡ-ｚ{ACCENTS}{INVISIBLE}]")


class SentenceFilter:
    """Keeps every sentence that has a word for a tumor, a keyword or an acronym, and a few more."""

    def __init__(self, keywords: Mapping[str, list[str]], acronyms: Collection[str]) -> None:
        """A keyword counts only in a text that has one of its companions too."""
        self._companions = {
            word: [each.encode() for each in companions] for word, companions in keywords.items()
        }
        self._acronyms = {f"{each}{ending}" for each in acronyms for ending in ("", "s")}
        spellings = (
            spelling
            for word in keywords
            for each in _spellings(word)
            for spelling in (each, each.capitalize(), each.upper())
        )
        self._scan = WordScan(map(str.encode, (*spellings, *self._acronyms)), _FRAGMENTS)
        self._needs = text_cache(self._needs_of)

    def kept(self, text: str) -> str:
        """The text with spaces for its other sentences, so that offsets hold. Empty if none is."""
        if not text.isascii() and _HIDES_A_WORD.search(text):
            return text if self._clues(normalize(text)) else ""
        clues = self._clues(text)
        if not clues:
            return ""
        starts = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
        pieces: list[str] = []
        written = 0
        for following in sorted({bisect_right(starts, clue) for clue in clues}):
            start, end = starts[following - 1], starts[following]
            pieces += " " * (start - written), text[start:end]
            written = end
        return "".join(pieces).ljust(len(text))

    def _clues(self, text: str) -> list[int]:
        """Where the words start that make a sentence worth reading."""
        words = ascii_words(text)
        clues, american = [], b""
        counts: dict[str, bool] = {}
        for start, end in self._scan.candidates(words):
            word = text[start:end]
            if word not in counts:
                is_enough, companions = self._needs(word)
                if companions and not american:
                    american = words.lower().replace(b"ae", b"e").replace(b"oe", b"e")
                counts[word] = is_enough or any(map(american.__contains__, companions))
            if counts[word]:
                clues.append(start)
        return clues

    def _needs_of(self, word: str) -> tuple[bool, list[bytes]]:
        """Whether the word is a clue by itself, and if not, the companions that make it one."""
        parts = unglued(word)
        if _FOR_A_TUMOR.search(word) or not self._acronyms.isdisjoint(parts):
            return True, []
        return False, [each for part in parts for each in self._companions.get(stem(part), ())]


def _spellings(stem: str) -> Iterator[str]:
    """The words that have this stem: "nevus" is also "naevus"."""
    british = (f"{stem[:at]}{vowel}{stem[at:]}" for at in _places_of_e(stem) for vowel in "ao")
    for each in (stem, *british):
        yield from (each, f"{each}s")


def _places_of_e(word: str) -> Iterator[int]:
    return (at for at, letter in enumerate(word) if letter == "e")
