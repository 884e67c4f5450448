"""A cache for functions of users' text, whose words can be of any length."""

from collections.abc import Callable
from sys import getsizeof
from typing import TypeVar

T = TypeVar("T")

MAX_CACHED_BYTES = 16 << 20
"""Of keys and values, for each function: about 140,000 ordinary words."""


class _Cache(dict[str, T]):
    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function
        self._bytes = 0

    def __missing__(self, text: str) -> T:
        if self._bytes > MAX_CACHED_BYTES:
            self.clear()
            self._bytes = 0
        result = self[text] = self._function(text)
        self._bytes += getsizeof(text) + getsizeof(result)
        return result


def text_cache(function: Callable[[str], T]) -> Callable[[str], T]:
    """Like `lru_cache`, but bounded in bytes and not in entries. When full, it starts afresh."""
    return _Cache(function).__getitem__
