"""Tokens, and the forms under which their spellings compare equal."""

import re
import string
from functools import cached_property
from itertools import chain, filterfalse

from meshstream.malignancy_tagger.terminology import word_set
from meshstream_shared.text.caching import text_cache
from meshstream_shared.text.normalization import ACCENTS, INVISIBLE, normalize
from meshstream_shared.text.stemming import ONCOLOGY

# "antitumor" is cut as "anti-tumor" is, since some corpora tag its second half.
_PREFIX = "[aA]nti(?=tumo|cancer)"
_TOKEN = re.compile(rf"{_PREFIX}|\w+(?:[{ACCENTS}]+\w*|[{INVISIBLE}]+\w+)*|[^\s{INVISIBLE}]")
_ASCII_SIGNS = [(sign, f" {sign} ") for sign in map(chr, range(128)) if re.match(r"[^\w\s]", sign)]
_SIGNS = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))
_WITHOUT_SIGNS = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
MAX_WORD_CHARACTERS = 48
_LABELS = (
    "ABSTRACT|AIMS?|BACKGROUND|CONCLUSIONS?|DESIGN|DISCUSSION|FINDINGS|IMPORTANCE|INTRODUCTION"
    "|METHODS?|OBJECTIVES?|PATIENTS|PURPOSE|RESULTS?|SUMMARY"
)
# What ends the first of two words: a section's label, small letters before a capital, or a word
# for a tumor before a reference's number.
_GLUE = re.compile(
    rf"^(?:{_LABELS})(?=[A-Z][A-Za-z])|[a-z]{{3}}(?=[A-Z][A-Za-z])"
    r"|(?:oma|cancer|tumou?r|emia|neoplasm)s?(?=\d+$)"
)
FUNCTION_WORDS = {
    ONCOLOGY.stem(word)
    for word in word_set(
        """a after against also although among an and any anywhere are arose as at be because been
        before being between but by can could despite develop did do does due during either
        elsewhere except exist following for found from gave had has have however if in including
        into is it led made may might must neither no nor not occur of on once only or other over
        per present prior receiving remain seen should show shown since so such than that the their
        then there these they this though through to took under undergoing underwent until upon
        using versus vs was we were when where whereas which while who whose will with within
        without would yet"""
    )
}


class Passage:
    """A text and its tokens: runs of letters and digits, and single other characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.written = tokens(text)
        unusual = chain(
            filterfalse(str.islower, self.written), filterfalse(str.isalpha, self.written)
        )
        if any(map(_is_glued, unusual)):
            self.written = [part for word in self.written for part in unglued(word)]
        # Capitals mark an abbreviation, but say nothing where a whole title is set in them.
        in_capitals = text.isupper() and any(len(w) > 6 and w.isalpha() for w in self.written)
        self.words = [word.lower() for word in self.written] if in_capitals else self.written
        self.stems = [*map(stem, self.written)]

    @cached_property
    def ends(self) -> list[int]:
        find, at = self.text.find, 0
        return [at := find(word, at) + len(word) for word in self.written]

    @property
    def starts(self) -> list[int]:
        return [end - len(word) for end, word in zip(self.ends, self.written, strict=True)]

    def is_plural(self, at: int) -> bool:
        return self.written[at].lower() == f"{self.stems[at]}s" and self.stems[at] != "pancrea"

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


def ascii_words(text: str) -> bytes:
    """A byte for each character: a space for all but ASCII's letters and digits."""
    return text.encode("ascii", "replace").translate(_WITHOUT_SIGNS)


@text_cache
def _is_glued(word: str) -> bool:
    """Whether an exporter ran two words together: "BackgroundBreast", "METHODSWe", "cancer12"."""
    is_plain = len(word) > MAX_WORD_CHARACTERS or (word.isalpha() and word[1:].islower())
    return not is_plain and _GLUE.search(word) is not None


def unglued(word: str) -> list[str]:
    return _GLUE.sub(r"\g<0> ", word).split() if _is_glued(word) else [word]


def is_content_word(stem: str) -> bool:
    """Whether it can be a noun that the word before it describes, as in "tumor capsule"."""
    is_verb_or_adverb = stem.endswith(("ed", "ly")) and len(stem) > 4
    return stem.isalpha() and stem not in FUNCTION_WORDS and not is_verb_or_adverb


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
