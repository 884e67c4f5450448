"""What part a word of `name_words` plays in a tumor's name."""

from collections.abc import Iterable

from meshstream.malignancy_tagger.concepts.name_words import AND, names_a_tumor
from meshstream.malignancy_tagger.terminology import QUALIFIERS, word_set

SEPARATORS = {AND, ","}
PROCESSES = {"carcinogenesis": "cancer", "tumorigenesis": "tumor", "oncogenesis": "tumor"}
"""Each with the head that it stands for."""
CASE_WORDS = QUALIFIERS | word_set(
    "hereditary nos onset unresectable resectable oligometastatic terminal initial solitary"
)
"""These describe a case of a tumor and not its kind."""


def can_be_head(word: str) -> bool:
    return names_a_tumor(word) or word in PROCESSES


def is_vague(word: str) -> bool:
    """Whether it says nothing of a tumor's kind."""
    general = word in ("tumor", "cancer") or word in PROCESSES
    is_marker = word.endswith(("positive", "negative")) or not word.isalpha()
    return general or is_marker or word.startswith("non") or word in CASE_WORDS


def says_nothing(words: Iterable[str]) -> bool:
    return all(map(is_vague, words))
