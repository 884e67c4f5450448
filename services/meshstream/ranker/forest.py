"""LightGBM's trees as arrays, scored many rows at a time (after QuickScorer, Lucchese et al. 2015).

A tree's tests are in order from left to right, so test i stands between leaves i and i + 1. A row
starts at the first leaf, and a test that sends it right moves it past the leaves on its left. No
step branches, and values are binned into bytes, so the compiler runs each on many rows at once.
"""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel, subroutine
from meshstream_shared.arrays.sparse import starts_of

MAX_LEAVES = 32
_ROWS_AT_ONCE = 1024
_MOST_EDGES = 255
# Bins are signed, since processors compare signed bytes in one step and unsigned ones in two.
_LOWEST_BIN = -128
_EDGES_AT_ONCE = _TREES_AT_ONCE = 8


class _Trees(NamedTuple):
    starts: NDArray[np.int64]
    features: NDArray[np.uint32]
    thresholds: NDArray[np.float32]
    kept_leaves: NDArray[np.uint32]
    """For each test, a bit for every leaf but those on its left."""
    leaf_values: NDArray[np.float32]


class _Binning(NamedTuple):
    """A column is one feature, as the number of the column's edges that its value is above."""

    features: NDArray[np.int64]
    edge_starts: NDArray[np.int64]
    edges: NDArray[np.float32]
    columns: NDArray[np.uint32]
    """This and the rest have one entry for each test."""
    bins: NDArray[np.int8]
    first_leaves: NDArray[np.int8]


class Forest(_Trees):
    @classmethod
    def of(cls, trees: list[dict[str, Any]]) -> Self:
        """From `Booster.dump_model()["tree_info"]`, for numeric features with no missing values."""
        tests: list[tuple[int, float, int]] = []
        sizes = []
        leaf_values = np.zeros((len(trees), MAX_LEAVES), np.float32)

        def visit(node: dict[str, Any], values: NDArray[np.float32], first_leaf: int) -> int:
            if "leaf_value" in node:
                values[first_leaf] = node["leaf_value"]
                return first_leaf + 1
            middle = visit(node["left_child"], values, first_leaf)
            left_leaves = (1 << middle) - (1 << first_leaf)
            tests.append((node["split_feature"], node["threshold"], 0xFFFFFFFF ^ left_leaves))
            return visit(node["right_child"], values, middle)

        for tree, values in zip(trees, leaf_values, strict=True):
            sizes.append(visit(tree["tree_structure"], values, 0) - 1)
        features, exact, kept = np.array(tests, np.float64).reshape(-1, 3).T
        # Rounded down, a threshold splits 32-bit features just as the exact one does.
        rounded = exact.astype(np.float32)
        rounded = np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded)
        return cls(starts_of(sizes), features.astype("u4"), rounded, kept.astype("u4"), leaf_values)

    def scores(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        """The raw score of each column of a table that has one row per feature."""
        return _scores(self.starts, self.leaf_values, self._binning, table)

    @cached_property
    def _binning(self) -> _Binning:
        values, ranks = np.unique(self.thresholds, return_inverse=True)
        width = max(len(values), 1)
        pairs, edge_of_test = np.unique(
            self.features.astype(np.int64) * width + ranks, return_inverse=True
        )
        features = pairs // width
        bins = (np.arange(len(pairs)) - np.searchsorted(features, features)) % _MOST_EDGES
        left_leaves = ~self.kept_leaves
        return _Binning(
            features[bins == 0],
            np.append(np.flatnonzero(bins == 0), len(pairs)),
            values[pairs % width],
            (np.cumsum(bins == 0) - 1)[edge_of_test].astype(np.uint32),
            (bins[edge_of_test] + _LOWEST_BIN).astype(np.int8),
            np.log2(left_leaves & -left_leaves).round().astype(np.int8),
        )


@kernel
def _scores(
    starts: NDArray[np.int64],
    leaf_values: NDArray[np.float32],
    binning: _Binning,
    table: NDArray[np.float32],
) -> NDArray[np.float32]:
    scores = np.zeros(table.shape[1], np.float32)
    block = np.zeros((len(binning.features), _ROWS_AT_ONCE), np.int8)
    leaves = np.zeros((_TREES_AT_ONCE, _ROWS_AT_ONCE), np.int8)
    values = np.empty((_TREES_AT_ONCE, MAX_LEAVES), np.float32)
    for first in range(0, len(scores), _ROWS_AT_ONCE):
        sums = scores[first : first + _ROWS_AT_ONCE]
        _fill_block(binning, table, first, len(sums), block)
        for first_tree in range(0, len(leaf_values), _TREES_AT_ONCE):
            values[:] = 0  # The last few trees may not fill it.
            for slot in range(min(_TREES_AT_ONCE, len(leaf_values) - first_tree)):
                tree = first_tree + slot
                _descend(binning, starts[tree], starts[tree + 1], block, leaves[slot, : len(sums)])
                for leaf in range(MAX_LEAVES):
                    values[slot, leaf] = leaf_values[tree, leaf]
            for row in range(len(sums)):
                total = sums[row]
                for slot in range(_TREES_AT_ONCE):
                    total += values[slot, np.uint8(leaves[slot, row])]
                sums[row] = total
    return scores


@subroutine
def _descend(
    binning: _Binning, start: int, end: int, block: NDArray[np.int8], leaves: NDArray[np.int8]
) -> None:
    """Find each row's leaf in the tree that has these tests."""
    _, _, _, columns, bins, first_leaves = binning
    leaves[:] = 0
    for test in range(start, end):
        column, highest, first_leaf = columns[test], bins[test], first_leaves[test]
        next_leaf = np.int8(test - start + 1)
        for row in range(len(leaves)):
            leaf = leaves[row]
            moves = (block[column, row] > highest) & (leaf >= first_leaf)
            leaves[row] = max(leaf, next_leaf if moves else np.int8(0))


@subroutine
def _fill_block(
    binning: _Binning, table: NDArray[np.float32], first: int, size: int, block: NDArray[np.int8]
) -> None:
    bins, some = np.empty(size, np.int32), np.empty(_EDGES_AT_ONCE, np.float32)
    for column, feature in enumerate(binning.features):
        values = table[feature, first : first + size]
        edges = binning.edges[binning.edge_starts[column] : binning.edge_starts[column + 1]]
        bins[:] = _LOWEST_BIN
        for start in range(0, len(edges), _EDGES_AT_ONCE):
            for place in range(_EDGES_AT_ONCE):
                some[place] = edges[start + place] if start + place < len(edges) else np.inf
            for row in range(size):
                passed = bins[row]
                for place in range(_EDGES_AT_ONCE):
                    passed = np.int32(passed + (values[row] > some[place]))
                bins[row] = passed
        for row in range(size):
            block[column, row] = bins[row]
