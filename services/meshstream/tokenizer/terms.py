"""The ways of making search terms from the forms of words.

Indexes hold terms, so what a scheme gives must never change. A better way is added under a new
name, and each bundle and search index goes on using the one that it was built with.
"""

from collections.abc import Callable
from typing import NamedTuple

from meshstream.tokenizer.forms import STOP_WORDS, term_of, terms_among

LIGHT_STEMS = "light-stems"


class TermScheme(NamedTuple):
    """Each function takes forms, and gives terms with spaces between them."""

    of_text: Callable[[list[str]], str]
    of_name: Callable[[list[str]], str]


def _light_stems_of_name(forms: list[str]) -> str:
    """Numbers and letters stay in, although no text's terms have them, so that "protein 2" never
    passes for present in a text about "protein 4"."""
    return " ".join(term_of(form) or form for form in forms if form not in STOP_WORDS)


TERM_SCHEMES = {LIGHT_STEMS: TermScheme(terms_among, _light_stems_of_name)}
