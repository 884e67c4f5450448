"""What the words around a match say of it: that a list goes on, or that it is part of a name."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshstream.tokenizer.phrases import Phrases
from meshstream_shared.arrays.lexicon import Tokens
from meshstream_shared.text.forms import STOP_WORDS, WORD, form_of, forms_in
from meshstream_shared.work import MATCH, MatchKind

_DESIGNATOR = r"(?:[IVX]{1,4}|[A-Z]|\d{1,2})\b"
_ENDS_IN_DESIGNATOR = re.compile(rf"(?<=[ -]){_DESIGNATOR}$")
_NEXT_IN_LIST = re.compile(
    rf"(?:,? (?:and|or|and/or) |, ?|/)-?({_DESIGNATOR})(?![-.,]?\w\w|[.,]\d|%)"
)
_LONGEST_DESIGNATOR = 4
_LONGEST_LIST = 8
_NAME_GOES_ON = re.compile(r" [A-Z][a-z]|-\d")
_SENTENCE_ENDS = (".", ":", "?", "!")


def listed_twins(
    texts: list[str], owners: NDArray[np.int64], matches: NDArray[Any], phrases: Phrases
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """Hepatitis C in "hepatitis B and C": the number of each one's text, and its MATCH record."""
    several = (matches["longest"] == 1) & (matches["words"] > 1)
    listed = [
        (owner, key, match)
        for owner, match in zip(owners[several].tolist(), matches[several].tolist(), strict=True)
        for key, match in _continued(texts[owner], match)
    ]
    numbers = phrases.lexicon.numbers(Tokens.of([key for _, key, _ in listed]).keys)
    twins = np.array([match for _, _, match in listed], MATCH)[numbers >= 0]
    twins["phrase"] = numbers[numbers >= 0]
    twins["row"], twins["kind"] = phrases.rows[twins["phrase"]], phrases.kinds[twins["phrase"]]
    return np.array([owner for owner, _, _ in listed], np.int64)[numbers >= 0], twins


def _continued(text: str, match: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    row, phrase, start, end, *rest = match
    if last := _ENDS_IN_DESIGNATOR.search(text, max(start, end - _LONGEST_DESIGNATOR), end):
        stem = "".join(forms_in(text[start : last.start()]))
        for _ in range(_LONGEST_LIST):
            if not (following := _NEXT_IN_LIST.match(text, end)):
                return
            end = following.end()
            yield stem + form_of(following[1]), (row, phrase, start, end, *rest)


def inside_proper_names(
    texts: list[str], owners: NDArray[np.int64], matches: NDArray[Any]
) -> list[int]:
    """Which matches are one word of a name, as a drug's brand is in "the Cyclop Nature Reserve"."""
    single = (matches["words"] == 1) & (matches["kind"] == MatchKind.ENTRY_TERM)
    spans = zip(
        *(each[single].tolist() for each in (owners, matches["start"], matches["end"])), strict=True
    )
    sentence_case: dict[int, bool] = {}
    places = []
    for place, (owner, start, end) in zip(np.flatnonzero(single).tolist(), spans, strict=True):
        text = texts[owner]
        is_capitalized = text[start].isupper() and text[start + 1 : end].islower()
        if not (is_capitalized and _NAME_GOES_ON.match(text, end)):
            continue
        if start < 2 or text[start - 2] in _SENTENCE_ENDS:
            continue
        if owner not in sentence_case:
            lower_case = filter(str.islower, WORD.findall(text))
            sentence_case[owner] = any(len(w) > 3 and w not in STOP_WORDS for w in lower_case)
        if sentence_case[owner]:
            places.append(place)
    return places
