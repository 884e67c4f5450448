"""The ways of cutting text into the SVMs' words (Rios and Kavuluru, section III-A)."""

import re
from collections.abc import Callable
from functools import cache

# The matcher's own spellings, which the tokenizer has at hand and so needs no function for.
NORMALIZED = "normalized"

_SCIKIT_LEARN_WORD = re.compile(r"\w\w+")
_FULL_STOP = re.compile(r"""\.(?=[)\]"']*\s)""")
_BIOMEDICAL_WORD = re.compile(r'[^\s!"#$%&*<=>?@\\|~]+')
BREAK_POINTS = "()[]_/"
_JOINING = str.maketrans("", "", BREAK_POINTS)
_CLOSERS = ".:;,'`-"
_OPENERS = "'`-"  # not the point of ".05"


def scikit_learn(text: str) -> list[str]:
    return _SCIKIT_LEARN_WORD.findall(text.lower())


def treebank(text: str) -> list[str]:
    # NLTK expects one sentence, and would leave every other full stop on its word.
    words = _treebank_tokenizer()(_FULL_STOP.sub(" . ", text.lower()))
    return [word for word in words if len(word) > 1]


def biomedical(text: str) -> list[str]:
    """Jiang and Zhai 2007: drop punctuation that has no function, and join across break points.

    Their first set of break points includes the hyphen, but Table I keeps it, and so do we.
    """
    joined = _BIOMEDICAL_WORD.findall(text.lower().translate(_JOINING))
    words = (
        word.lstrip(_OPENERS).rstrip(_CLOSERS).removesuffix("'s").removesuffix("'t")
        for word in joined
    )
    return [word for word in words if len(word) > 1]


@cache
def _treebank_tokenizer() -> Callable[[str], list[str]]:
    from nltk.tokenize import TreebankWordTokenizer

    tokenize: Callable[[str], list[str]] = TreebankWordTokenizer().tokenize
    return tokenize


# No word may be empty or hold white space.
SCHEMES: dict[str, Callable[[str], list[str]]] = {
    "scikit-learn": scikit_learn,
    "treebank": treebank,
    "biomedical": biomedical,
}
