from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from meshstream.tokenizer.ages import age_groups_in
from meshstream.tokenizer.analyzer import TERM_SCHEMES, Analyzer
from meshstream.tokenizer.concepts import ConceptPhrases
from meshstream.tokenizer.context import inside_proper_names, listed_twins
from meshstream.tokenizer.matcher import Runs, Words, find_phrases
from meshstream.tokenizer.phrases import Phrases, names_of
from meshstream.tokenizer.schemes import NORMALIZED, SCHEMES
from meshstream_shared.arrays.sparse import Sparse, starts_of
from meshstream_shared.bundle import Bundle, BundleWriter, PartFormat
from meshstream_shared.errors import BundleError
from meshstream_shared.mesh.check_tags import AGE_GROUPS
from meshstream_shared.mesh.supplements import SupplementaryRecord
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.records import TEXT_FIELDS
from meshstream_shared.runtime.batching import batched_by_size
from meshstream_shared.search.term_schemes import LIGHT_STEMS
from meshstream_shared.settings import Settings
from meshstream_shared.text.forms import words_in
from meshstream_shared.text.occurrences import distinct_first
from meshstream_shared.work import MATCH, MatchKind, Work, pack

PART = "tokenizer"
FORMAT = PartFormat("phrase-matcher", 3)
CONCEPTS_PART = "concept-phrases"
CONCEPTS_FORMAT = PartFormat("phrase-table", 1)
MAX_MATCHES = 10_000
"""For one citation. Real text has about 3,000 in 100,000 characters."""
# All the matches in this much text are in memory at once, before the limit applies.
_BATCH_CHARACTERS = 200_000

Found: TypeAlias = tuple[NDArray[np.int64], NDArray[Any]]
"""Some matches: the number of each one's text, and its MATCH record."""


class Schemes(Struct, frozen=True):
    """The names of the ways in which text becomes the SVMs' words, and the searches' terms."""

    words: str
    terms: str


class Tokenizer:
    def __init__(
        self,
        phrases: Phrases,
        age_rows: dict[str, int],
        word_scheme: str,
        analyzer: Analyzer,
        concepts: Phrases | None = None,
        model: str = "",
    ) -> None:
        self.phrases = phrases
        self.schemes = Schemes(word_scheme, analyzer.name)
        self._age_rows = age_rows
        self._analyzer = analyzer
        self.concepts = concepts
        self._model = model

    @classmethod
    def fit(cls, vocabulary: Vocabulary, words: str, terms: str = LIGHT_STEMS) -> Self:
        analyzer = Analyzer.of(vocabulary, terms)
        return cls(Phrases.of(vocabulary, analyzer), _age_rows(vocabulary), words, analyzer)

    def learn_headings(self, vocabulary: Vocabulary) -> None:
        """Match another MeSH's names from now on. A text's words and terms stay as they were."""
        self.phrases, self._age_rows = Phrases.of(vocabulary, self._analyzer), _age_rows(vocabulary)

    def learn_concepts(self, concepts: Sequence[SupplementaryRecord]) -> Sparse:
        """Match these too from now on, and return the concepts that each of their phrases names."""
        self.concepts, meanings = ConceptPhrases.of(concepts, self._analyzer)
        return meanings

    def save(self, bundle: BundleWriter) -> None:
        part = bundle.part(PART, FORMAT)
        part.arrays("phrases", self.phrases)
        part.json("age-rows", self._age_rows)
        part.json("schemes", self.schemes)
        part.json("symbols", sorted(self._analyzer.symbols))
        if self.concepts:
            bundle.part(CONCEPTS_PART, CONCEPTS_FORMAT).arrays("phrases", self.concepts)

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part, schemes = bundle.part(PART, FORMAT), schemes_of(bundle)
        concepts = bundle.optional_part(CONCEPTS_PART, CONCEPTS_FORMAT)
        return cls(
            part.arrays("phrases", Phrases),
            part.json("age-rows", dict[str, int]),
            schemes.words,
            Analyzer(schemes.terms, part.json("symbols", list[str])),
            concepts.arrays("phrases", Phrases) if concepts else None,
            bundle.id,
        )

    def name_terms(self, descriptor: Descriptor) -> list[str]:
        """Each of a heading's names as search terms."""
        analyzer = self._analyzer
        spellings = (each for name, _ in names_of(descriptor) for each in analyzer.spellings(name))
        return list(map(analyzer.scheme.of_name, spellings))

    def process(self, batch: Sequence[Work]) -> list[Work]:
        parts = batched_by_size(batch, lambda work: work.citation.text_length(), _BATCH_CHARACTERS)
        return [work for part in parts for work in self._tokenized(part)]

    def _tokenized(self, batch: Sequence[Work]) -> list[Work]:
        given = (work.citation.text_of(field) for work in batch for field in TEXT_FIELDS)
        texts = list(map(self._analyzer.recased, given))
        written = list(map(words_in, texts))
        forms = list(map(self._analyzer.forms, written))
        normalized = list(map(" ".join, forms))
        words = normalized
        if self.schemes.words != NORMALIZED:
            words = [" ".join(SCHEMES[self.schemes.words](text)) for text in texts]
        terms = list(map(self._analyzer.scheme.of_text, forms))
        laid_out = Words.of(texts, written, normalized)
        runs = Runs.of(laid_out)
        named = _found(texts, laid_out, runs, self.phrases)
        matches = _packed(self._in_context(texts, *named), len(batch))
        concepts = [b""] * len(batch)
        if self.concepts:
            concepts = _packed([_found(texts, laid_out, runs, self.concepts)], len(batch))
        return [
            replace(
                work,
                model=self._model,
                title_words=words[2 * place],
                abstract_words=words[2 * place + 1],
                title_terms=terms[2 * place],
                abstract_terms=terms[2 * place + 1],
                matches=matches[place],
                concept_matches=concepts[place],
            )
            for place, work in enumerate(batch)
        ]

    def _in_context(
        self, texts: list[str], owners: NDArray[np.int64], named: NDArray[Any]
    ) -> list[Found]:
        if not self._analyzer.scheme.reads_context:
            return [(owners, named), self._ages(texts)]
        mistaken = inside_proper_names(texts, owners, named)
        owners, named = np.delete(owners, mistaken), np.delete(named, mistaken)
        twins = listed_twins(texts, owners, named, self.phrases)
        return [(owners, named), self._ages(texts), twins]

    def _ages(self, texts: list[str]) -> Found:
        found = (
            (place, (self._age_rows[ui], -1, start, end, place % 2, 0, MatchKind.AGE, 1))
            for place, text in enumerate(texts)
            for ui, start, end in age_groups_in(text, self._analyzer.scheme.reads_context)
            if ui in self._age_rows
        )
        ages = np.fromiter(found, [("text", np.int64), ("match", MATCH)])
        return ages["text"], ages["match"]


def schemes_of(bundle: Bundle) -> Schemes:
    """The schemes that a bundle was trained with, if this release has them."""
    schemes = bundle.part(PART, FORMAT).json("schemes", Schemes)
    for purpose, name, known in (
        ("words", schemes.words, [NORMALIZED, *SCHEMES]),
        ("terms", schemes.terms, list(TERM_SCHEMES)),
    ):
        if name not in known:
            raise BundleError(
                f"{bundle.path} makes its {purpose} by the scheme `{name}`, and this release has "
                f"only {', '.join(known)}. Upgrade meshstream."
            )
    return schemes


def _age_rows(vocabulary: Vocabulary) -> dict[str, int]:
    return {ui: vocabulary.row_of[ui] for ui in AGE_GROUPS if ui in vocabulary.row_of}


def _found(texts: list[str], words: Words, runs: Runs, phrases: Phrases) -> Found:
    phrase, first, last, kind, longest = find_phrases(words, runs, phrases).T
    text = np.searchsorted(words.text_starts, first, side="right") - 1
    offset = starts_of([len(each) + 1 for each in texts])[text]
    start, end = words.starts[first] - offset, words.ends[last] - offset
    columns = [phrases.rows[phrase], phrase, start, end, text % 2, last - first + 1, kind, longest]
    return text, np.asarray(np.rec.fromarrays(columns, dtype=MATCH))


def _packed(found: Sequence[Found], citations: int) -> list[bytes]:
    text, matches = (np.concatenate(each) for each in zip(*found, strict=True))
    order = np.argsort(text, kind="stable")
    return list(map(_limited, pack(matches[order], text[order] // 2, citations)))


def _limited(packed: bytes) -> bytes:
    """One citation's MATCH records, without the repeats that take it past the limit."""
    if len(packed) <= MAX_MATCHES * MATCH.itemsize:
        return packed
    matches = np.frombuffer(packed, MATCH)
    return matches[distinct_first(matches["row"].tolist(), MAX_MATCHES)].tobytes()
