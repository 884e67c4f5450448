"""The ways of making search terms, by name, and those by which an older index is searched.

Indexes hold terms, so what a scheme gives must never change. A better way is added under a new
name, and each bundle and search index goes on using the one that it was built with.

Add a scheme to `tokenizer/analyzer.py`, name it in a recipe's `terms`, and say here which older
indexes its models can search.
"""

from collections.abc import Callable

from meshstream_shared.text.forms import forms_in, terms_among

LIGHT_STEMS = "light-stems"
DESIGNATED_STEMS = "designated-stems"
"""Light stems, with symbols in capitals, single letters, and pairs such as `hepatit_b`."""


def _light_stems(text: str) -> str:
    return terms_among(forms_in(text))


OLDER_TERMS: dict[tuple[str, str], Callable[[str], str]] = {
    (DESIGNATED_STEMS, LIGHT_STEMS): _light_stems
}
"""A text's terms in the second scheme, by which a model of the first searches an older index."""
