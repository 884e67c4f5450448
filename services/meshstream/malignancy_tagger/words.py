"""Tokens, and the forms under which their spellings compare equal."""

import re
import unicodedata
from functools import cached_property

# Soft hyphens and zero-width characters come with text that was copied from a PDF or a page.
_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"
_ACCENTS = "\u0300-\u036f"
# "antitumor" is cut as "anti-tumor" is, since some corpora tag its second half.
_PREFIX = "[aA]nti(?=tumo|cancer)"
_TOKEN = re.compile(rf"{_PREFIX}|\w+(?:[{_ACCENTS}]+\w*|[{_INVISIBLE}]+\w+)*|[^\s{_INVISIBLE}]")
_ASCII_SIGNS = [(sign, f" {sign} ") for sign in map(chr, range(128)) if re.match(r"[^\w\s]", sign)]
_UNSEEN = re.compile(f"[{_ACCENTS}{_INVISIBLE}]")
_PUNCTUATION = str.maketrans("‐‑‒–−‘’ʼ`", "-----''''")
_BRITISH = re.compile(r"[ao](?=e\w\w)|(?<=tumo)u")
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


def plain(text: str) -> str:
    """Without accents, ligatures, invisible characters or typographic punctuation."""
    if text.isascii():
        return text
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", text)).translate(_PUNCTUATION)


def stem(word: str) -> str:
    """Lower case, singular and American: "Leukaemias" is "leukemia"."""
    folded = plain(word[:LONGEST_WORD]).lower()
    if "ae" in folded or "oe" in folded or "mour" in folded:
        folded = _BRITISH.sub("", folded)
    if not folded.endswith(("s", "mata", "cemia")):
        return folded
    if folded in _IRREGULAR:
        return _IRREGULAR[folded]
    if len(folded) > 5 and folded.endswith("ies"):
        return f"{folded[:-3]}y"
    if folded.endswith("omatoses"):
        return f"{folded[:-2]}is"
    if folded.endswith("omata"):
        return folded[:-2]
    return folded.removesuffix("s") if len(folded) > 3 and folded[-2] not in "sui" else folded


def stems(text: str) -> list[str]:
    return [stem(word) for word in tokens(text)]


def acronym(word: str) -> str | None:
    """The singular of a word that is written like an abbreviation, such as "GISTs" or "PCa"."""
    if len(word) > 10 or word[1:].islower() or sum(map(str.isupper, word)) < 2:
        return None
    return word.removesuffix("s")
