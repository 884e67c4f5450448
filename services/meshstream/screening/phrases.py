"""Words and phrases as PubMed searches them: whole, unstemmed, and whatever the punctuation."""

import re
import unicodedata
from dataclasses import dataclass

from meshstream_shared.text.normalization import normalize

SHORTEST_STEM = 4
"""PubMed ignores a * with fewer characters before it."""
# PubMed indexes "TNF-α" as "TNF-alpha". Unicode spells one name its own way.
_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
# Unicode takes no accent off these, as PubMed does.
_LETTERS = _GREEK | str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# They would be spelled out as the last letters of a brand's name.
_TRADEMARKS = str.maketrans("™℠", "  ")
_WORD = re.compile(r"[^\W_]+")
BROKEN_WORD = re.compile(r"(?<=\w)- (?=\w)")
"""A hyphen that ended a printed line. It may be the word's own, or only the typesetter's."""


def plain(text: str) -> str:
    """The text without its typography. A soft hyphen is seen only where it breaks a line."""
    return normalize(re.sub(r"\xad\s", "- ", text).translate(_TRADEMARKS))


def words(text: str) -> str:
    """The text's letters and digits in lower case, with one space between its words."""
    if not text.isascii():
        text = plain(text).casefold().translate(_LETTERS)
    return " ".join(_WORD.findall(text.lower()))


@dataclass(frozen=True)
class Phrase:
    """Words in a row. A `*` stands for any letters and digits within a word."""

    pattern: re.Pattern[str]

    @classmethod
    def of(cls, text: str) -> "Phrase":
        readings = dict.fromkeys([text, BROKEN_WORD.sub("", text)])
        return cls(re.compile("|".join(map(_phrase_pattern, readings))))

    def is_in(self, text_words: str) -> bool:
        """`text_words` is a text put through `words`."""
        return self.pattern.search(f" {text_words} ") is not None


def _phrase_pattern(text: str) -> str:
    # A letter before and after each piece shows whether the star touches a word there.
    pieces = [words(f"x{piece}x")[1:-1] for piece in text.split("*")]
    patterns = map(_word_pattern, "*".join(pieces).split())
    return f" {' '.join(patterns)} "


def _word_pattern(word: str) -> str:
    if "*" not in word:
        return word
    first, *middle, last = word.split("*")
    # Atomic groups keep a word with many stars from backtracking without end.
    return first + "".join(f"(?>[^ ]*?{piece})" for piece in middle) + f"[^ ]*{last}"
