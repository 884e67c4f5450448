"""Tokens, and the forms under which their spellings compare equal."""

import re
from functools import cached_property

from meshstream_shared.text.caching import text_cache
from meshstream_shared.text.normalization import ACCENTS, INVISIBLE, normalize
from meshstream_shared.text.stemming import ONCOLOGY

# "antitumor" is cut as "anti-tumor" is, since some corpora tag its second half.
_PREFIX = "[aA]nti(?=tumo|cancer)"
_TOKEN = re.compile(rf"{_PREFIX}|\w+(?:[{ACCENTS}]+\w*|[{INVISIBLE}]+\w+)*|[^\s{INVISIBLE}]")
_ASCII_SIGNS = [(sign, f" {sign} ") for sign in map(chr, range(128)) if re.match(r"[^\w\s]", sign)]
MAX_WORD_CHARACTERS = 48


class Passage:
    """A text and its tokens: runs of letters and digits, and single other characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.written = tokens(text)
        # Capitals mark an abbreviation, but say nothing where a whole title is set in them.
        in_capitals = text.isupper() and any(len(w) > 6 and w.isalpha() for w in self.written)
        self.words = [word.lower() for word in self.written] if in_capitals else self.written

    @cached_property
    def ends(self) -> list[int]:
        find, at = self.text.find, 0
        return [at := find(word, at) + len(word) for word in self.written]

    @property
    def starts(self) -> list[int]:
        return [end - len(word) for end, word in zip(self.ends, self.written, strict=True)]

    def characters(self, first: int, stop: int) -> tuple[int, int]:
        """The offsets of the tokens from `first` up to, but without, `stop`."""
        return self.ends[first] - len(self.written[first]), self.ends[stop - 1]


def tokens(text: str) -> list[str]:
    if not text.isascii() or "ntitumo" in text or "nticancer" in text:
        return _TOKEN.findall(text)
    # The same tokens, in a third of the time.
    for sign, spaced in _ASCII_SIGNS:
        if sign in text:
            text = text.replace(sign, spaced)
    return text.split()


@text_cache
def stem(word: str) -> str:
    """Lower case, singular and American: "Leukaemias" is "leukemia"."""
    return ONCOLOGY.stem(normalize(word[:MAX_WORD_CHARACTERS]).lower())


def stems(text: str) -> list[str]:
    return [stem(word) for word in tokens(text)]


def acronym(word: str) -> str | None:
    """The singular of a word that is written like an abbreviation, such as "GISTs" or "PCa"."""
    if len(word) > 10 or word[1:].islower() or sum(map(str.isupper, word)) < 2:
        return None
    return word.removesuffix("s")
