"""The array kernels, held to NumPy's and SciPy's results."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from meshstream_shared.arrays import spilling
from meshstream_shared.arrays.counting import frequent_keys
from meshstream_shared.arrays.lexicon import Lexicon
from meshstream_shared.arrays.selection import top_places
from meshstream_shared.arrays.sieve import Sieve
from meshstream_shared.arrays.spilling import column_sizes, in_blocks, spilled, transposed_blocks
from tests.support.matrices import from_scipy

KEYS = st.integers(0, 2**64 - 1) | st.integers(0, 20)


@given(st.lists(st.integers(-4, 4)), st.integers(0, 12))
def test_top_places_is_a_stable_sort(values, count):
    scores = np.array(values, np.float32) / 2
    assert top_places(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()


@pytest.mark.parametrize("decimals", [0, 1, 6])
@pytest.mark.parametrize("count", [1, 7, 200])
def test_top_places_among_many_and_among_ties(count, decimals):
    scores = np.random.default_rng(count).normal(size=5_003).round(decimals).astype(np.float32) + 0
    for each in (scores, np.sort(scores), np.minimum(scores, 0) + 0):
        assert top_places(each, count).tolist() == np.argsort(-each, kind="stable")[:count].tolist()


@given(st.sets(KEYS), st.lists(KEYS))
def test_a_lexicon_numbers_its_own_keys_and_no_others(known, others):
    ordered = sorted(known)
    lexicon, keys = Lexicon.of(np.array(ordered, np.uint64)), np.array(ordered + others, np.uint64)
    expected = [ordered.index(key) if key in known else -1 for key in ordered + others]
    assert lexicon.numbers(keys).tolist() == Sieve(lexicon).numbers(keys).tolist() == expected


def test_a_large_sieve_loses_no_key():
    keys = np.unique(np.random.default_rng(0).integers(0, 2**64, 20_000, np.uint64))
    numbers = Sieve(Lexicon.of(keys[::2].copy())).numbers(keys)
    assert numbers[::2].tolist() == list(range(len(keys[::2])))
    assert (numbers[1::2] == -1).all()


@given(st.lists(st.lists(KEYS)), st.integers(1, 3), st.none() | st.integers(0, 5))
def test_the_frequent_keys_are_counted_across_blocks(blocks, at_least, most):
    counts = Counter(key for block in blocks for key in block)
    bar = at_least
    while most is not None and sum(each >= bar for each in counts.values()) > most:
        bar += 1
    found = frequent_keys((np.array(block, np.uint64) for block in blocks), at_least, most)
    assert found.keys.tolist() == sorted(key for key in counts if counts[key] >= bar)


@pytest.mark.parametrize("density", [0, 0.02, 0.5])
def test_a_matrix_is_spilled_taken_and_transposed_in_small_pieces(density, tmp_path, monkeypatch):
    monkeypatch.setattr(spilling, "ROWS_PER_BLOCK", 7)
    monkeypatch.setattr(spilling, "_TRANSPOSED_AT_ONCE", 10)
    plain = sparse.random(50, 30, density, "csr", np.float32, np.random.default_rng(0))
    matrix, rows = spilled(in_blocks(from_scipy(plain)), tmp_path), np.array([49, 3, 3, *range(20)])
    assert np.array_equal(matrix.to_scipy(30).toarray(), plain.toarray())
    taken = spilled(in_blocks(matrix, rows), tmp_path)
    assert np.array_equal(taken.to_scipy(30).toarray(), plain[rows].toarray())

    is_wanted = np.arange(30) % 4 > 0
    turned = spilled(transposed_blocks(matrix, column_sizes(matrix, 30) * is_wanted), tmp_path)
    assert np.array_equal(turned.to_scipy(50).toarray(), (plain.toarray() * is_wanted).T)
