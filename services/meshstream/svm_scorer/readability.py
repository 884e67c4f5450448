"""Whether a model can read a text at all. If not, it would only guess the commonest headings.

A text is unreadable if the SVMs know under half of its longer words, and it lacks English function
words too, or if it has another language's. A rare name from MeSH counts as known.
"""

import numpy as np

from meshstream.svm_scorer.features import Group, in_group
from meshstream_shared.arrays.lexicon import Lexicon, Tokens
from meshstream_shared.work import MATCH, MatchKind, Work

UNREADABLE = "The model knows too few of these words. It reads only biomedical English."

# A tenth to a fifth of English prose, and hardly words of any other language.
_ENGLISH = frozenset(["and", "from", "of", "that", "the", "were", "with"])
_ENGLISH_SHARE = 0.05
# MEDLINE has some foreign text, so a model knows the commonest words of German, French, Spanish,
# Portuguese, Italian and Dutch. Their particles give them away, here as the tokenizer spells them.
_FOREIGN = frozenset(
    """aux avec bei beim bij chez com con da dan das de degli dei del della delle dem den der des
    di die do du een eine einer el em en et het im la las le les los mit na nach nei nel para par
    por pour sur um uma una und une van von voor y zum zur""".split()  # noqa: SIM905
)
_ENGLISH_PARTICLES = _ENGLISH | {"after", "among", "at", "by", "for", "in", "is", "on", "to"}
# Shorter words are symbols or particles, which any language may share with English.
_SHORTEST_WORD = 4
_FEW_STRANGERS = 2
# In words, as in "van der Woude syndrome".
_LONGEST_FOREIGN_NAME = 3


def is_readable(work: Work, lexicon: Lexicon) -> bool:
    """A record with no words counts as readable, since it gets no headings anyway."""
    texts = [each for each in (work.title_words, work.abstract_words) if each]
    if not texts or any(map(_has_english_grammar, texts)):
        return True
    fields = [each.split() for each in texts]
    words = [word for each in fields for word in each if len(word) >= _SHORTEST_WORD]
    words = list(filter(str.isalpha, words))
    keys = in_group(Tokens.of([" ".join(words)]).keys, Group.WORD)
    matches = np.frombuffer(work.matches, MATCH)
    named = matches[(matches["longest"] == 1) & (matches["kind"] != MatchKind.ACRONYM)]
    # A rare disease's name is readable although no training citation has it.
    known = max(int((lexicon.numbers(keys) >= 0).sum()), int(named["words"].sum()))
    unknown = len(words) - known
    particles = min(map(_foreign_particles, fields))
    if unknown and particles > 0 and particles + unknown > _LONGEST_FOREIGN_NAME:
        return False
    return unknown <= known or (known > 0 and unknown <= _FEW_STRANGERS)


def _has_english_grammar(text: str) -> bool:
    words = text.split()
    return sum(map(_ENGLISH.__contains__, words)) >= _ENGLISH_SHARE * len(words)


def _foreign_particles(words: list[str]) -> int:
    """How many more of them there are than English ones."""
    return sum((word in _FOREIGN) - (word in _ENGLISH_PARTICLES) for word in words)
