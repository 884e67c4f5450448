"""Indexed citations, searchable by their terms, with the headings that they vote for."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.lexicon import Lexicon
from meshstream_shared.arrays.sparse import Sparse, starts_of
from meshstream_shared.arrays.spilling import column_sizes, spilled, transposed_blocks
from meshstream_shared.search.citations import FieldWeights, IndexedCitations
from meshstream_shared.search.identity import fingerprint_table
from meshstream_shared.search.top_k import nearest
from meshstream_shared.work import ROW, Neighborhood, Work

Floats = NDArray[np.float32] | NDArray[np.float64]
FULL_IMPACT = np.iinfo(np.uint16).max
_NOT_IN_UTF_8 = b"\xff"


class Weighting(Protocol):
    """A similarity: the sum, over shared terms, of idf x query weight x document weight."""

    fields: FieldWeights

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
    def build(
        cls, citations: IndexedCitations, weighting: Weighting, scratch: Path | None = None
    ) -> Self:
        blocks = citations.term_counts(weighting.fields)
        mean_length = sum(each.values.sum(dtype=float) for each in blocks) / citations.size

        def weighted(counts: Sparse) -> Sparse:
            lengths = np.bincount(counts.owners(), counts.values, counts.height)
            weights = weighting.document_weight(
                counts.values, np.repeat(lengths, counts.sizes()).astype(float), mean_length
            )
            impacts = np.maximum(np.rint(weights * FULL_IMPACT), 1).astype(np.uint16)
            return counts._replace(values=impacts)

        documents = spilled(map(weighted, citations.term_counts(weighting.fields)), scratch)
        sizes = column_sizes(documents, citations.lexicon.size)
        return cls(
            citations.lexicon,
            weighting.idf(np.maximum(sizes, 1.0), citations.size).astype(np.float32),
            spilled(transposed_blocks(documents, sizes), scratch),
            documents,
            citations.fingerprints,
            citations.id_starts,
            citations.id_bytes,
            citations.headings,
        )

    def search(self, batch: Sequence[Work], weighting: Weighting, count: int) -> list[Neighborhood]:
        """Scores are shares of the most that any document could score for the query."""
        tokens = weighting.fields.tokens(batch)
        counts = self.lexicon.counts(tokens)
        lengths = np.repeat(np.diff(tokens.starts), counts.sizes()).astype(np.float64)
        weights = weighting.query_weight(counts.values, lengths)
        weights = np.maximum(weights * self.idf[counts.columns], 1e-12)
        weights /= np.bincount(counts.owners(), weights)[counts.owners()] * FULL_IMPACT
        queries = counts._replace(values=weights.astype(np.float32))
        found, scores = nearest(
            queries,
            fingerprint_table(batch),
            self.postings,
            self.documents,
            self.fingerprints,
            count,
        )
        return self._neighborhoods(found, scores)

    def id_of(self, document: int) -> str:
        start, end = self.id_starts[document : document + 2]
        return self.id_bytes[start:end].tobytes().decode()

    def _ids(self, documents: NDArray[np.int64]) -> list[str]:
        ids = Sparse(self.id_starts, self.id_bytes, self.id_bytes).take(documents)
        parted = np.insert(ids.values, ids.starts[1:], ord(_NOT_IN_UTF_8))
        return list(map(bytes.decode, parted.tobytes().split(_NOT_IN_UTF_8)[:-1]))

    def _neighborhoods(
        self, found: NDArray[np.int64], scores: NDArray[np.float32]
    ) -> list[Neighborhood]:
        real = found >= 0
        documents = found[real]
        headings = self.headings.take(documents)
        rows, sizes = headings.columns.astype(ROW), headings.sizes().tolist()
        ids = self._ids(documents)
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
