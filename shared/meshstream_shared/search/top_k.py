"""The nearest documents to a sparse query, at a cost that does not grow with the corpus."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel
from meshstream_shared.arrays.selection import top_places
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.search.identity import NO_FINGERPRINT

# The heaviest query terms nominate a shortlist from this many postings, and the whole query
# then scores the shortlist exactly.
POSTINGS_BUDGET = 30_000
SHORTLIST = 200


@kernel
def nearest(
    queries: Sparse,
    query_fingerprints: NDArray[np.int64],
    postings: Sparse,
    documents: Sparse,
    document_fingerprints: NDArray[np.int64],
    count: int,
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Each query's best documents and their dot products; -1 pads a short list."""
    size = len(queries.starts) - 1
    found = np.full((size, count), -1, np.int64)
    scores = np.zeros((size, count), np.float32)
    partial = np.zeros(len(documents.starts) - 1, np.float32)
    weight_of_term = np.zeros(len(postings.starts) - 1, np.float32)
    for query in range(size):
        terms = queries.columns[queries.starts[query] : queries.starts[query + 1]]
        weights = queries.values[queries.starts[query] : queries.starts[query + 1]]
        shortlist = _nominate(terms, weights, postings, partial)
        for place in range(len(terms)):
            weight_of_term[terms[place]] = weights[place]
        exact = np.zeros(len(shortlist), np.float32)
        for place, document in enumerate(shortlist):
            if not _is_same(query_fingerprints[query], document_fingerprints[document]):
                exact[place] = _dot(documents, document, weight_of_term)
        for term in terms:
            weight_of_term[term] = 0
        for rank, best in enumerate(top_places(exact, count)):
            if exact[best] > 0:
                found[query, rank] = shortlist[best]
                scores[query, rank] = exact[best]
    return found, scores


@kernel
def _nominate(
    terms: NDArray[Any], weights: NDArray[Any], postings: Sparse, partial: NDArray[np.float32]
) -> NDArray[np.int64]:
    """The shortlist in document order, which is id order and so breaks ties."""
    touched = np.empty(POSTINGS_BUDGET + 1, np.uint32)
    reached, left = 0, POSTINGS_BUDGET
    for place in top_places(weights, len(weights)):
        start, end = postings.starts[terms[place]], postings.starts[terms[place] + 1]
        if end - start > left and reached:
            continue
        end = min(end, start + left)
        left -= end - start
        documents, impacts = postings.columns[start:end], postings.values[start:end]
        for entry in range(len(documents)):
            before = partial[documents[entry]]
            touched[reached] = documents[entry]
            reached += before == 0  # branch-free: the slot is reused unless the document is new
            partial[documents[entry]] = before + weights[place] * np.float32(impacts[entry])
    sums = np.empty(reached, np.float32)
    for entry in range(reached):
        sums[entry] = partial[touched[entry]]
        partial[touched[entry]] = 0
    chosen = top_places(sums, SHORTLIST)
    for entry in range(len(chosen)):
        chosen[entry] = touched[chosen[entry]]
    chosen.sort()
    return chosen


@kernel
def _dot(documents: Sparse, document: int, weight_of_term: NDArray[np.float32]) -> np.float32:
    start, end = documents.starts[document], documents.starts[document + 1]
    terms, impacts = documents.columns[start:end], documents.values[start:end]
    total = np.float32(0)
    for entry in range(len(terms)):
        total += weight_of_term[terms[entry]] * np.float32(impacts[entry])
    return total


@kernel
def _is_same(query: NDArray[np.int64], document: NDArray[np.int64]) -> bool:
    for part in range(len(query)):
        if query[part] == document[part] and query[part] != NO_FINGERPRINT:
            return True
    return False
