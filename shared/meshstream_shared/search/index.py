"""Indexed citations, searchable by their terms, with the headings that they vote for."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.lexicon import Lexicon, Tokens, as_bytes
from meshstream_shared.arrays.sparse import Sparse, starts_of
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.batching import batched
from meshstream_shared.search.identity import fingerprints
from meshstream_shared.search.top_k import nearest
from meshstream_shared.work import ROW, Neighborhood, Work

Floats = NDArray[np.float32] | NDArray[np.float64]
_FULL_IMPACT = np.iinfo(np.uint16).max
_BLOCK = 20_000


class Weighting(Protocol):
    """A similarity: the sum, over shared terms, of idf x query weight x document weight."""

    def terms(self, work: Work) -> str: ...

    def idf(self, document_frequency: Floats, documents: int) -> Floats: ...

    def document_weight(self, counts: Floats, lengths: Floats, mean_length: float) -> Floats:
        """Between 0 and 1."""
        ...

    def query_weight(self, counts: Floats, lengths: Floats) -> Floats: ...


class Index(NamedTuple):
    """Documents are in id order. Their weights are stored as 16-bit fractions."""

    lexicon: Lexicon
    idf: NDArray[np.float32]
    postings: Sparse
    documents: Sparse
    fingerprints: NDArray[np.int64]
    """Three for each document: of its id, its title and its abstract."""
    id_starts: NDArray[np.int64]
    id_bytes: NDArray[np.uint8]
    headings: Sparse

    @classmethod
    def build(cls, corpus: Sequence[Work], vocabulary: Vocabulary, weighting: Weighting) -> Self:
        corpus = sorted(corpus, key=lambda work: work.citation.id)
        blocks = [
            Tokens.of([weighting.terms(work) for work in block])
            for block in batched(corpus, _BLOCK)
        ]
        lexicon = Lexicon.of_frequent((block.keys for block in blocks), at_least=1)
        mean_length = sum(len(block.keys) for block in blocks) / len(corpus)

        def weighted(tokens: Tokens) -> Sparse:
            counts = lexicon.counts(tokens)
            weights = weighting.document_weight(
                counts.values, _lengths(tokens, counts), mean_length
            )
            impacts = np.maximum(np.rint(weights * _FULL_IMPACT), 1).astype(np.uint16)
            return counts._replace(values=impacts)

        documents = Sparse.stack([weighted(block) for block in blocks])
        postings = documents.transposed(lexicon.size)
        ids = [work.citation.id for work in corpus]
        return cls(
            lexicon,
            weighting.idf(postings.sizes().astype(float), len(corpus)).astype(np.float32),
            postings,
            documents,
            _fingerprints(corpus),
            starts_of([len(each.encode()) for each in ids]),
            as_bytes("".join(ids)),
            Sparse.of_lists([vocabulary.rows(work.citation.mesh or ()) for work in corpus]),
        )

    def search(self, batch: Sequence[Work], weighting: Weighting, count: int) -> list[Neighborhood]:
        """Scores are shares of the most that any document could score for the query."""
        tokens = Tokens.of([weighting.terms(work) for work in batch])
        counts = self.lexicon.counts(tokens)
        weights = weighting.query_weight(counts.values, _lengths(tokens, counts))
        weights = np.maximum(weights * self.idf[counts.columns], 1e-12)
        weights /= np.bincount(counts.owners(), weights)[counts.owners()] * _FULL_IMPACT
        queries = counts._replace(values=weights.astype(np.float32))
        found, scores = nearest(
            queries, _fingerprints(batch), self.postings, self.documents, self.fingerprints, count
        )
        return self._neighborhoods(found, scores)

    def id_of(self, document: int) -> str:
        start, end = self.id_starts[document : document + 2]
        return self.id_bytes[start:end].tobytes().decode()

    def _neighborhoods(
        self, found: NDArray[np.int64], scores: NDArray[np.float32]
    ) -> list[Neighborhood]:
        real = found >= 0
        documents = found[real]
        headings = self.headings.take(documents)
        rows, sizes = headings.columns.astype(ROW), headings.sizes().tolist()
        text = self.id_bytes.data
        spans = zip(
            self.id_starts[documents].tolist(), self.id_starts[documents + 1].tolist(), strict=True
        )
        ids = [str(text[start:end], "utf-8") for start, end in spans]
        flat_scores = scores[real].tolist()
        bounds = starts_of(real.sum(axis=1)).tolist()
        return [
            Neighborhood(
                ids[start:end],
                flat_scores[start:end],
                sizes[start:end],
                rows[headings.starts[start] : headings.starts[end]].tobytes(),
            )
            for start, end in pairwise(bounds)
        ]


def _lengths(tokens: Tokens, counts: Sparse) -> NDArray[np.float64]:
    """The length of the text that each count comes from."""
    return np.repeat(np.diff(tokens.starts), counts.sizes()).astype(np.float64)


def _fingerprints(batch: Sequence[Work]) -> NDArray[np.int64]:
    return np.array([fingerprints(work) for work in batch], np.int64).reshape(-1, 3)
