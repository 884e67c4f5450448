"""Which of a text's matches or mentions to keep, when there are too many."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count


def distinct_first(keys: Iterable[Hashable], limit: int) -> list[int]:
    """At most `limit` indexes, ascending. Every key's first occurrence wins over any second one."""
    counters: defaultdict[Hashable, Iterator[int]] = defaultdict(count)
    occurrence = [next(counters[key]) for key in keys]
    return sorted(sorted(range(len(occurrence)), key=occurrence.__getitem__)[:limit])
