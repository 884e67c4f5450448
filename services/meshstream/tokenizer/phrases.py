"""The table of everything that a heading is called."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream.tokenizer.analyzer import Analyzer
from meshstream_shared.arrays.lexicon import Lexicon, Tokens
from meshstream_shared.arrays.sieve import Sieve
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.text.forms import STOP_WORDS
from meshstream_shared.work import MatchKind

MAX_WORDS = 8
_QUALIFICATION = re.compile(r" \([^()]*\)$| as Topic$")


class _Table(NamedTuple):
    lexicon: Lexicon
    rows: NDArray[np.int32]
    kinds: NDArray[np.uint8]
    words: NDArray[np.uint8]


class Phrases(_Table):
    """A phrase is keyed by its words run together, so "IL-6" finds "IL6" and the reverse."""

    @cached_property
    def sieve(self) -> Sieve:
        return Sieve(self.lexicon)

    @classmethod
    def of(cls, vocabulary: Vocabulary, analyzer: Analyzer) -> Self:
        meanings: dict[str, tuple[MatchKind, int, int]] = {}
        for row, descriptor in enumerate(vocabulary):
            for name, kind in names_of(descriptor):
                for number, forms in enumerate(analyzer.spellings(name)):
                    if key := phrase_key(forms, kind):
                        # A respelling never takes a phrase from the heading that it truly names.
                        is_variant = number and kind != MatchKind.ACRONYM
                        meaning = (MatchKind.VARIANT if is_variant else kind, row, len(forms))
                        # Of two headings with one phrase, the one that it names more directly wins.
                        meanings[key] = min(meaning, meanings.get(key, meaning))
        return cls.keyed(meanings)

    @classmethod
    def keyed(cls, meanings: Mapping[str, tuple[MatchKind, int, int]]) -> Self:
        """From each key's kind, row and number of words."""
        keys = Tokens.of(list(meanings)).keys
        order = np.argsort(keys)
        kinds, rows, words = np.array(list(meanings.values())).reshape(-1, 3)[order].T
        return cls(
            Lexicon.of(keys[order]), rows.astype("i4"), kinds.astype("u1"), words.astype("u1")
        )


def names_of(descriptor: Descriptor) -> Iterator[tuple[str, MatchKind]]:
    """The name and entry terms as running text has them: "Anemia, Aplastic" is turned round."""
    if descriptor.tree_numbers and all(number[0] == "V" for number in descriptor.tree_numbers):
        return  # publication types, which indexers never give as headings
    for term in (descriptor.name, *descriptor.entry_terms):
        kind = MatchKind.NAME if term is descriptor.name else MatchKind.ENTRY_TERM
        if is_acronym(term):
            kind = MatchKind.ACRONYM
        yield uninverted(term), kind
        if (bare := _QUALIFICATION.sub("", term)) != term:
            yield uninverted(bare), MatchKind.VARIANT


def uninverted(term: str) -> str:
    return " ".join(reversed(term.split(", ")))


def is_acronym(term: str) -> bool:
    return term.isupper() and term.isalpha() and len(term) <= 5


def phrase_key(forms: list[str], kind: MatchKind) -> str:
    """Empty for a name that is too long, or that would match everywhere."""
    key = "".join(forms)
    is_noise = key.isdigit() or (key in STOP_WORDS and kind != MatchKind.ACRONYM)
    return key if len(key) > 1 and len(forms) <= MAX_WORDS and not is_noise else ""
