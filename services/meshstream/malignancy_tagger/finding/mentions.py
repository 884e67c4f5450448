"""A citation's mentions: the CRF's, corrected by the table and by what the citation defines."""

import re
from collections.abc import Sequence

from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.crf import Crf, TaggedSpan
from meshstream.malignancy_tagger.finding.abbreviations import (
    Expansion,
    Mention,
    with_abbreviations,
)
from meshstream.malignancy_tagger.finding.boundaries import Boundaries, with_negating_prefixes
from meshstream.malignancy_tagger.finding.compounds import Compounds
from meshstream.malignancy_tagger.finding.false_positives import is_false_positive, named_tokens
from meshstream.malignancy_tagger.finding.long_forms import LongForms
from meshstream.malignancy_tagger.finding.names import Name, NameFinder
from meshstream.malignancy_tagger.finding.oncology import speaks_of_oncology
from meshstream.malignancy_tagger.finding.sentences import SentenceFilter
from meshstream.malignancy_tagger.model import TaggerModel
from meshstream.malignancy_tagger.words import Passage, tokens
from meshstream_shared.records import TEXT_FIELDS, Citation

# A short acronym has other meanings, so the text must speak of oncology in some other way.
_MAX_AMBIGUOUS_LETTERS = 3
_TUMORS = re.compile(r" tumou?rs?", re.IGNORECASE)


class MentionFinder:
    """Decodes with the CRF, then applies the rules for names, lists and abbreviations."""

    def __init__(self, model: TaggerModel, linker: Linker) -> None:
        self._model = model
        self._linker = linker
        self._crf = Crf(model)
        self._names = NameFinder(linker.table)
        self._filter = SentenceFilter(linker.table.keywords, linker.table.acronyms)
        self._boundaries = Boundaries(linker)
        self._long_forms = LongForms(linker, self._names)
        self._compounds = Compounds(linker)

    def find(self, citations: Sequence[Citation]) -> list[list[Mention]]:
        """Each citation's mentions, in reading order and never overlapping."""
        texts = (citation.text_of(field) for citation in citations for field in TEXT_FIELDS)
        read = {number: each for number, text in enumerate(texts) if (each := self._read(text))}
        decoded = self._crf.spans([passage.words for passage, _ in read.values()])
        found: list[list[Mention]] = [[] for _ in citations]
        for (number, (passage, names)), spans in zip(read.items(), decoded, strict=True):
            citation, field = divmod(number, len(TEXT_FIELDS))
            corrected = self._corrected(passage, spans, names)
            for first, stop, score in with_negating_prefixes(passage.stems, corrected):
                start, end = passage.characters(first, stop)
                name = passage.text[start:end]
                found[citation].append(Mention(TEXT_FIELDS[field], start, end, score, name))
        return [
            self._in_context(citation, mentions) if mentions else []
            for citation, mentions in zip(citations, found, strict=True)
        ]

    def _read(self, text: str) -> tuple[Passage, list[Name]] | None:
        """What the CRF is to decode, if anything, with the table's names in it."""
        if self._model.guided and not (text := self._filter.kept(text)):
            return None
        passage = Passage(text)
        names = self._names.names(passage) if self._model.finds_neoplasms else []
        if self._model.guided and not (names or any(map(self._names.is_tumor_word, passage.words))):
            return None
        return passage, names

    def _corrected(
        self, passage: Passage, spans: list[TaggedSpan], names: list[Name]
    ) -> list[TaggedSpan]:
        if not self._model.finds_neoplasms:
            return spans
        words = passage.words
        if self._model.guided:
            acronyms = [Name(at, at + 1, True) for at in self._names.acronyms(words)]
            spans = self._boundaries.joined(passage.stems, spans, [*names, *acronyms])
        named = named_tokens(names)
        spans = [each for each in spans if not is_false_positive(passage, *each[:2], named)]
        if not self._model.guided:
            return spans
        ends = {each.stop for each in names if each.is_tumor}
        return [
            span
            for span in self._boundaries.mended(passage, spans)
            if not ends.isdisjoint(range(span.first + 1, span.stop + 1))
            or self._speaks_of_a_tumor(words[span.first : span.stop])
        ]

    def _speaks_of_a_tumor(self, words: list[str]) -> bool:
        """Of words that hold no name of the table. "Theobroma" and "Dodoma" only end like one."""
        if len(words) == 1 and words[0].istitle():
            return bool(self._linker.link(words[0]))
        return any(map(self._names.is_tumor_word, words))

    def _in_context(self, citation: Citation, mentions: list[Mention]) -> list[Mention]:
        found = {field: [each for each in mentions if each.field == field] for field in TEXT_FIELDS}
        expansions: dict[str, Expansion] = {}
        for field in reversed(TEXT_FIELDS):
            expansions = self._long_forms.in_text(citation.text_of(field), found[field], expansions)
        mentions = []
        for field in TEXT_FIELDS:
            text = citation.text_of(field)
            own = with_abbreviations(field, text, found[field], expansions)
            if expansions and self._model.finds_neoplasms:
                own = [each for each in own if not self._is_in_another_name(text, each)]
            is_compound = expansions and self._model.guided
            mentions += self._compounds.completed(text, own, expansions) if is_compound else own
        if not self._model.guided:
            return mentions
        if all(map(self._is_ambiguous, mentions)) and not speaks_of_oncology(citation, mentions):
            return []
        return _with_their_tumors(citation, mentions)

    def _is_in_another_name(self, text: str, mention: Mention) -> bool:
        """The "RB gene" is no more a tumor than the "retinoblastoma gene" is."""
        is_abbreviated = mention.name != text[mention.start : mention.end]
        return is_abbreviated and self._names.begins_another_name(mention.name, text, mention.end)

    def _is_short(self, word: str) -> bool:
        """A small letter before it, as in "rGBM", makes it no surer, unless "mCRC" is listed."""
        word = word.removesuffix("s")
        is_listed = self._linker.table.acronyms.get(word, "").startswith("metastatic")
        has_prefix = word[:1].islower() and word[1:2].isupper() and not is_listed
        return len(word) - has_prefix <= _MAX_AMBIGUOUS_LETTERS

    def _is_ambiguous(self, mention: Mention) -> bool:
        """Whether only a short acronym makes it a tumor: "anti-GBM", but not "childhood ALL"."""
        words = tokens(mention.name)
        own = [word for word in words if self._names.is_tumor_word(word)]
        if not own or not all(map(self._is_short, own)):
            return False
        return len(words) == 1 or self._linker.exactly(mention.name) is None


def _with_their_tumors(citation: Citation, mentions: list[Mention]) -> list[Mention]:
    """One mention for "melanoma tumors" and "HCC tumors", which name one type."""
    kept = mentions[:1]
    for each in mentions[1:]:
        last = kept[-1]
        if last.field == each.field and _TUMORS.fullmatch(
            citation.text_of(each.field), last.end, each.end
        ):
            kept[-1] = last._replace(end=each.end)
        else:
            kept.append(each)
    return kept
