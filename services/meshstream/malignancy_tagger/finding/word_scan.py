"""Where a text may have one of a set of words or fragments, in one compiled pass.

Words are looked up in a Bloom filter with one hash, and fragments are matched by shift-and.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel

_SLOTS = 1 << 20
_SPACE, _A, _Z = b" AZ"
# "BackgroundNSCLC" may hide one of the words.
_MIN_LABEL_LETTERS = 6
_FIRST_LETTERS, _LAST_LETTERS = 256, 257


class WordScan:
    def __init__(self, words: Iterable[bytes], fragments: Sequence[bytes] = ()) -> None:
        """The fragments count in either case, and may have 63 letters between them."""
        self._masks = _masks(fragments)
        self._slots = np.zeros(_SLOTS, np.bool_)
        self._found(b" ".join(words), learn=True)

    def candidates(self, text: bytes) -> list[list[int]]:
        """The start and end of each such word between the text's spaces, and of a few others.

        Among the others is every word that has a capital after the length of a section's label.
        """
        return self._found(text, learn=False)

    def _found(self, text: bytes, learn: bool) -> list[list[int]]:
        found = np.empty((len(text) // 2 + 1, 2), np.int64)
        count = _scan(text, self._slots, self._masks, learn, found)
        return found[:count].tolist() if count else []


def _masks(fragments: Sequence[bytes]) -> NDArray[np.int64]:
    """A bit for each letter of each fragment: by byte, then those of first and of last letters."""
    masks = np.zeros(_LAST_LETTERS + 1, np.int64)
    bit = 0
    for fragment in fragments:
        masks[_FIRST_LETTERS] |= 1 << bit
        for cases in zip(fragment.lower(), fragment.upper(), strict=True):
            masks[[*cases]] |= 1 << bit
            bit += 1
        masks[_LAST_LETTERS] |= 1 << (bit - 1)
    return masks


@kernel
def _scan(
    text: bytes,
    slots: NDArray[np.bool_],
    masks: NDArray[np.int64],
    learn: bool,
    found: NDArray[np.int64],
) -> int:
    first_letters, last_letters = masks[_FIRST_LETTERS], masks[_LAST_LETTERS]
    count = start = slot = matching = matched = 0
    is_glued = False
    for at in range(len(text) + 1):
        byte = text[at] if at < len(text) else _SPACE
        if byte != _SPACE:
            slot = (slot * 131 + byte) & (_SLOTS - 1)
            matching = (matching << 1 | first_letters) & masks[byte]
            matched |= matching
            is_glued |= (at - start >= _MIN_LABEL_LETTERS) & (byte >= _A) & (byte <= _Z)
            continue
        if at > start and (learn or is_glued or matched & last_letters or slots[slot]):
            if learn:
                slots[slot] = True
            found[count, 0], found[count, 1] = start, at
            count += 1
        start, slot, matching, matched, is_glued = at + 1, 0, 0, 0, False
    return count
