"""Words that stand for each other, as learnt from the names of one type that differ only in them.

"Colon SSP" and "colon SSA" name one type, so "colorectal SSP" is likely what "colorectal SSA" is.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, permutations

from meshstream.malignancy_tagger.concepts.rewording import MAX_SWAPPED_WORDS
from meshstream.malignancy_tagger.concepts.word_kinds import says_nothing

_MAX_NEW_WORDS = 3
_FEW_TYPES = 2
_MIN_RELIABILITY = 0.6


def learnt_swaps(keys: Mapping[str, int]) -> dict[str, list[str]]:
    """For the key of some words, those of the words that may replace them, the surest first."""
    rows_by_rest: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for key, row in keys.items():
        for part, rest in _splits(key.split()):
            rows_by_rest[part][rest] = row

    rated = []
    for (old, new), agreeing in _differences(keys).items():
        one, other = sorted((rows_by_rest[old], rows_by_rest[new]), key=len)
        differing = {row for rest, row in one.items() if other.get(rest, row) != row}
        reliability = len(agreeing) / (len(agreeing) + len(differing) + 1)
        # One type is evidence enough for a word that hardly another has.
        is_rare = " " not in old and len(set(rows_by_rest[old].values())) <= _FEW_TYPES
        if reliability >= _MIN_RELIABILITY or (is_rare and not differing):
            rated.append((reliability, old, new))
    swaps: defaultdict[str, list[str]] = defaultdict(list)
    for _, old, new in sorted(rated, reverse=True):
        swaps[old].append(new)
    return dict(sorted(swaps.items()))


def _splits(words: list[str]) -> Iterator[tuple[str, str]]:
    for size in range(1, min(_MAX_NEW_WORDS, len(words) - 1) + 1):
        for part in combinations(words, size):
            yield " ".join(part), " ".join(word for word in words if word not in part)


def _differences(keys: Mapping[str, int]) -> dict[tuple[str, str], set[int]]:
    """The types that have two names which are the same but for these words."""
    names: defaultdict[int, list[set[str]]] = defaultdict(list)
    for key, row in keys.items():
        names[row].append(set(key.split()))
    rows: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for row, own in names.items():
        for one, other in permutations(own, 2):
            old, new = one - other, other - one
            is_small = len(old) <= MAX_SWAPPED_WORDS and len(new) <= _MAX_NEW_WORDS
            if is_small and one & other and not says_nothing(old) and not says_nothing(new):
                rows[" ".join(sorted(old)), " ".join(sorted(new))].add(row)
    return rows
