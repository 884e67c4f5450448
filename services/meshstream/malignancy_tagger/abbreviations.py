"""Abbreviations that a text defines, by the method of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from meshstream.malignancy_tagger.words import plain

_BRACKETED = re.compile(r"[(\[（]\s?(\w[\w\-‐‑/+]{1,11})\s?[)\]）;,]")
_CLAUSE_END = re.compile(r".*(?:[.;:!?]\s|[()\[\]])", re.DOTALL)
_WORD = re.compile(r"\w+")
_LONGEST = 120


class Definition(NamedTuple):
    """`short` stands at `short_start`, and its long form at characters `start` to `end`."""

    short: str
    short_start: int
    start: int
    end: int


def definitions(text: str) -> Iterator[Definition]:
    for match in _BRACKETED.finditer(text):
        short = match[1]
        letters = [each for each in plain(singular(short)).lower() if each.isalnum()]
        if short[1:].islower() or not any(map(str.isupper, short)):
            continue
        opening = max(match.start() - _LONGEST, 0)
        if clause_end := _CLAUSE_END.match(text, opening, match.start()):
            opening = clause_end.end()
        words = list(_WORD.finditer(text, opening, match.start()))
        words = words[-min(len(letters) + 5, 2 * len(letters)) :]
        first = _first_word(letters, [word[0].lower() for word in words])
        if first is not None:
            yield Definition(short, match.start(1), words[first].start(), words[-1].end())


def singular(short: str) -> str:
    return short.removesuffix("s") if len(short) > 2 else short


def _first_word(letters: list[str], words: list[str]) -> int | None:
    """Find the letters in order, from the back. The first one must begin a word."""
    initials = [word[0] for word in words[-len(letters) :]]
    # Initials may be out of order, as in "hepatic cell carcinoma (CHC)".
    if letters and sorted(initials) == sorted(letters):
        return len(words) - len(letters)
    remaining = list(letters)
    for at in reversed(range(len(words))):
        for place in reversed(range(len(words[at]))):
            if remaining and words[at][place] == remaining[-1]:
                if len(remaining) > 1:
                    remaining.pop()
                elif place == 0:
                    return at
    return None
