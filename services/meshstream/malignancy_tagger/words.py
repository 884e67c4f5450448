"""Tokens, and the forms under which their spellings compare equal."""

import re
import unicodedata
from functools import cached_property, lru_cache
from itertools import accumulate

# Soft hyphens and zero-width characters come with text that was copied from a PDF or a page.
_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"
_ACCENTS = "\u0300-\u036f"
# "antitumor" is cut as "anti-tumor" is, since some corpora tag its second half.
_TOKEN = re.compile(
    rf"([aA]nti(?=tumo|cancer)|\w+(?:[{_ACCENTS}]+\w*|[{_INVISIBLE}]+\w+)*|[^\s{_INVISIBLE}])"
)
_UNSEEN = re.compile(f"[{_ACCENTS}{_INVISIBLE}]")
_PUNCTUATION = str.maketrans("‐‑‒–−‘’ʼ`", "-----''''")
_BRITISH = re.compile(r"[ao](?=e\w\w)|(?<=tumo)u")
_PLURAL = re.compile(r"(?<=oma)ta$|(?<=\w\w[^sui])s$")
_IRREGULAR = {
    "metastases": "metastasis",
    "micrometastases": "micrometastasis",
    "nevi": "nevus",
    "testes": "testis",
    "leucemia": "leukemia",
    "leucemias": "leukemia",
    "hodgkins": "hodgkin",
    "kaposis": "kaposi",
}
LONGEST_WORD = 48


class Passage:
    """A text and its tokens: runs of letters and digits, and single other characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces = _TOKEN.split(text)
        self.written = self._pieces[1::2]
        # Capitals mark an abbreviation, but say nothing where a whole title is set in them.
        self.in_capitals = text.isupper() and any(
            len(word) > 6 and word.isalpha() for word in self.written
        )
        self.words = [word.lower() for word in self.written] if self.in_capitals else self.written

    @cached_property
    def _edges(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    @property
    def starts(self) -> list[int]:
        return self._edges[:-1:2]

    @property
    def ends(self) -> list[int]:
        return self._edges[1::2]

    def characters(self, first: int, stop: int) -> tuple[int, int]:
        """The offsets of the tokens from `first` up to, but without, `stop`."""
        return self._edges[2 * first], self._edges[2 * stop - 1]


def plain(text: str) -> str:
    """Without accents, ligatures, invisible characters or typographic punctuation."""
    if text.isascii():
        return text
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", text)).translate(_PUNCTUATION)


@lru_cache(maxsize=1 << 12)
def stem(word: str) -> str:
    """Lower case, singular and American: "Leukaemias" is "leukemia"."""
    folded = _BRITISH.sub("", plain(word[:LONGEST_WORD]).lower())
    if not folded.endswith(("s", "ta", "cemia")):
        return folded
    if folded in _IRREGULAR:
        return _IRREGULAR[folded]
    if len(folded) > 5 and folded.endswith("ies"):
        return f"{folded[:-3]}y"
    if folded.endswith("omatoses"):
        return f"{folded[:-2]}is"
    return _PLURAL.sub("", folded)


def stems(text: str) -> list[str]:
    return [stem(word) for word in Passage(text).written]


def acronym(word: str) -> str | None:
    """The singular of a word that is written like an abbreviation, such as "GISTs" or "PCa"."""
    if len(word) > 10 or word[1:].islower() or sum(map(str.isupper, word)) < 2:
        return None
    return word.removesuffix("s")
