"""One spelling for each word, and its stem for searching."""

import re

from meshstream_shared.text.caching import text_cache
from meshstream_shared.text.normalization import decompose
from meshstream_shared.text.stemming import GENERAL

# A word takes in its possessive ending, combining accents and soft hyphens.
WORD = re.compile(r"[^\W_]++(?:[\u0300-\u036f\xad][^\W_]*+|['’][sS]\b)*+")
# The same words where a text is ASCII, in half the time.
_ASCII_WORD = re.compile(r"[0-9A-Za-z][0-9A-Za-z]*+(?:'[sS]\b)*+")
_POSSESSIVE = re.compile(r"['’][sS]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

STOP_WORDS = frozenset(
    """a about above across after again against all almost along also although always am among an
    and another any are around as at be because been before being below between both but by can
    could did do doe does done due during each either else even ever every few for from further
    had has have having he her here herein his how however if in into is it its itself just less
    many may might more moreover most much must neither no nor not now of off often on once one
    only onto or other otherwise our out over own per rather same several shall she should since
    so some still such than that the their them then there thereby therefore these they this those
    though three through throughout thus to too toward two under until up upon us use used using
    versus very via vs was we well were what when where whereas whether which while who whom whose
    why will with within without would yet aim background conclusion method objective purpose
    result showed shown study""".split()  # noqa: SIM905
)

_GREEK = str.maketrans(
    dict(
        zip(
            "αβγδεζηθκλμπστω",
            "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu pi sigma tau omega".split(),  # noqa: E501, SIM905
            strict=True,
        )
    )
)
_SUFFIX = re.compile(
    r"(?<=[a-z]{4})"
    r"(?:iz(?:ation|ing|ed|e)|at(?:ion|ing|ive|ory|ed|e)|ically|ical|ally|ing|ion|ity|ive|ous"
    r"|ial|ian|ium|ed|ic|al|ar|ia|is|us|um|ly|[aeiy])$"
)
# In UTF-8 bytes a character. A ligature that stands for a whole phrase, as U+FDFA does, would make
# the record many times the size of its text.
_MAX_EXPANSION = 10


@text_cache
def form_of(word: str) -> str:
    """Lower case, American, singular and without accents. Never empty, and holds no space."""
    if not word.isalnum():
        word = _POSSESSIVE.sub("", word)
    form = word.casefold()
    if not form.isascii():
        letters = _NOT_ALPHANUMERIC.sub("", decompose(word).casefold().translate(_GREEK))
        if 0 < len(letters.encode()) <= _MAX_EXPANSION * len(word):
            form = letters
    if word.isupper() and len(word) <= 4:
        return form  # AIDS is no plural
    return GENERAL.stem(form)


def term_of(form: str) -> str:
    """A light stem, or nothing for a word that is no use in a search."""
    if len(form) < 2 or form in STOP_WORDS or form.isdigit():
        return ""
    return _SUFFIX.sub("", form)


_cached_term_of = text_cache(term_of)


def words_in(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else WORD).findall(text)


def forms_in(text: str) -> list[str]:
    return list(map(form_of, words_in(text)))


def terms_among(forms: list[str]) -> str:
    return " ".join(filter(None, map(_cached_term_of, forms)))
