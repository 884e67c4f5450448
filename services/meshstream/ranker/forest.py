"""LightGBM's trees as arrays, scored many rows at a time (QuickScorer, Lucchese et al. 2015).

Each tree's leaves are the bits of a word, left to right. A test that sends a row right clears the
leaves on its left, and the row ends at the lowest bit still set. No step branches, so the compiler
runs it on many rows at once.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numba import boolean
from numba.extending import intrinsic
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel
from meshstream_shared.arrays.sparse import starts_of

MAX_LEAVES = 32
_ROWS_AT_ONCE = 256
_ALL_LEAVES = np.uint32(0xFFFFFFFF)


class Forest(NamedTuple):
    starts: NDArray[np.int64]
    features: NDArray[np.uint32]
    thresholds: NDArray[np.float32]
    kept_leaves: NDArray[np.uint32]
    leaf_values: NDArray[np.float32]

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
        return _scores(self, table)


def _lower_trailing_zeros(typing_context: Any, word: Any) -> tuple[Any, Any]:
    """LLVM's count of trailing zero bits, which is one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zero_is_undefined = context.get_constant(boolean, False)
        return builder.cttz(arguments[0], zero_is_undefined)

    return word(word), generate


_trailing_zeros: Any = intrinsic(_lower_trailing_zeros)


@kernel
def _scores(forest: Forest, table: NDArray[np.float32]) -> NDArray[np.float32]:
    scores = np.empty(table.shape[1], np.float32)
    block = np.zeros((table.shape[0], _ROWS_AT_ONCE), np.float32)
    leaves = np.empty(_ROWS_AT_ONCE, np.uint32)
    sums = np.empty(_ROWS_AT_ONCE, np.float32)
    for first in range(0, len(scores), _ROWS_AT_ONCE):
        size = min(_ROWS_AT_ONCE, len(scores) - first)
        for feature in range(len(block)):
            for row, value in enumerate(table[feature, first : first + size]):
                block[feature, row] = value
        sums[:] = 0
        for tree in range(len(forest.leaf_values)):
            leaves[:] = _ALL_LEAVES
            for test in range(forest.starts[tree], forest.starts[tree + 1]):
                feature, threshold = forest.features[test], forest.thresholds[test]
                kept = forest.kept_leaves[test]
                for row in range(size):
                    leaves[row] &= kept if block[feature, row] > threshold else _ALL_LEAVES
            for row in range(size):
                sums[row] += forest.leaf_values[tree, _trailing_zeros(leaves[row])]
        for row in range(size):
            scores[first + row] = sums[row]
    return scores
