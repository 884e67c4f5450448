"""The best few of many scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel, subroutine

_PLACE_MASK = 0xFFFFFFFF
_LEAST_GROUPS_PER_PLACE, _MOST_GROUPS_PER_PLACE = 3, 8
_HALVINGS = 12
_ROOT = np.int64(0)


@kernel
def top_places(scores: NDArray[np.float32], count: int) -> NDArray[np.int64]:
    """Where the `count` highest scores are, best first; of equal scores, the earlier place wins."""
    groups = min(len(scores) // 2, _MOST_GROUPS_PER_PLACE * count)
    if count == 0 or groups < _LEAST_GROUPS_PER_PLACE * count:
        return _top_by_heap(scores, count)
    # Scores are dealt into groups like cards. Only a group whose best is high need be read again.
    best = _group_bests(scores, groups)
    floor = _floor(best, count)
    promising, size = np.empty(groups, np.int64), 0
    for group in range(groups):
        promising[size] = group
        size += best[group] >= floor
    places, reached = np.empty(len(scores), np.int64), 0
    for start in range(0, len(scores), groups):
        for group in promising[:size]:
            if start + group < len(scores):
                places[reached] = start + group
                reached += scores[start + group] >= floor
    return places[_top_by_heap(scores[places[:reached]], count)]


@subroutine
def _group_bests(scores: NDArray[np.float32], groups: int) -> NDArray[np.float32]:
    best = scores[:groups].copy()
    for start in range(groups, len(scores), groups):
        further = scores[start : start + groups]
        for group in range(len(further)):
            # Adding 0 keeps LLVM from using masked stores, which are slow on AMD's processors.
            best[group] = max(best[group], further[group]) + np.float32(0)
    return best


@subroutine
def _floor(best: NDArray[np.float32], count: int) -> np.float32:
    """A score that at least `count` of these reach, and few more."""
    low = high = best[0]
    for score in best:
        low, high = min(low, score), max(high, score)
    for _ in range(_HALVINGS):
        middle, reaching = np.float32(0.5) * (low + high), np.int32(0)
        for group in range(len(best)):
            reaching = np.int32(reaching + (best[group] >= middle))
        low, high = (middle, high) if reaching >= count else (low, middle)
    return np.float32(low)


@subroutine
def _top_by_heap(scores: NDArray[np.float32], count: int) -> NDArray[np.int64]:
    size = min(count, len(scores))
    heap = np.empty(size, np.int64)  # the worst entry is at the root
    if size == 0:
        return heap
    bits = scores.view(np.int32)
    for place in range(size):
        heap[place] = _entry(bits[place], place)
    for slot in range(size // 2 - 1, -1, -1):
        _sink(heap, size, slot, heap[slot])
    worst = scores[_place(heap[0])]
    for place, score in enumerate(scores[size:], size):
        if score > worst:
            _sink(heap, size, _ROOT, _entry(bits[place], place))
            worst = scores[_place(heap[0])]
    for end in range(size - 1, -1, -1):
        root = heap[0]
        _sink(heap, end, _ROOT, heap[end])
        heap[end] = _place(root)
    return heap


@subroutine
def _entry(bits: int, place: int) -> int:
    """One integer that sorts like the score, and then against the place."""
    return (bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32 | (_PLACE_MASK - place)


@subroutine
def _place(entry: int) -> int:
    return _PLACE_MASK - (entry & _PLACE_MASK)


@subroutine
def _sink(heap: NDArray[np.int64], size: int, top: Any, entry: int) -> None:
    slot = top
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size:
            child += heap[child + 1] < heap[child]
        if entry <= heap[child]:
            break
        heap[slot] = heap[child]
        slot = child
    heap[slot] = entry
