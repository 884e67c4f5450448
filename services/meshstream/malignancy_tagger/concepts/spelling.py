"""The table's spelling of a word that is one slip away from it, such as "schwanoma"."""

import re
from collections import defaultdict
from collections.abc import Iterable

from meshstream.malignancy_tagger.terminology import is_lookalike
from meshstream.malignancy_tagger.words import stem

# Shorter words, and words that start differently, are too often other words: "macro" and "micro".
_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{7,}\b")
_SAME_LETTERS = 2


class Speller:
    def __init__(self, stems: Iterable[str]) -> None:
        self._known = frozenset(stems)
        self._similar: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for each in self._known:
            for length in range(len(each) - 1, len(each) + 2):
                self._similar[each[:_SAME_LETTERS], length].append(each)

    def corrected(self, name: str) -> str:
        return _LONG_WORD.sub(lambda word: self._nearest(stem(word[0])) or word[0], name)

    def _nearest(self, form: str) -> str | None:
        if form in self._known or is_lookalike(form):
            return None
        similar = self._similar.get((form[:_SAME_LETTERS], len(form)), ())
        near = [each for each in similar if _is_a_slip(form, each)]
        # A changed letter too often makes a word of its own: "extramural" is not "extradural".
        is_sure = len(near) == 1 and (len(near[0]) != len(form) or sorted(near[0]) == sorted(form))
        return near[0] if is_sure else None


def _is_a_slip(one: str, other: str) -> bool:
    """Whether a letter is added, dropped or changed, or two have changed places."""
    pairs = enumerate(zip(one, other, strict=False))
    same = next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
    one, other = one[same:], other[same:]
    is_transposed = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_transposed or one[1:] in (other, other[1:]) or one == other[1:]
