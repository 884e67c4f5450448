from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from meshstream.tokenizer.ages import age_groups_in
from meshstream.tokenizer.forms import WORD, form_of, forms_in
from meshstream.tokenizer.matcher import Words, find_phrases
from meshstream.tokenizer.phrases import Phrases, names_of
from meshstream.tokenizer.schemes import NORMALIZED, SCHEMES
from meshstream.tokenizer.terms import LIGHT_STEMS, TERM_SCHEMES
from meshstream_shared.arrays.sparse import starts_of
from meshstream_shared.bundle import Bundle, BundleWriter, PartFormat
from meshstream_shared.errors import BundleError
from meshstream_shared.mesh.check_tags import AGE_GROUPS
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.records import TEXT_FIELDS
from meshstream_shared.runtime.batching import batched_by_size
from meshstream_shared.settings import Settings
from meshstream_shared.text.occurrences import distinct_first
from meshstream_shared.work import MATCH, MatchKind, Work, pack

PART = "tokenizer"
FORMAT = PartFormat("phrase-matcher", 2)
MAX_MATCHES = 10_000
"""For one citation. Real text has about 3,000 in 100,000 characters."""
# All the matches in this much text are in memory at once, before the limit applies.
_BATCH_CHARACTERS = 200_000


class Schemes(Struct, frozen=True):
    """The names of the ways in which text becomes the SVMs' words, and the searches' terms."""

    words: str
    terms: str


class Tokenizer:
    def __init__(
        self, phrases: Phrases, age_rows: dict[str, int], schemes: Schemes, model: str = ""
    ) -> None:
        self.phrases = phrases
        self.schemes = schemes
        self._age_rows = age_rows
        self._term_scheme = TERM_SCHEMES[schemes.terms]
        self._model = model

    @classmethod
    def fit(cls, vocabulary: Vocabulary, words: str, terms: str = LIGHT_STEMS) -> Self:
        age_rows = {ui: vocabulary.row_of[ui] for ui in AGE_GROUPS if ui in vocabulary.row_of}
        return cls(Phrases.of(vocabulary), age_rows, Schemes(words, terms))

    def save(self, bundle: BundleWriter) -> None:
        part = bundle.part(PART, FORMAT)
        part.arrays("phrases", self.phrases)
        part.json("age-rows", self._age_rows)
        part.json("schemes", self.schemes)

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part = bundle.part(PART, FORMAT)
        return cls(
            part.arrays("phrases", Phrases),
            part.json("age-rows", dict[str, int]),
            schemes_of(bundle),
            bundle.id,
        )

    def name_terms(self, descriptor: Descriptor) -> list[str]:
        """Each of a heading's names as search terms."""
        return [self._term_scheme.of_name(forms_in(name)) for name, _ in names_of(descriptor)]

    def process(self, batch: Sequence[Work]) -> list[Work]:
        parts = batched_by_size(batch, lambda work: work.citation.text_length(), _BATCH_CHARACTERS)
        return [work for part in parts for work in self._tokenized(part)]

    def _tokenized(self, batch: Sequence[Work]) -> list[Work]:
        texts = [work.citation.text_of(field) for work in batch for field in TEXT_FIELDS]
        pieces = [WORD.split(text) for text in texts]
        forms = [list(map(form_of, gaps_and_words[1::2])) for gaps_and_words in pieces]
        normalized = list(map(" ".join, forms))
        words = normalized
        if self.schemes.words != NORMALIZED:
            words = [" ".join(SCHEMES[self.schemes.words](text)) for text in texts]
        terms = list(map(self._term_scheme.of_text, forms))
        matches = self._matches(texts, pieces, normalized)
        return [
            replace(
                work,
                model=self._model,
                title_words=words[2 * place],
                abstract_words=words[2 * place + 1],
                title_terms=terms[2 * place],
                abstract_terms=terms[2 * place + 1],
                matches=matches[place],
            )
            for place, work in enumerate(batch)
        ]

    def _matches(self, texts: list[str], pieces: list[list[str]], forms: list[str]) -> list[bytes]:
        words = Words.of(texts, pieces, forms)
        phrase, first, last, kind, longest = find_phrases(words, self.phrases).T
        text = np.searchsorted(words.text_starts, first, side="right") - 1
        offset = starts_of([len(each) + 1 for each in texts])[text]
        named = np.rec.fromarrays(
            [
                self.phrases.rows[phrase],
                phrase,
                words.starts[first] - offset,
                words.ends[last] - offset,
                text % 2,
                last - first + 1,
                kind,
                longest,
            ],
            dtype=MATCH,
        )
        age_text, ages = self._ages(texts)
        text = np.concatenate([text, age_text])
        order = np.argsort(text, kind="stable")
        packed = pack(np.concatenate([named, ages])[order], text[order] // 2, len(texts) // 2)
        return list(map(_limited, packed))

    def _ages(self, texts: list[str]) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """The number of the text that states each age, and its MATCH record."""
        found = (
            (place, (self._age_rows[ui], -1, start, end, place % 2, 0, MatchKind.AGE, 1))
            for place, text in enumerate(texts)
            for ui, start, end in age_groups_in(text)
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


def _limited(packed: bytes) -> bytes:
    """One citation's MATCH records, without the repeats that take it past the limit."""
    if len(packed) <= MAX_MATCHES * MATCH.itemsize:
        return packed
    matches = np.frombuffer(packed, MATCH)
    return matches[distinct_first(matches["row"].tolist(), MAX_MATCHES)].tobytes()
