"""MTag's features. All but the lexicon's marks depend on one word, which makes them cacheable."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence

from meshstream.malignancy_tagger.lexicon import Lexicon, TermMatcher, loose
from meshstream.malignancy_tagger.terminology import is_head, is_lookalike
from meshstream.malignancy_tagger.words import LONGEST_WORD, acronym, plain, stem

REACH = 2
"""How many tokens to each side a word's features bear on. Its n-grams bear on one."""
OFFSETS = range(-REACH, REACH + 1)
MARKS = ("term:alone", "term:first", "term:inside", "term:last")

_SHAPE = str.maketrans(
    string.ascii_uppercase + string.ascii_lowercase + string.digits, "A" * 26 + "a" * 26 + "0" * 10
)
_RUN = re.compile(r"(.)(?=\1\1)")
_GRAM_SLICES = [
    [slice(at, at + size) for size in (2, 3, 4) for at in range(length - size + 1)]
    for length in range(LONGEST_WORD + 3)
]


class Features:
    """With a lexicon, the domain features are added to the general ones."""

    def __init__(self, lexicon: Lexicon | None) -> None:
        self._lexicon = lexicon
        self._matcher = TermMatcher(lexicon) if lexicon else None
        self._classes: defaultdict[str, list[str]] = defaultdict(list)
        for name, members in lexicon.word_classes.items() if lexicon else ():
            for member in members:
                self._classes[member].append(f"class:{name}")

    def of_word(self, word: str) -> tuple[list[str], list[str]]:
        """The features of the whole word, and its character n-grams."""
        written = plain(word[:LONGEST_WORD])[:LONGEST_WORD]
        lower, form = written.lower(), stem(word)
        whole = [
            f"word:{lower}",
            f"stem:{form}",
            f"shape:{_RUN.sub('', written.translate(_SHAPE))}",
        ]
        if self._lexicon:
            whole += self._classes.get(form, ())
            if is_head(form):
                whole.append("class:head")
            elif is_lookalike(form):
                whole.append("class:lookalike")
            if acronym(written) in self._lexicon.acronyms:
                whole.append("class:acronym")
        padded = f"<{lower}>"
        return whole, [padded[at] for at in _GRAM_SLICES[len(padded)]] if len(lower) > 1 else []

    def marks(self, forms: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The tokens that lie in a term of the lexicon, each with its place in MARKS."""
        for first, stop in self._matcher.spans(forms) if self._matcher else ():
            if stop - first == 1:
                yield first, 0
            else:
                yield first, 1
                yield from ((at, 2) for at in range(first + 1, stop - 1))
                yield stop - 1, 3


class Attributes:
    """The features of each token and its neighbors, spelled out as CRFsuite takes them."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._by_offset: dict[str, list[list[str]]] = {}

    def of(self, words: Sequence[str]) -> list[list[str]]:
        tokens = [["0|bias:all"] for _ in words]
        marks = dict(self._features.marks([loose(word) for word in words]))
        for at, word in enumerate(words):
            for offset, names in zip(OFFSETS, self._of_word(word), strict=True):
                if 0 <= at - offset < len(words):
                    tokens[at - offset] += names
                    if at in marks:
                        tokens[at - offset].append(f"{offset}|{MARKS[marks[at]]}")
        return tokens

    def _of_word(self, word: str) -> list[list[str]]:
        if word not in self._by_offset:
            whole, grams = self._features.of_word(word)
            self._by_offset[word] = [
                [
                    f"{offset}|{name}"
                    for name in (whole + grams if abs(offset) <= GRAM_REACH else whole)
                ]
                for offset in OFFSETS
            ]
        return self._by_offset[word]


GRAM_REACH = 1
