"""From a text or a name to the forms of its words, and from those to search terms."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, Self

from meshstream.tokenizer.designators import (
    designated_name_terms,
    designated_terms,
    in_other_numerals,
)
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.search.term_schemes import DESIGNATED_STEMS, LIGHT_STEMS
from meshstream_shared.text.forms import STOP_WORDS, form_of, term_of, terms_among, words_in

_LONGEST_SYMBOL = 5
# A title in capitals has none, though it may keep the small letters of mRNA, Ca or TGF-β.
_RUNNING_WORD = re.compile(r"\b(?:[A-Z][a-z]|[a-z])[a-z]+\b")
_IN_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
_PERSON_OF_SEX = {"male": "man", "female": "woman"}


class TermScheme(NamedTuple):
    """Each function takes forms, and gives terms with spaces between them."""

    of_text: Callable[[list[str]], str]
    of_name: Callable[[list[str]], str]
    reads_context: bool = False
    """Whether capitals, numerals, lists and the words around an age decide what is matched."""


def _light_stems_of_name(forms: list[str]) -> str:
    """Numbers and letters stay in, although no text's terms have them, so that "protein 2" never
    passes for present in a text about "protein 4"."""
    return " ".join(term_of(form) or form for form in forms if form not in STOP_WORDS)


TERM_SCHEMES = {
    LIGHT_STEMS: TermScheme(terms_among, _light_stems_of_name),
    DESIGNATED_STEMS: TermScheme(designated_terms, designated_name_terms, reads_context=True),
}


class Analyzer:
    """`symbols` are spelled like a heading's name, and mean something else in capitals: CAT, FISH.

    The form of one keeps its capitals, so no stage takes it for the ordinary word.
    """

    def __init__(self, scheme: str, symbols: Collection[str] = ()) -> None:
        self.name = scheme
        self.scheme = TERM_SCHEMES[scheme]
        self.symbols = frozenset(symbols)

    @classmethod
    def of(cls, vocabulary: Vocabulary, scheme: str) -> Self:
        return cls(
            scheme, set(_homographs(vocabulary)) if TERM_SCHEMES[scheme].reads_context else ()
        )

    def recased(self, text: str) -> str:
        """Capitals say nothing where a whole title is set in them: "IN RATS" holds no acronym.

        So only the words that may be one keep theirs. Every character stays in its place.
        """
        if not self.scheme.reads_context or _RUNNING_WORD.search(text):
            return text
        return _IN_CAPITALS.sub(lambda word: self._recased_word(word[0]), text)

    def forms(self, words: list[str]) -> list[str]:
        """Of a recased text's words, one for one."""
        if self.symbols.isdisjoint(words):
            return list(map(form_of, words))
        return self._with_symbols(words)

    def terms(self, text: str) -> str:
        return self.scheme.of_text(self.forms(words_in(self.recased(text))))

    def spellings(self, name: str) -> Iterator[list[str]]:
        """The forms of a name as it stands, and then as a text may have it."""
        words = words_in(name)
        yield (forms := list(map(form_of, words)))
        if not (forms and self.scheme.reads_context):
            return
        if not self.symbols.isdisjoint(words):
            yield self._with_symbols(words)
        if (renumbered := in_other_numerals(forms)) != forms:
            yield renumbered
        if len(forms) > 1 and forms[0] in _PERSON_OF_SEX:
            yield [*forms[1:], "in", _PERSON_OF_SEX[forms[0]]]

    def _recased_word(self, word: str) -> str:
        is_ordinary = len(word) > _LONGEST_SYMBOL or word in self.symbols
        return word.lower() if is_ordinary or word.lower() in STOP_WORDS else word

    def _with_symbols(self, words: list[str]) -> list[str]:
        return [form_of(word).upper() if word in self.symbols else form_of(word) for word in words]


def _homographs(vocabulary: Vocabulary) -> Iterator[str]:
    for descriptor in vocabulary:
        for name in (descriptor.name, *descriptor.entry_terms):
            if name.isalpha() and name.isascii() and name[1:].islower():
                spellings = (name.lower(), form_of(name))
                yield from (
                    each.upper()
                    for each in spellings
                    if len(each) <= _LONGEST_SYMBOL and each not in STOP_WORDS
                )
