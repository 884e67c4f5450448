"""Where a tumor's name starts and ends, which the CRF misjudges in lists and long names."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.crf import TaggedSpan
from meshstream.malignancy_tagger.finding.names import Name
from meshstream.malignancy_tagger.terminology import CONNECTORS, GENERAL_HEADS, QUALIFIERS, is_head
from meshstream.malignancy_tagger.words import FUNCTION_WORDS, Passage, is_content_word

NAME_SCORE = 0.9
"""For a name of the table that the CRF passed over."""
_BARE = GENERAL_HEADS | {"carcinogenesis", "tumorigenesis"}
# The corpora leave these out of a mention, and they say little of a tumor's type.
_LEFT_OUT = QUALIFIERS - {"high", "low", "grade", "invasive"}
_METASTASES = {"metastasis", "micrometastasis"}
_LOOSE_ENDS = {*CONNECTORS, "of", "the", "in", "with", "from", "to", "("}
_PARTS = {"base", "tip", "root", "wall", "floor", "fundus", "junction", "lobe", "margin"}
_MAX_MODIFIER_TOKENS = 6
_MAX_KIND_WORDS = 4
_MAX_LIST_TOKENS = 40
_MAX_SITE_WORDS = 3


class Boundaries:
    """Widens a span over the sites and prefixes that belong to it, and cuts off what does not."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker

    def joined(
        self, forms: Sequence[str], spans: Iterable[TaggedSpan], names: Iterable[Name]
    ) -> list[TaggedSpan]:
        """The CRF's spans and the tumors' names, as one span wherever they overlap."""
        from_table = [
            TaggedSpan(first, stop, 0.0)
            for first, stop, is_tumor in names
            # The corpora leave a bare "tumor" out at times, and the CRF has learnt when.
            if is_tumor
            and (stop - first > 1 or forms[first] not in _BARE or self._follows_site(forms, first))
        ]
        merged: list[TaggedSpan] = []
        for first, stop, score in sorted([*spans, *from_table]):
            if merged and first < merged[-1].stop:
                last = merged.pop()
                first, stop, score = last.first, max(last.stop, stop), max(last.score, score)
            merged.append(TaggedSpan(first, stop, score))
        return [span._replace(score=span.score or NAME_SCORE) for span in merged]

    def mended(self, passage: Passage, spans: Sequence[TaggedSpan]) -> Iterator[TaggedSpan]:
        forms, taken = passage.stems, 0
        limits = [*(span.first for span in spans[1:]), len(forms)]
        for (first, stop, score), limit in zip(spans, limits, strict=False):
            first, stop = _without_other_diseases(forms, first, stop)
            # An abbreviation in brackets is a mention of its own.
            if stop - first > 3 and forms[stop - 3] == "(" and passage.written[stop - 2].isupper():
                stop -= 3
            # A "leukemia stem cell" has the words of stem cell leukemia, and is a cell.
            if forms[first + 1 : stop][-2:] == ["stem", "cell"] and is_head(forms[stop - 3]):
                stop -= 2
            while stop - first > 1 and forms[stop - 1] in _LOOSE_ENDS:
                stop -= 1
            if first < stop:
                first = self._start(passage, taken, first, stop)
                taken = stop = self._end(forms, first, stop, limit)
                yield TaggedSpan(first, stop, score)

    def _follows_site(self, forms: Sequence[str], at: int) -> bool:
        return at > 0 and (self._linker.is_site(forms[at - 1]) or forms[at - 1] in _PARTS)

    def _start(self, passage: Passage, earliest: int, first: int, stop: int) -> int:
        forms = passage.stems
        while first > earliest:
            before = forms[first - 1]
            if before == "-" and first - 2 >= earliest and self._is_prefix(forms, first):
                first -= 2
            elif self._linker.is_site(before) and not passage.is_plural(first - 1):
                first -= 1
            elif (
                before in _PARTS
                and first - 2 >= earliest
                and self._linker.is_site(forms[first - 2])
            ):
                first -= 2
            else:
                break
        first = self._name_start(passage, earliest, first, stop)
        return self._list_start(passage, earliest, first, stop)

    def _name_start(self, passage: Passage, earliest: int, first: int, stop: int) -> int:
        """Back over the words that make it a narrower type, in an order that the table lacks."""
        words, start = passage.written, first
        for at in range(first - 1, max(first - _MAX_MODIFIER_TOKENS, earliest) - 1, -1):
            if words[at] == "-" or _is_a_markers_sign(words, at):
                continue
            if not may_narrow(passage.stems[at], self._linker):
                break
            if at > 0 and words[at - 1] == "-":
                continue
            row = self._linker.wholly(" ".join(words[at:stop]))
            if row is not None and row != self._linker.wholly(" ".join(words[start:stop])):
                start = at
        return start

    def _is_prefix(self, forms: Sequence[str], first: int) -> bool:
        """Cut off from "colo-", "rectal cancer" would be another tumor."""
        word = forms[first - 2]
        return (
            word.endswith("o")
            and len(word) > 2
            and word != "two"
            and self._linker.is_site(forms[first])
        )

    def _list_start(self, passage: Passage, earliest: int, first: int, stop: int) -> int:
        """In "basal and squamous cell carcinoma", "basal cell carcinoma" is a name too."""
        forms = passage.stems
        if first - 2 < earliest or forms[first - 1] not in ("and", "or"):
            return first
        # A plural stands by itself: "T cells and B-cell lymphoma".
        if passage.is_plural(first - 2):
            return first
        words = passage.written
        endings = [" ".join(words[at:stop]) for at in range(first + 1, stop)][-_MAX_KIND_WORDS:]
        for start in range(max(first - 1 - _MAX_KIND_WORDS, earliest), first - 1):
            kind = " ".join(words[start : first - 1])
            names = (self._linker.exactly(f"{kind} {ending}") for ending in endings)
            if self._may_be_a_kind(forms[start : first - 1]) and {*names} - {None}:
                return start
        return first

    def _may_be_a_kind(self, forms: Sequence[str]) -> bool:
        """Sites are left to the CRF, which has learnt their lists."""
        if not self._linker.is_in_a_name(forms[0]) or self._linker.is_site(forms[-1]):
            return False
        are_words = all(each.isalnum() or each == "-" for each in forms)
        return are_words and not any(is_head(each) or each == "disease" for each in forms)

    def _end(self, forms: Sequence[str], first: int, stop: int, limit: int) -> int:
        """Past "of the head of the pancreas", or "of the lung, bladder and pancreas"."""
        if "of" in forms[first:stop]:
            at = stop
        elif forms[stop : stop + 1] == ["of"] and (end := self._site_end(forms, stop + 1, limit)):
            at = stop = end
        else:
            return stop
        is_closed = False
        while at < min(limit, first + _MAX_LIST_TOKENS) and forms[at] in (*CONNECTORS, "of"):
            between = at
            while at < limit and forms[at] in (*CONNECTORS, "of"):
                at += 1
            joints = set(forms[between:at])
            if (is_closed and "," in joints) or not (end := self._site_end(forms, at, limit)):
                break
            at, is_closed = end, is_closed or not joints.isdisjoint(("and", "or"))
            # A list counts once a conjunction closes it, and "and liver metastases" is none.
            if joints != {","} and self._ends_phrase(forms, at, limit):
                stop = at
        return stop

    def _site_end(self, forms: Sequence[str], first: int, limit: int) -> int | None:
        first += forms[first : first + 1] == ["the"]
        for stop in range(min(first + _MAX_SITE_WORDS, limit), first, -1):
            edges = (forms[first], forms[stop - 1])
            if all(map(is_content_word, edges)) and self._linker.is_site(
                " ".join(forms[first:stop])
            ):
                return stop
        return None

    def _ends_phrase(self, forms: Sequence[str], at: int, limit: int) -> bool:
        return at == len(forms) or (at < limit and not is_content_word(forms[at]))


def _is_a_markers_sign(words: Sequence[str], at: int) -> bool:
    """It narrows a type only with the symbol before it: "Ph+", "HER2-positive"."""
    is_sign = words[at] in ("+", "positive", "negative")
    return is_sign and not "".join(words[max(at - 2, 0) : at]).islower()


def may_narrow(form: str, linker: Linker) -> bool:
    """Whether a mention may take this word in, to name a narrower type."""
    is_left_out = form in _LEFT_OUT or form in FUNCTION_WORDS
    return not is_left_out and (form == "non" or linker.is_in_a_name(form))


def with_negating_prefixes(
    forms: Sequence[str], spans: Iterable[TaggedSpan]
) -> Iterator[TaggedSpan]:
    """Cut off from its "non-", "papillary renal cell carcinoma" would be the opposite."""
    taken = 0
    for first, stop, score in spans:
        has_prefix = stop - first > 1 and forms[max(first - 2, taken) : first] == ["non", "-"]
        yield TaggedSpan(first - 2 * has_prefix, stop, score)
        taken = stop


def _without_other_diseases(forms: Sequence[str], first: int, stop: int) -> tuple[int, int]:
    """A metastasis is no tumor type, and "benign prostatic hyperplasia and" no part of one."""
    for at, (word, following) in enumerate(pairwise([*forms[first:stop], ""]), first):
        if word in _METASTASES or (word == "hyperplasia" and following in ("and", "or")):
            if at + 2 < stop:
                return at + 2, stop
            if word in _METASTASES:
                return first, at - (at > first and not forms[at - 1].isalnum())
    return first, stop
