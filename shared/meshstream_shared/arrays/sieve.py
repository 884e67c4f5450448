"""A lexicon behind a Bloom filter, for looking up keys of which nearly all are unknown.

At a byte for each key, the filter stays in the CPU's cache, which a large lexicon does not. It
turns 19 in 20 unknown keys away, and never a known one.
"""

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel, subroutine
from meshstream_shared.arrays.lexicon import Keys, Lexicon, bucket_of

_KEYS_PER_WORD = 8


class Sieve:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._words = np.zeros(lexicon.size // _KEYS_PER_WORD + 1, np.uint64)
        _mark(self._words, lexicon.keys)

    def numbers(self, keys: Keys) -> NDArray[np.int64]:
        """Each key's number in the lexicon, or -1."""
        numbers, passed = np.full(len(keys), -1, np.int64), _passing(self._words, keys)
        numbers[passed] = self._lexicon.numbers(keys[passed])
        return numbers


@subroutine
def _bits(key: np.uint64) -> np.uint64:
    one, six, lowest_six = np.uint64(1), np.uint64(6), np.uint64(63)
    return one << (key & lowest_six) | one << (key >> six & lowest_six)


@kernel
def _mark(words: NDArray[np.uint64], keys: Keys) -> None:
    for key in keys:
        words[bucket_of(key, len(words))] |= _bits(key)


@kernel
def _passing(words: NDArray[np.uint64], keys: Keys) -> NDArray[np.int64]:
    places, count = np.empty(len(keys), np.int64), 0
    for place, key in enumerate(keys):
        # Branch-free: the slot is reused unless the key passes.
        places[count] = place
        count += words[bucket_of(key, len(words))] & _bits(key) == _bits(key)
    return places[:count]
