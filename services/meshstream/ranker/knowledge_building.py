"""Gathers the ranker's Knowledge from the vocabulary and a tokenized, labelled corpus."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from meshstream.ranker.features.text import search_terms, term_vectors
from meshstream.ranker.knowledge import Hierarchy, Knowledge, MatchStatistics, Names
from meshstream.ranker.rates import PRIOR_STRENGTH, branch_rates, rates
from meshstream_shared.arrays.lexicon import Lexicon, Tokens
from meshstream_shared.arrays.selection import top_places
from meshstream_shared.arrays.sparse import Sparse, starts_of
from meshstream_shared.mesh.check_tags import CHECK_TAGS
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.batching import batched
from meshstream_shared.work import MATCH, Work, unpack

TABLE_WIDTH = 64
_DESIGNATOR = re.compile(r"[a-z]|\d+|[ivx]+")
# Humans is on about two in three indexed citations.
_SHARE_OF_THE_COMMONEST = 0.67
_BLOCK = 20_000
_HEADINGS_AT_ONCE = 2_000


def build_knowledge(
    corpus: Sequence[Work],
    vocabulary: Vocabulary,
    names: list[list[str]],
    phrases: int,
    frequencies: Mapping[str, int] | None = None,
) -> Knowledge:
    """`names` has the search terms of each heading's names; `phrases` counts the matcher's."""
    blocks = [search_terms(block) for block in batched(corpus, _BLOCK)]
    name_keys = Tokens.of(list(chain.from_iterable(names))).keys
    lexicon = Lexicon.of_frequent([*(b.keys for b in blocks), name_keys, name_keys], at_least=2)
    counts = Sparse.stack([lexicon.counts(block) for block in blocks])
    document_frequency = np.bincount(counts.columns, minlength=lexicon.size)
    idf = (np.log((1 + len(corpus)) / (1 + document_frequency)) + 1).astype(np.float32)

    labels = Sparse.of_lists([vocabulary.rows(work.citation.mesh or ()) for work in corpus])
    labelled = labels.to_scipy(len(vocabulary))
    examples = labelled.T.tocsr()
    heading_frequency = np.diff(examples.indptr)
    present = counts._replace(values=np.ones_like(counts.values)).to_scipy(lexicon.size)
    heading_idf = np.log((1 + len(corpus)) / (1 + heading_frequency))
    hierarchy = _hierarchy(vocabulary)
    vectors = term_vectors(counts, idf).to_scipy(lexicon.size)
    return Knowledge(
        lexicon=lexicon,
        idf=idf,
        share=(heading_frequency / len(corpus)).astype(np.float32),
        names=_names(names, lexicon, idf),
        hierarchy=hierarchy,
        match_statistics=_match_statistics(corpus, labelled, hierarchy, phrases),
        centroids=_table(examples, vectors, np.ones(lexicon.size), unit=True),
        translations=_table(examples, present, 1 / (document_frequency + 2 * PRIOR_STRENGTH)),
        implied_by=_table(
            examples, labelled, 1 / (heading_frequency + PRIOR_STRENGTH), others=True
        ),
        companions=_table(examples, labelled, heading_idf, others=True, unit=True),
        twins=_twins(names),
        pubmed_share=_pubmed_share(vocabulary, frequencies or {}),
    )


def _table(
    examples: Any, values: Any, scale: NDArray[Any], others: bool = False, unit: bool = False
) -> Sparse:
    """For each heading, the largest of its citations' summed values, after scaling each column."""
    blocks = []
    for first in range(0, examples.shape[0], _HEADINGS_AT_ONCE):
        sums = Sparse.of(examples[first : first + _HEADINGS_AT_ONCE] @ values)
        scaled = (sums.values * scale[sums.columns]).astype(np.float32)
        if others:
            scaled[sums.columns == sums.owners() + first] = 0
        best = [
            start + top_places(scaled[start:end], TABLE_WIDTH)
            for start, end in zip(sums.starts, sums.starts[1:], strict=False)
        ]
        kept = np.concatenate(best)
        blocks.append(Sparse(starts_of([len(b) for b in best]), sums.columns[kept], scaled[kept]))
    table = Sparse.stack(blocks)
    return Sparse.of(normalize(table.to_scipy(len(scale)))) if unit else table


def _names(names: list[list[str]], lexicon: Lexicon, idf: NDArray[np.float32]) -> Names:
    distinct = [
        list(dict.fromkeys(" ".join(sorted(set(name.split()))) for name in each if name))
        for each in names
    ]
    bags = lexicon.counts(Tokens.of(list(chain.from_iterable(distinct))))
    weights = idf[bags.columns]
    bags = bags._replace(values=(weights / np.bincount(bags.owners(), weights)[bags.owners()]))
    rarest = bags.columns[np.lexsort((-weights, bags.owners()))[bags.starts[:-1]]]
    numbers = np.arange(bags.height + 1)
    ones = np.ones(bags.height, np.float32)
    of_heading = Sparse(
        starts_of([len(each) for each in distinct]), numbers[:-1].astype("u4"), ones
    )
    return Names(
        terms=bags._replace(values=bags.values.astype(np.float32)),
        rows=of_heading.owners(),
        of_heading=of_heading,
        by_rarest_term=Sparse(numbers, rarest, ones).transposed(lexicon.size),
    )


def _hierarchy(vocabulary: Vocabulary) -> Hierarchy:
    parents = Sparse.of_lists([vocabulary.rows(vocabulary.parents(each.ui)) for each in vocabulary])
    row_of_number = {n: row for row, each in enumerate(vocabulary) for n in each.tree_numbers}
    ancestors = [
        {
            row_of_number.get(number[:end], row)
            for number in each.tree_numbers
            for end in range(3, len(number), 4)
        }
        - {row}
        for row, each in enumerate(vocabulary)
    ]
    roots = [min(each.tree_numbers, default="")[:3] for each in vocabulary]
    return Hierarchy(
        parents=parents,
        children=parents.transposed(len(vocabulary)),
        ancestors=Sparse.of_lists([sorted(each) for each in ancestors]),
        category=np.unique(roots, return_inverse=True)[1].astype(np.float32),
        depth=np.array(
            [min((n.count(".") for n in each.tree_numbers), default=-1) for each in vocabulary],
            "f4",
        ),
        serial=np.array([_serial(each.ui) for each in vocabulary], np.float32),
        check_tags=np.array([vocabulary.row_of.get(ui, -1) for ui in CHECK_TAGS]),
    )


def _serial(ui: str) -> int:
    return int(ui[1:]) if ui[1:].isdecimal() else 0


def _match_statistics(
    corpus: Sequence[Work], labelled: Any, hierarchy: Hierarchy, phrases: int
) -> MatchStatistics:
    owners, matches = unpack([work.matches for work in corpus], MATCH)
    headings = labelled.shape[1]
    is_right = np.isin(
        owners * headings + matches["row"],
        Sparse.of(labelled).owners() * headings + labelled.indices,
    )

    def tally(chosen: NDArray[np.bool_], field: str, size: int) -> NDArray[np.float64]:
        """In how many citations each heading or phrase was matched, and in how many rightly."""
        keys, firsts = np.unique(owners[chosen] * size + matches[field][chosen], return_index=True)
        right = is_right[chosen][firsts]
        return np.stack([np.bincount(keys % size, weights, size) for weights in (None, right)])

    longest = matches["longest"] == 1
    anywhere = tally(longest, "row", headings)
    in_title = tally(longest & (matches["field"] == 0), "row", headings)
    by_phrase = tally(longest & (matches["phrase"] >= 0), "phrase", phrases)
    (branch,) = branch_rates(anywhere, hierarchy)
    (precision,) = rates(anywhere, branch)
    prior_of_phrase = np.zeros(phrases)
    named = matches[matches["phrase"] >= 0]
    prior_of_phrase[named["phrase"]] = precision[named["row"]]
    frequency = np.bincount(labelled.indices, minlength=headings)
    columns = (
        anywhere[0] / len(corpus),
        precision,
        rates(in_title, branch_rates(in_title, hierarchy))[0],
        branch,
        rates(np.stack([frequency, anywhere[1]]), 0.5)[0],
        by_phrase[0] / len(corpus),
        np.where(by_phrase[0] > 0, rates(by_phrase, prior_of_phrase)[0], -1),
    )
    return MatchStatistics(*(column.astype(np.float32) for column in columns))


def _twins(names: list[list[str]]) -> Sparse:
    """By preferred names alone, since entry terms would make twins of mere relatives."""
    families: defaultdict[str, list[int]] = defaultdict(list)
    for row, own in enumerate(names):
        terms = own[0].split() if own else []
        plain = [term for term in terms if "_" not in term and not _DESIGNATOR.fullmatch(term)]
        if plain and len(plain) < len(terms):
            families[" ".join(sorted(plain))].append(row)
    family_of = {row: family for family in families.values() for row in family}
    return Sparse.of_lists(
        [[twin for twin in family_of.get(row, ()) if twin != row] for row in range(len(names))]
    )


def _pubmed_share(vocabulary: Vocabulary, frequencies: Mapping[str, int]) -> NDArray[np.float32]:
    counts = np.array([frequencies.get(each.ui, 0) for each in vocabulary], np.float32)
    return counts * np.float32(_SHARE_OF_THE_COMMONEST / max(counts.max(), 1))
