"""The text on either side of a mention, or of the list that it is an item of."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from meshstream.malignancy_tagger.assertion.hedging import HEDGE_WORDS, is_hedged
from meshstream.malignancy_tagger.assertion.negation import (
    NEGATION_WORDS,
    denies_itself,
    is_negated,
)
from meshstream.malignancy_tagger.finding.abbreviations import Mention
from meshstream.malignancy_tagger.words import ascii_words
from meshstream_shared.records import Citation
from meshstream_shared.text.abbreviations import long_form_before
from meshstream_shared.text.normalization import normalize

_WINDOW = 140
_MAX_ITEMS = 20
_SHORT_FORM = re.compile(r"^(?: \([\w-]+)?\)")
_JOINT = re.compile(r"\)?(?: ?\(|,? (?P<last>and|n?or|and/or|versus|vs\.?) (?:an? )?|, | ?/ ?)")
_DENYING, _HEDGING = ({word.encode() for word in words} for words in (NEGATION_WORDS, HEDGE_WORDS))
_CUE_WORDS = _DENYING | _HEDGING


class Assertion(NamedTuple):
    negated: bool
    hedged: bool


_AFFIRMED = Assertion(False, False)


def assertions(citation: Citation, mentions: Sequence[Mention]) -> Iterator[Assertion]:
    """A cue before or after a list holds for each of its items."""
    for items in _lists(citation, mentions):
        text = citation.text_of(items[0].field)
        whole = assertion_of(text, items[0].start, items[-1].end)
        for each in items:
            own = assertion_of(text, each.start, each.end) if len(items) > 1 else whole
            negated = whole.negated or own.negated or denies_itself(text, each.start, each.end)
            yield Assertion(negated, (whole.hedged or own.hedged) and not negated)


def assertion_of(text: str, start: int, end: int) -> Assertion:
    # In "without liver cancer (LC)", both forms stand in the same place.
    if text[start - 1 : start] == "(" and (long_form := long_form_before(text, start, end)):
        start = long_form.start
    before = text[max(start - _WINDOW, 0) : start].rpartition(". ")[2]
    after = text[end : end + _WINDOW // 2].partition(". ")[0]
    nearby = ascii_words(f"{before} {after}").lower().split()
    if _CUE_WORDS.isdisjoint(nearby):
        return _AFFIRMED
    may_deny, may_hedge = not _DENYING.isdisjoint(nearby), not _HEDGING.isdisjoint(nearby)
    before = _normalized(text[max(start - _WINDOW, 0) : start])
    after = _SHORT_FORM.sub("", _normalized(text[end : end + _WINDOW]))
    return Assertion(may_deny and is_negated(before, after), may_hedge and is_hedged(before, after))


def _lists(citation: Citation, mentions: Sequence[Mention]) -> Iterator[Sequence[Mention]]:
    """Runs of mentions with only a conjunction, a slash or a bracket between them.

    A comma joins two only if a conjunction closes the list later on.
    """
    first = 0
    while first < len(mentions):
        stop = first + 1
        is_open = False
        for at in range(first + 1, len(mentions)):
            one, following = mentions[at - 1], mentions[at]
            text = citation.text_of(one.field) if one.field == following.field else ""
            joint = _JOINT.fullmatch(text, one.end, following.start)
            # Two clauses meet in "no lymphoma, and sarcoma was rare".
            if not joint or (joint[0].startswith(", and") and not is_open):
                break
            is_open = not joint["last"] and (is_open or joint[0].endswith(", "))
            stop = stop if is_open else at + 1
            if at - first >= _MAX_ITEMS:
                break
        yield mentions[first:stop]
        first = stop


def _normalized(text: str) -> str:
    """Lower case, but for nitric oxide's NO in text that is not all capitals."""
    text = " ".join(f"|{normalize(text)}|".split())[1:-1].replace("n't ", " not ")
    return (text if text.isupper() else text.replace("NO ", "nitric-oxide ")).lower()
