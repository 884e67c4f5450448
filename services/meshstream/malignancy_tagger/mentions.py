"""A citation's mentions: the CRF's, corrected by what the citation itself defines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from meshstream.malignancy_tagger.abbreviations import Definition, definitions, singular
from meshstream.malignancy_tagger.crf import Crf
from meshstream.malignancy_tagger.false_friends import is_false_friend
from meshstream.malignancy_tagger.model import TaggerModel
from meshstream.malignancy_tagger.words import Passage
from meshstream_shared.records import TEXT_FIELDS, Citation, TextField

_WORD = re.compile(r"\w+")
_MOST_PARTS = 5


class Mention(NamedTuple):
    field: TextField
    start: int
    end: int
    score: float
    name: str
    """What the mention says in full: its own text, with an abbreviation's long form."""


class _Meaning(NamedTuple):
    """What an abbreviation stands for; the score is 0 if that is no mention."""

    name: str
    score: float


class MentionFinder:
    def __init__(self, model: TaggerModel) -> None:
        self._crf = Crf(model)
        self._finds_neoplasms = model.finds_neoplasms

    def find(self, citation: Citation) -> list[Mention]:
        """In reading order, and never overlapping."""
        passages = {field: Passage(citation.text_of(field)) for field in TEXT_FIELDS}
        found = {field: list(self._tagged(field, each)) for field, each in passages.items()}
        if not any(found.values()):
            return []
        meanings: dict[str, _Meaning] = {}
        for field, passage in passages.items():
            for definition in definitions(passage.text):
                meaning = _meaning(definition, passage.text, found[field])
                if meaning is not None:
                    meanings.setdefault(singular(definition.short), meaning)
        return [
            mention
            for field, passage in passages.items()
            for mention in _with_abbreviations(field, passage, found[field], meanings)
        ]

    def _tagged(self, field: TextField, passage: Passage) -> Iterator[Mention]:
        for first, stop, score in self._crf.runs(passage.words):
            if not (self._finds_neoplasms and is_false_friend(passage.written, first, stop)):
                start, end = passage.characters(first, stop)
                yield Mention(field, start, end, score, passage.text[start:end])


def _meaning(definition: Definition, text: str, mentions: list[Mention]) -> _Meaning | None:
    """An abbreviation is a mention if its long form ends in one: NSCLC, but not TNF or TAM."""
    long_form = text[definition.start : definition.end]
    at = bisect_left(mentions, definition.end, key=lambda mention: mention.end)
    if at == len(mentions) or mentions[at].start >= definition.end:
        return _Meaning(long_form, 0.0)
    return _Meaning(long_form, mentions[at].score)


def _with_abbreviations(
    field: TextField, passage: Passage, mentions: list[Mention], meanings: dict[str, _Meaning]
) -> list[Mention]:
    if not meanings:
        return mentions
    kept = [each for each in mentions if singular(each.name) not in meanings]
    starts = [each.start for each in kept]
    added = []
    for start, end, meaning in _uses(passage, meanings):
        at = bisect_right(starts, end - 1) - 1
        if at < 0 or kept[at].end <= start:
            if meaning.score:
                added.append(Mention(field, start, end, meaning.score, meaning.name))
        elif meaning.score and kept[at].end == end and kept[at].start <= start:
            kept[at] = kept[at]._replace(name=passage.text[kept[at].start : start] + meaning.name)
    return sorted(kept + added)


def _uses(passage: Passage, meanings: dict[str, _Meaning]) -> Iterator[tuple[int, int, _Meaning]]:
    """Each use of an abbreviation, the longest where one holds another, as "B-NHL" does."""
    openings = {match[0] for short in meanings if (match := _WORD.match(short))}
    openings |= {f"{word}s" for word in openings}
    covered = 0
    for first in [at for at, word in enumerate(passage.written) if word in openings]:
        for stop in range(min(first + _MOST_PARTS, len(passage.written)), first, -1):
            start, end = passage.characters(first, stop)
            meaning = meanings.get(singular(passage.text[start:end]))
            if meaning and first >= covered:
                covered = stop
                yield start, end, meaning
