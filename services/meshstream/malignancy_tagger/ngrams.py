"""Character n-grams: spelled out for training, and summed in a compiled loop for serving."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from meshstream.malignancy_tagger.decoding import Weights
from meshstream_shared.arrays.kernels import kernel

MIN_N, MAX_N = 2, 4
_FIBONACCI_HASH = np.uint64(0x9E3779B97F4A7C15)


def ngrams(word: str) -> list[str]:
    """Brackets mark the word's ends, so that a suffix differs from the same letters inside."""
    padded = _padded(word)
    sizes = range(MIN_N, MAX_N + 1)
    return [padded[at : at + size] for size in sizes for at in range(len(padded) - size + 1)]


class NgramTable:
    """A hash table from an n-gram, packed into 64 bits, to its row of weights."""

    def __init__(self, rows: Mapping[str, int]) -> None:
        known = {name: row for name, row in rows.items() if len(name) <= MAX_N}
        keys = _units("".join(name.rjust(MAX_N, "\0") for name in known)).view(">u8")
        self._slots = _hashed(keys.astype(np.uint64), np.array([*known.values()], np.uint64))

    def add(self, words: Sequence[str], weights: Weights, sums: Weights) -> None:
        """Add the weights of each word's n-grams to its row of `sums`."""
        units = _units("".join([f"{_padded(word)}\0" for word in words])).astype(np.uint64)
        _add_ngrams(units, self._slots, weights, sums)


def _padded(word: str) -> str:
    # A character takes 16 bits of a key, so a word with wider ones goes without n-grams.
    return f"<{word}>" if len(word) > 1 and (word.isascii() or max(word) < "\ud800") else ""


def _units(text: str) -> NDArray[np.uint16]:
    return np.frombuffer(text.encode("utf-16-be"), ">u2")


@kernel
def _slot(slots: NDArray[np.uint64], key: np.uint64) -> int:
    """Where the key is, or the empty slot where it belongs."""
    last = len(slots) - 1
    at = int(np.int64((key * _FIBONACCI_HASH) >> np.uint64(40))) & last
    while slots[at, 0] != key and slots[at, 0] != 0:
        at = (at + 1) & last
    return at


@kernel
def _hashed(keys: NDArray[np.uint64], rows: NDArray[np.uint64]) -> NDArray[np.uint64]:
    size = 2
    while size < 3 * len(keys):
        size *= 2
    slots = np.zeros((size, 2), np.uint64)
    for item in range(len(keys)):
        at = _slot(slots, keys[item])
        slots[at, 0], slots[at, 1] = keys[item], rows[item]
    return slots


@kernel
def _add_ngrams(
    units: NDArray[np.uint64], slots: NDArray[np.uint64], weights: Weights, sums: Weights
) -> None:
    word = 0
    for first in range(len(units)):
        word += units[first] == 0
        key = np.uint64(0)
        for at in range(first, first + MAX_N):
            if units[at] == 0:
                break
            key = (key << np.uint64(16)) | units[at]
            row = slots[_slot(slots, key), 1]
            for column in range(sums.shape[1] if row else 0):
                sums[word, column] += weights[row, column]
