"""MTag's features. All but the lexicon's marks depend on one word, which makes them cacheable."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from meshstream.malignancy_tagger.lexicon import Lexicon, TermMatcher, canonical
from meshstream.malignancy_tagger.ngrams import ngrams
from meshstream.malignancy_tagger.terminology import is_head, is_lookalike
from meshstream.malignancy_tagger.words import MAX_WORD_CHARACTERS, acronym, stem
from meshstream_shared.text.normalization import normalize

WINDOW_RADIUS = 2
"""How many tokens to each side a word's features bear on. Its n-grams bear on one."""
OFFSETS = range(-WINDOW_RADIUS, WINDOW_RADIUS + 1)
MARKS = ("term:alone", "term:first", "term:inside", "term:last")

_SHAPE = bytes.maketrans(
    (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode(),
    b"A" * 26 + b"a" * 26 + b"0" * 10,
)
_RUN = re.compile(r"(.)(?=\1\1)")
BIAS = "bias:all"


class Features:
    """With a lexicon, the domain features are added to the general ones."""

    def __init__(self, lexicon: Lexicon | None) -> None:
        self._lexicon = lexicon
        self._matcher = TermMatcher(lexicon) if lexicon else None
        self.keywords = self._matcher.keywords if self._matcher else set()
        self._classes: dict[str, tuple[str, ...]] = {}
        for name, members in lexicon.word_classes.items() if lexicon else ():
            feature = (f"class:{name}",)
            self._classes |= {each: self._classes.get(each, ()) + feature for each in members}

    def of_word(self, word: str) -> tuple[list[str], str, str]:
        """The whole word's features, the spelling to take n-grams from, and the canonical form."""
        written = normalize(word[:MAX_WORD_CHARACTERS])
        lower = written.lower()
        form = stem(word)
        shape = _shape(written.encode("ascii", "replace").translate(_SHAPE))
        whole = [f"word:{lower}", f"stem:{form}", shape]
        if self._lexicon:
            whole += self._classes.get(form, ())
            if is_head(form):
                whole.append("class:head")
            elif is_lookalike(form):
                whole.append("class:lookalike")
            if written != lower and acronym(written) in self._lexicon.acronyms:
                whole.append("class:acronym")
        return whole, lower, canonical(form)

    def marks(
        self, forms: Sequence[str], keywords_at: Iterable[int] | None = None
    ) -> Iterator[tuple[int, int]]:
        """The tokens that lie in a term of the lexicon, each with its place in MARKS."""
        for first, stop in self._matcher.spans(forms, keywords_at) if self._matcher else ():
            if stop - first == 1:
                yield first, 0
            else:
                yield first, 1
                yield from ((at, 2) for at in range(first + 1, stop - 1))
                yield stop - 1, 3


@lru_cache(maxsize=1 << 12)
def _shape(pattern: bytes) -> str:
    """Capitals, small letters and digits as A, a and 0, with no run longer than two."""
    return f"shape:{_RUN.sub('', pattern.decode())}"


class Attributes:
    """The features of each token and its neighbors, spelled out as CRFsuite takes them."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._by_offset: dict[str, list[list[str]]] = {}

    def of(self, words: Sequence[str]) -> list[list[str]]:
        tokens = [[f"0|{BIAS}"] for _ in words]
        marks = dict(self._features.marks([canonical(stem(word)) for word in words]))
        for at, word in enumerate(words):
            for offset, names in zip(OFFSETS, self._of_word(word), strict=True):
                if 0 <= at - offset < len(words):
                    tokens[at - offset] += names
                    if at in marks:
                        tokens[at - offset].append(f"{offset}|{MARKS[marks[at]]}")
        return tokens

    def _of_word(self, word: str) -> list[list[str]]:
        if word not in self._by_offset:
            whole, spelling, _ = self._features.of_word(word)
            near = whole + ngrams(spelling)
            self._by_offset[word] = [
                [f"{offset}|{name}" for name in (near if abs(offset) <= 1 else whole)]
                for offset in OFFSETS
            ]
        return self._by_offset[word]
