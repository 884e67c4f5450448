"""Tokens as 64-bit hashes, so that a model's dictionary is an array and loads at once.

Among ten million distinct tokens, the chance that any two share a hash is about 1 in 50,000.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel, subroutine
from meshstream_shared.arrays.sparse import Sparse

Keys: TypeAlias = NDArray[np.uint64]

HASH_SEED = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Text t has the tokens `keys[starts[t]:starts[t + 1]]`."""

    starts: NDArray[np.int64]
    keys: Keys

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        """Hash texts whose tokens are separated by spaces and hold no line break."""
        return cls(*_hash_tokens(as_bytes("".join(f"{text}\n" for text in texts)), len(texts)))


class Lexicon(NamedTuple):
    """Numbers a set of keys. Hashes are uniform, so a key's top bits say where to look."""

    keys: Keys
    buckets: NDArray[np.uint32]

    @classmethod
    def of(cls, sorted_keys: Keys) -> Self:
        count = max(len(sorted_keys), 1)
        bucket_of_key = ((sorted_keys >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)
        buckets = np.searchsorted(bucket_of_key, np.arange(count + 1, dtype=np.uint64))
        return cls(sorted_keys, buckets.astype(np.uint32))

    @property
    def size(self) -> int:
        return len(self.keys)

    def numbers(self, keys: Keys) -> NDArray[np.int64]:
        """Each key's number, or -1."""
        return _numbers(self, keys)

    def counts(self, tokens: Tokens) -> Sparse:
        """How often each text holds each known token, in order of first use."""
        return Sparse(*_count(tokens.starts, self.numbers(tokens.keys)))


def as_bytes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray(text, "utf-8", "surrogatepass"), np.uint8)


@subroutine
def extended(state: np.uint64, byte: np.uint8) -> np.uint64:
    """One step of FNV-1a."""
    return (state ^ np.uint64(byte)) * _FNV_PRIME


@subroutine
def scrambled(state: np.uint64) -> np.uint64:
    """Spread a hash over all 64 bits, which FNV alone does not do for short words."""
    state = (state ^ (state >> np.uint64(32))) * _GOLDEN
    return state ^ (state >> np.uint64(29))


@subroutine
def bucket_of(key: np.uint64, buckets: int) -> np.uint64:
    return ((key >> np.uint64(32)) * np.uint64(buckets)) >> np.uint64(32)


@kernel
def _numbers(lexicon: Lexicon, keys: Keys) -> NDArray[np.int64]:
    known, buckets = lexicon
    # In two passes, since the CPU can then wait for many cache misses at once.
    firsts, ends = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    for at, key in enumerate(keys):
        bucket = bucket_of(key, len(buckets) - 1)
        firsts[at], ends[at] = buckets[bucket], buckets[bucket + np.uint64(1)]
    numbers = np.full(len(keys), -1, np.int64)
    if not len(known):
        return numbers
    last = np.uint32(len(known) - 1)
    for at, key in enumerate(keys):
        # Few buckets hold over three keys, and looking at that many blindly beats a branch.
        number: Any = -1
        for offset in range(3):
            place = min(np.uint32(firsts[at] + offset), last)
            number = place if known[place] == key else number
        for further in range(firsts[at] + 3, ends[at]):
            number = further if known[further] == key else number
        numbers[at] = number
    return numbers


@kernel
def _hash_tokens(data: NDArray[np.uint8], texts: int) -> tuple[NDArray[np.int64], Keys]:
    starts = np.zeros(texts + 1, np.int64)
    keys = np.empty(len(data) // 2, np.uint64)
    state, count, text = HASH_SEED, 0, 0
    for byte in data:
        if byte != 32 and byte != 10:
            state = extended(state, byte)
            continue
        if state != HASH_SEED:
            keys[count] = scrambled(state)
            state, count = HASH_SEED, count + 1
        if byte == 10:
            text += 1
            starts[text] = count
    return starts, keys[:count].copy()


@kernel
def _count(
    starts: NDArray[np.int64], numbers: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    bounds = np.zeros(len(starts), np.int64)
    columns = np.empty(len(numbers), np.uint32)
    counts = np.zeros(len(numbers), np.float32)
    used = 0
    for text in range(len(starts) - 1):
        size = 16
        while size < 2 * (starts[text + 1] - starts[text]):
            size *= 2
        seen = np.full(size, -1, np.int64)  # open addressing: where each column was put
        for number in numbers[starts[text] : starts[text + 1]]:
            if number < 0:
                continue
            slot = number & (size - 1)
            while seen[slot] >= 0 and columns[seen[slot]] != number:
                slot = (slot + 1) & (size - 1)
            if seen[slot] < 0:
                seen[slot] = used
                columns[used] = number
                used += 1
            counts[seen[slot]] += 1
        bounds[text + 1] = used
    return bounds, columns[:used].copy(), counts[:used].copy()
