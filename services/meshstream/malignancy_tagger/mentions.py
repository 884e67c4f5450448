"""A citation's mentions: the CRF's, corrected by what the citation itself defines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from typing import NamedTuple

from meshstream.malignancy_tagger.crf import Crf, TaggedSpan
from meshstream.malignancy_tagger.false_positives import is_false_positive
from meshstream.malignancy_tagger.lexicon import Lexicon, phrase
from meshstream.malignancy_tagger.model import TaggerModel
from meshstream.malignancy_tagger.terminology import ORGAN_OF
from meshstream.malignancy_tagger.words import Passage, stem, tokens
from meshstream_shared.records import TEXT_FIELDS, Citation, TextField
from meshstream_shared.text.abbreviations import Definition, definitions, singular
from meshstream_shared.text.occurrences import distinct_first

_WORD = re.compile(r"\w+")
_TWO_WORDS = re.compile(r"\w+\s\w+")
_PREPOSITION = re.compile(r"\b(?:of|in(?! situ)|for|on|against)\s", re.IGNORECASE)
_COMPLEMENT = re.compile(r" (?:of|in situ|type|multiforme)\b")
MAX_MENTIONS = 5_000
"""For one citation. It keeps a result within a Kafka message, and real ones have under 100."""
MAX_NAME_CHARACTERS = 300
_MAX_KIND_WORDS = 4


class Mention(NamedTuple):
    field: TextField
    start: int
    end: int
    score: float
    name: str
    """What the mention says in full: its own text, with an abbreviation's long form."""


class _Expansion(NamedTuple):
    """What an abbreviation stands for; the score is 0 if that is no mention."""

    name: str
    score: float


class MentionFinder:
    """Decodes with the CRF, then applies the rules for lists, names and abbreviations."""

    def __init__(self, model: TaggerModel) -> None:
        self._crf = Crf(model)
        self._finds_neoplasms = model.finds_neoplasms
        lexicon = model.lexicon or Lexicon()
        self._terms = lexicon.terms
        self._sites = {*lexicon.sites, *ORGAN_OF}

    def find(self, citations: Sequence[Citation]) -> list[list[Mention]]:
        """Each citation's mentions, in reading order and never overlapping."""
        texts = [
            {field: Passage(each.text_of(field)) for field in TEXT_FIELDS} for each in citations
        ]
        spans = iter(
            self._crf.spans([passage.words for each in texts for passage in each.values()])
        )
        return [self._mentions(each, {field: next(spans) for field in each}) for each in texts]

    def _mentions(
        self, passages: dict[TextField, Passage], spans: dict[TextField, list[TaggedSpan]]
    ) -> list[Mention]:
        if not any(spans.values()):
            return []
        found = {field: [*self._tagged(field, passages[field], spans[field])] for field in spans}
        expansions: dict[str, _Expansion] = {}
        for field, passage in passages.items():
            for definition in definitions(passage.text):
                expansion = _expansion(definition, passage.text, found[field])
                expansions.setdefault(singular(definition.short), expansion)
        mentions = [
            mention
            for field, passage in passages.items()
            for mention in _with_abbreviations(field, passage, found[field], expansions)
        ]
        if len(mentions) <= MAX_MENTIONS:
            return mentions
        kept = distinct_first((mention.name for mention in mentions), MAX_MENTIONS)
        return [mentions[index] for index in kept]

    def _tagged(
        self, field: TextField, passage: Passage, spans: list[TaggedSpan]
    ) -> Iterator[Mention]:
        taken = 0
        for first, stop, score in spans:
            if self._finds_neoplasms and is_false_positive(passage.written, first, stop):
                continue
            # Cut off from its "non-", "papillary renal cell carcinoma" would be the opposite.
            prefix = [stem(word) for word in passage.written[max(first - 2, taken) : first]]
            if stop - first > 1 and prefix == ["non", "-"]:
                first -= 2
            if self._finds_neoplasms:
                first = self._list_start(passage.written, taken, first, stop)
            start, end = passage.characters(first, stop)
            taken = stop
            yield Mention(field, start, end, score, passage.text[start:end])

    def _list_start(self, words: Sequence[str], earliest: int, first: int, stop: int) -> int:
        """Where the mention starts, given that the CRF misjudges lists of other than sites."""
        own = [stem(word) for word in words[first:stop]]
        # "Benign prostatic hyperplasia and prostate cancer" names one neoplasm, and no benign one.
        for at, pair in enumerate(pairwise(own[:-2])):
            if pair in (("hyperplasia", "and"), ("hyperplasia", "or")):
                return first + at + 2
        if first - 2 < earliest or stem(words[first - 1]) not in ("and", "or"):
            return first
        # A plural stands by itself: "T cells and B-cell lymphoma".
        if stem(words[first - 2]) + "s" == words[first - 2].lower():
            return first
        # "Basal and" belongs to "squamous cell carcinoma", since "basal cell carcinoma" is a term.
        for start in range(max(first - 1 - _MAX_KIND_WORDS, earliest), first - 1):
            kind = phrase(map(stem, words[start : first - 1]))
            names = (f"{kind} {phrase(own[at:])}" for at in range(1, len(own))[-_MAX_KIND_WORDS:])
            is_kind = words[start].isalnum() and stem(words[start]) != "the"
            if is_kind and kind not in self._sites and any(map(self._terms.__contains__, names)):
                return start
        return first


def _expansion(definition: Definition, text: str, mentions: list[Mention]) -> _Expansion:
    """An abbreviation is a mention if its long form is one: NSCLC, but not TNF or TAM."""
    long_form = text[definition.start : definition.end]
    at = bisect_left(mentions, definition.end, key=lambda mention: mention.start) - 1
    if at < 0 or mentions[at].end <= definition.start:
        return _Expansion(long_form, 0.0)
    # "Response Evaluation Criteria in Solid Tumors" are criteria.
    if _PREPOSITION.search(text, definition.start, mentions[at].start):
        return _Expansion(long_form, 0.0)
    # The letters of CRC fit "carcinoma" alone, yet it stands for "colorectal carcinoma".
    if long_form.isalpha() and _TWO_WORDS.fullmatch(text, mentions[at].start, definition.end):
        long_form = text[mentions[at].start : definition.end]
    is_whole = mentions[at].end >= definition.end or _COMPLEMENT.match(text, mentions[at].end)
    return _Expansion(long_form, mentions[at].score if is_whole else 0.0)


def _with_abbreviations(
    field: TextField, passage: Passage, mentions: list[Mention], expansions: dict[str, _Expansion]
) -> list[Mention]:
    """A defined abbreviation overrules the CRF, unless it is part of a longer mention."""
    if not expansions:
        return mentions
    kept = dict(enumerate(mentions))
    added = []
    for start, end, (name, score) in _uses(passage, expansions):
        touching = range(
            bisect_right(mentions, start, key=lambda mention: mention.end),
            bisect_left(mentions, end, key=lambda mention: mention.start),
        )
        longer = [at for at in touching if mentions[at].start < start or mentions[at].end > end]
        if not longer:
            for at in touching:
                del kept[at]
            added += [Mention(field, start, end, score, name)] if score else []
        elif score:
            whole = kept[longer[0]]
            spelled_out = whole.name.replace(passage.text[start:end], name, 1)
            kept[longer[0]] = whole._replace(name=spelled_out[-MAX_NAME_CHARACTERS:])
    return sorted([*kept.values(), *added])


def _uses(
    passage: Passage, expansions: dict[str, _Expansion]
) -> Iterator[tuple[int, int, _Expansion]]:
    """Each use of an abbreviation, the longest where one holds another, as "B-NHL" does."""
    openings = {match[0] for short in expansions if (match := _WORD.match(short))}
    openings |= {f"{word}s" for word in openings}
    parts = max(len(tokens(short)) for short in expansions)
    covered = 0
    for first in compress(count(), map(openings.__contains__, passage.written)):
        for stop in range(min(first + parts, len(passage.written)), first, -1):
            start, end = passage.characters(first, stop)
            expansion = expansions.get(singular(passage.text[start:end]))
            if expansion and first >= covered:
                covered = stop
                yield start, end, expansion
