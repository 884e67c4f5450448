"""`str.count` for many cues in one pass over each text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel
from meshstream_shared.arrays.lexicon import as_bytes

_OPENING = 3


def cue_counts(cues: Sequence[str], texts: Sequence[str]) -> NDArray[np.int64]:
    """Cue by text. There are at most 63 cues, each in ASCII and of three characters or more."""
    # For each place in an opening and each byte, a bit for every cue that has that byte there.
    openings = np.zeros((_OPENING, 256), np.int64)
    for number, cue in enumerate(cues):
        openings[range(_OPENING), list(cue.encode()[:_OPENING])] |= 1 << number
    spelled, spelled_ends = as_bytes("".join(cues)), np.cumsum(list(map(len, cues)))
    counts = np.zeros((len(texts), len(cues)), np.int64)
    for text, row in zip(texts, counts, strict=True):
        _count(as_bytes(text), openings, spelled, spelled_ends, row)
    return counts.T


@kernel
def _count(
    text: NDArray[np.uint8],
    openings: NDArray[np.int64],
    spelled: NDArray[np.uint8],
    spelled_ends: NDArray[np.int64],
    counts: NDArray[np.int64],
) -> None:
    free_from = np.zeros(len(counts), np.int64)  # A cue's occurrences do not overlap.
    for at in range(len(text) - _OPENING + 1):
        opened = openings[0, text[at]] & openings[1, text[at + 1]] & openings[2, text[at + 2]]
        for cue in range(len(counts) if opened else 0):
            if opened >> cue & 1 and at >= free_from[cue]:
                place, letter = at, spelled_ends[cue - 1] if cue else 0
                while letter < spelled_ends[cue] and place < len(text):
                    if text[place] != spelled[letter]:
                        break
                    place, letter = place + 1, letter + 1
                if letter == spelled_ends[cue]:
                    counts[cue] += 1
                    free_from[cue] = place
