"""Compressed sparse rows as a plain tuple, which kernels accept and a bundle can map."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel


class Sparse(NamedTuple):
    """Row r has `values[starts[r]:starts[r + 1]]` at the same slice of `columns`."""

    starts: NDArray[np.int64]
    # Unsigned, so that kernels need not check for negative indexes.
    columns: NDArray[Any]
    values: NDArray[Any]

    @classmethod
    def of_lists(cls, rows: Sequence[Sequence[int]]) -> Self:
        """With a one at each listed column."""
        columns = np.fromiter(chain.from_iterable(rows), np.uint32)
        return cls(starts_of([len(row) for row in rows]), columns, np.ones(len(columns), "f4"))

    @classmethod
    def stack(cls, blocks: Sequence[Self]) -> Self:
        return cls(
            starts_of(np.concatenate([block.sizes() for block in blocks])),
            np.concatenate([block.columns for block in blocks]),
            np.concatenate([block.values for block in blocks]),
        )

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def owners(self) -> NDArray[np.int64]:
        """The row of each stored value."""
        return np.repeat(np.arange(self.height), self.sizes())

    def row(self, number: int) -> NDArray[Any]:
        return self.columns[self.starts[number] : self.starts[number + 1]]

    def take(self, rows: NDArray[Any]) -> "Sparse":
        """The given rows, in the given order."""
        starts, places = _places(self.starts, np.asarray(rows, np.int64))
        return Sparse(starts, self.columns.take(places), self.values.take(places))

    def where(self, kept: NDArray[np.bool_]) -> "Sparse":
        """With only these of the stored values."""
        if kept.all():
            return self
        return Sparse(starts_of(kept)[self.starts], self.columns[kept], self.values[kept])

    def transposed(self, width: int) -> "Sparse":
        return Sparse(*_transpose(self.starts, self.columns, self.values, width))

    def to_scipy(self, width: int) -> Any:
        from scipy.sparse import csr_matrix  # only training pays for the import

        return csr_matrix((self.values, self.columns, self.starts), shape=(self.height, width))


def starts_of(sizes: Sequence[int] | NDArray[Any]) -> NDArray[np.int64]:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


@kernel
def _places(starts: NDArray[Any], rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    bounds = np.zeros(len(rows) + 1, np.int64)
    for number, row in enumerate(rows):
        bounds[number + 1] = bounds[number] + starts[row + 1] - starts[row]
    places = np.empty(bounds[-1], np.int64)
    for number, row in enumerate(rows):
        for offset in range(bounds[number + 1] - bounds[number]):
            places[bounds[number] + offset] = starts[row] + offset
    return bounds, places


@kernel
def _transpose(
    starts: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], width: int
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    bounds = np.zeros(width + 1, np.int64)
    for column in columns:
        bounds[column + 1] += 1
    for column in range(width):
        bounds[column + 1] += bounds[column]
    filled = bounds.copy()
    rows = np.empty(len(columns), np.uint32)
    moved = np.empty_like(values)
    for row in range(len(starts) - 1):
        for place in range(starts[row], starts[row + 1]):
            slot = filled[columns[place]]
            rows[slot] = row
            moved[slot] = values[place]
            filled[columns[place]] += 1
    return bounds, rows, moved
