"""Abbreviations that a text defines.

`bracketed_words` finds where one may be defined. `definitions` then finds its long form among the
words before it, as Schwartz and Hearst (2003) do. The tokenizer takes the MeSH phrase that it has
just matched for the long form, since the features of stored bundles count matches made that way.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from meshstream_shared.text.normalization import normalize

_BRACKETED_WORD = re.compile(r"[(\[（]\s?(\w[^\s()\[\]（）;,]*+)\s?[)\]）;,]")
_SHORT_FORM = re.compile(r"\w[\w\-‐‑/+]{1,11}")
_LONG_FORM_BRACKETED = re.compile(r"\(([^\W\d][\w ,'’‐‑-]{5,118})\)")
_LAST_WORD = re.compile(r"(?<![\w-])(\w[\w-]{1,11}) $")
_CLAUSE_END = re.compile(r".*(?:[.;:!?]\s|[()\[\]])", re.DOTALL)
_WORD = re.compile(r"\w+")
# "ovarian cancer (OR, 1.4)" defines nothing, though the letters fit.
_STATISTICS = {"OR", "HR", "RR", "CI", "SD", "SE", "SIR", "SMR", "AUC"}
_MAX_LONG_FORM = 120


class Definition(NamedTuple):
    """A short form, and the characters `start` to `end` that spell it out."""

    short: str
    start: int
    end: int


def bracketed_words(text: str) -> Iterator[re.Match[str]]:
    """Each "(GC)", "[GC]" or "(GC; ...", with the word as group 1."""
    return _BRACKETED_WORD.finditer(text)


def definitions(text: str) -> Iterator[Definition]:
    """Those of the form "gastric cancer (GC)", then those of the form "GC (gastric cancer)"."""
    for match in bracketed_words(text):
        if definition := _defined_before(text, match):
            yield definition
    for match in _LONG_FORM_BRACKETED.finditer(text):
        short = _LAST_WORD.search(text, max(match.start() - 13, 0), match.start())
        definition = short and _defined(short[1], text, *match.span(1))
        if definition and definition.start == match.start(1):
            yield definition


def long_form_before(text: str, start: int, end: int) -> Definition | None:
    """The definition, if these characters are the short form in its brackets."""
    match = _BRACKETED_WORD.match(text, max(start - 1, 0))
    return _defined_before(text, match) if match and match.span(1) == (start, end) else None


def singular(short: str) -> str:
    return short.removesuffix("s") if len(short) > 2 else short


def _defined_before(text: str, bracketed: re.Match[str]) -> Definition | None:
    if not _SHORT_FORM.fullmatch(bracketed[1]):
        return None
    opening = max(bracketed.start() - _MAX_LONG_FORM, 0)
    if clause_end := _CLAUSE_END.match(text, opening, bracketed.start()):
        opening = clause_end.end()
    return _defined(bracketed[1], text, opening, bracketed.start())


def _defined(short: str, text: str, start: int, end: int) -> Definition | None:
    """The last words between `start` and `end` that spell the short form out."""
    # "Pca" is an abbreviation, but a longer word with one capital is a name.
    if short in _STATISTICS or short == short.lower() or (len(short) > 3 and short[1:].islower()):
        return None
    letters = [each for each in normalize(singular(short)).lower() if each.isalnum()]
    words = list(_WORD.finditer(text, start, end))[-min(len(letters) + 5, 2 * len(letters)) :]
    first = _first_word(short, letters, [normalize(word[0]).lower() for word in words])
    return None if first is None else Definition(short, words[first].start(), words[-1].end())


def _first_word(short: str, letters: list[str], words: list[str]) -> int | None:
    in_order = _spelled_from(letters, words)
    # The small letters of "ccRCC" stand for words before those of its capitals.
    if short[0].islower() and in_order is not None:
        return in_order
    capitals = sorted(letter.lower() for letter in short if letter.isupper())
    # Initials may be out of order, as in "prostate cancer (CaP)".
    if len(capitals) > 1 and capitals == sorted(word[:1] for word in words[-len(capitals) :]):
        return len(words) - len(capitals)
    return in_order


def _spelled_from(letters: list[str], words: list[str]) -> int | None:
    """Find the letters in order, from the back. The first one must begin a word."""
    remaining = list(letters)
    for at in reversed(range(len(words))):
        for place in reversed(range(len(words[at]))):
            if remaining and words[at][place] == remaining[-1]:
                if len(remaining) > 1:
                    remaining.pop()
                elif place == 0:
                    return at
    return None
