"""The ways of cutting text into the SVMs' words."""

import re
from collections.abc import Callable

# The matcher's own spellings, which the tokenizer has at hand and so needs no function for.
NORMALIZED = "normalized"

_SCIKIT_LEARN_WORD = re.compile(r"\w\w+")


def scikit_learn(text: str) -> list[str]:
    return _SCIKIT_LEARN_WORD.findall(text.lower())


# No word may be empty or hold white space.
SCHEMES: dict[str, Callable[[str], list[str]]] = {"scikit-learn": scikit_learn}
