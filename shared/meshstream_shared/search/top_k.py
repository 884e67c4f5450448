"""The nearest documents to a sparse query, at a cost that soon stops growing with the corpus."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel, subroutine
from meshstream_shared.arrays.prefetching import prefetch
from meshstream_shared.arrays.selection import top_places
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.search.identity import NO_FINGERPRINT

# The heaviest query terms nominate a shortlist from a budget of postings, and the whole query then
# scores the shortlist exactly. The budget follows the number of documents, within these bounds.
LEAST_POSTINGS, MOST_POSTINGS = 15_000, 30_000
_DOCUMENTS_PER_POSTING = 4
POSTINGS_PER_NOMINEE = 150
_ROWS_AHEAD = 4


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
        exact = _dots(documents, shortlist, weight_of_term)
        for term in terms:
            weight_of_term[term] = 0
        for part, fingerprint in enumerate(query_fingerprints[query]):
            for place, document in enumerate(shortlist):
                if fingerprint == document_fingerprints[document, part] != NO_FINGERPRINT:
                    exact[place] = 0
        for rank, best in enumerate(top_places(exact, count)):
            if exact[best] > 0:
                found[query, rank] = shortlist[best]
                scores[query, rank] = exact[best]
    return found, scores


@subroutine
def _nominate(
    terms: NDArray[Any], weights: NDArray[Any], postings: Sparse, partial: NDArray[np.float32]
) -> NDArray[np.int64]:
    """The shortlist in document order, which is id order and so breaks ties."""
    starts, documents, impacts = postings
    order = top_places(weights, len(weights))
    firsts, ends = starts[terms[order]], starts[1:][terms[order]]
    budget = min(max(len(partial) // _DOCUMENTS_PER_POSTING, LEAST_POSTINGS), MOST_POSTINGS)
    touched = np.empty(budget, np.uint32)
    reached, left = np.uint64(0), budget
    for place, weight in enumerate(weights[order]):
        ahead = min(place + _ROWS_AHEAD, len(order) - 1)
        if ends[ahead] - firsts[ahead] <= left:
            prefetch(documents, firsts[ahead], ends[ahead])
            prefetch(impacts, firsts[ahead], ends[ahead])
        if ends[place] - firsts[place] > left and reached:
            continue
        size = min(ends[place] - firsts[place], left)
        left -= size
        for entry in range(np.uint64(firsts[place]), np.uint64(firsts[place] + size)):
            document = documents[entry]
            touched[reached] = document
            reached += np.uint64(1)
            partial[document] += weight * np.float32(impacts[entry])
    # A document that was touched twice gets its sum the first time, and then 0.
    sums = np.empty(int(reached), np.float32)
    for slot in range(len(sums)):
        sums[slot] = partial[touched[slot]]
        partial[touched[slot]] = 0
    best = top_places(sums, budget // POSTINGS_PER_NOMINEE)
    nominees = 0
    for slot in best:
        nominees += sums[slot] > 0
    return _sorted(touched[best[:nominees]])


@subroutine
def _sorted(documents: NDArray[np.uint32]) -> NDArray[np.int64]:
    """By counting the smaller ones, which for so few is as quick as a sort and compiles sooner."""
    ordered = np.empty(len(documents), np.int64)
    for document in documents:
        smaller = np.int32(0)
        for place in range(len(documents)):
            smaller = np.int32(smaller + (documents[place] < document))
        ordered[smaller] = document
    return ordered


@subroutine
def _dots(
    documents: Sparse, chosen: NDArray[np.int64], weight_of_term: NDArray[np.float32]
) -> NDArray[np.float32]:
    starts, terms, impacts = documents
    firsts, ends = starts[chosen], starts[1:][chosen]
    totals = np.empty(len(chosen), np.float32)
    for place in range(len(chosen)):
        ahead = min(place + _ROWS_AHEAD, len(chosen) - 1)
        prefetch(terms, firsts[ahead], ends[ahead])
        prefetch(impacts, firsts[ahead], ends[ahead])
        total = np.float32(0)
        for entry in range(np.uint64(firsts[place]), np.uint64(ends[place])):
            total += weight_of_term[terms[entry]] * np.float32(impacts[entry])
        totals[place] = total
    return totals
