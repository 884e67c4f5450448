"""The table of everything that a heading is called."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream.tokenizer.forms import STOP_WORDS, forms_in
from meshstream_shared.arrays.lexicon import Lexicon, Tokens
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.work import MatchKind

MAX_WORDS = 8
_QUALIFICATION = re.compile(r" \([^()]*\)$| as Topic$")


class Phrases(NamedTuple):
    """A phrase is keyed by its words run together, so "IL-6" finds "IL6" and the reverse."""

    lexicon: Lexicon
    rows: NDArray[np.int32]
    kinds: NDArray[np.uint8]
    words: NDArray[np.uint8]

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        meanings: dict[str, tuple[MatchKind, int, int]] = {}
        for row, descriptor in enumerate(vocabulary):
            for name, kind in names_of(descriptor):
                forms = forms_in(name)
                key = "".join(forms)
                if len(key) > 1 and len(forms) <= MAX_WORDS and not _is_noise(key, kind):
                    meaning = (kind, row, len(forms))
                    # Of two headings with one phrase, the one that it names more directly wins.
                    meanings[key] = min(meaning, meanings.get(key, meaning))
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
        if term.isupper() and term.isalpha() and len(term) <= 5:
            kind = MatchKind.ACRONYM
        yield _uninverted(term), kind
        if (bare := _QUALIFICATION.sub("", term)) != term:
            yield _uninverted(bare), MatchKind.VARIANT


def _uninverted(term: str) -> str:
    return " ".join(reversed(term.split(", ")))


def _is_noise(key: str, kind: MatchKind) -> bool:
    return key.isdigit() or (key in STOP_WORDS and kind != MatchKind.ACRONYM)
