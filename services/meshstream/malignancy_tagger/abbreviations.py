"""Abbreviations that a text defines, by the method of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from meshstream.malignancy_tagger.words import plain

_BRACKETED = re.compile(r"[(\[（]\s?(\w[\w\-‐‑/+]{1,11})\s?[)\]）;,]")
_CLAUSE_END = re.compile(r".*(?:[.;:!?]\s|[()\[\]])", re.DOTALL)
_WORD = re.compile(r"\w+")
# "ovarian cancer (OR, 1.4)" defines nothing, though the letters fit.
_STATISTICS = {"OR", "HR", "RR", "CI", "SD", "SE", "SIR", "SMR", "AUC"}
_LONGEST = 120


class Definition(NamedTuple):
    """A short form, and the characters `start` to `end` that spell it out."""

    short: str
    start: int
    end: int


def definitions(text: str) -> Iterator[Definition]:
    for match in _BRACKETED.finditer(text):
        short = match[1]
        letters = [each for each in plain(singular(short)).lower() if each.isalnum()]
        if short in _STATISTICS or short[1:].islower() or not any(map(str.isupper, short)):
            continue
        opening = max(match.start() - _LONGEST, 0)
        if clause_end := _CLAUSE_END.match(text, opening, match.start()):
            opening = clause_end.end()
        words = list(_WORD.finditer(text, opening, match.start()))
        words = words[-min(len(letters) + 5, 2 * len(letters)) :]
        first = _first_word(short, letters, [plain(word[0]).lower() for word in words])
        if first is not None:
            yield Definition(short, words[first].start(), words[-1].end())


def singular(short: str) -> str:
    return short.removesuffix("s") if len(short) > 2 else short


def _first_word(short: str, letters: list[str], words: list[str]) -> int | None:
    """Find the letters in order, from the back. The first one must begin a word."""
    capitals = sorted(letter.lower() for letter in short if letter.isupper())
    # Initials may be out of order, as in "prostate cancer (CaP)".
    if len(capitals) > 1 and capitals == sorted(word[:1] for word in words[-len(capitals) :]):
        return len(words) - len(capitals)
    remaining = list(letters)
    for at in reversed(range(len(words))):
        for place in reversed(range(len(words[at]))):
            if remaining and words[at][place] == remaining[-1]:
                if len(remaining) > 1:
                    remaining.pop()
                elif place == 0:
                    return at
    return None
