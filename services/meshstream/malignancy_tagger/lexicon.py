"""The lexicon of neoplasms that a model carries, and where its terms occur in a text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from msgspec import Struct

from meshstream.malignancy_tagger.terminology import (
    CONNECTORS,
    GENERAL_HEADS,
    IGNORED_STEMS,
    ORGAN_OF,
    is_head,
)
from meshstream_shared.records import Behavior

_Trie: TypeAlias = dict[str, Any]
_COMPLETE = " "
_NEOPLASM = "neoplasm"
_MAX_LISTED_SITES = 8
_MAX_WORDS_FROM_KEYWORD = 7


class Lexicon(Struct, frozen=True):
    """Phrases are stems joined by spaces."""

    terms: dict[str, Behavior] = {}
    sites: list[str] = []
    """Where a neoplasm can be: "breast", "head and neck"."""
    acronyms: dict[str, str] = {}
    """What an abbreviation stands for where the text does not say."""
    word_classes: dict[str, list[str]] = {}
    """Stems by class, such as anatomy or other diseases."""
    credit: str = ""


def phrase(stems: Iterable[str]) -> str:
    """The key of a term in the lexicon."""
    return " ".join(each for each in stems if each not in IGNORED_STEMS)


_CANONICAL = ORGAN_OF | dict.fromkeys(GENERAL_HEADS, _NEOPLASM) | dict.fromkeys(IGNORED_STEMS, "")


def canonical(stem: str) -> str:
    """The form in which "gastric tumours" meets "stomach cancer". Empty for an ignored stem."""
    return _CANONICAL.get(stem, stem)


class TermMatcher:
    """Finds terms among canonical forms. It reads backwards, since few words can end a term."""

    def __init__(self, lexicon: Lexicon) -> None:
        by_site = (
            term
            for site in lexicon.sites
            for term in (f"{site} {_NEOPLASM}", f"{_NEOPLASM} of {site}")
        )
        self._terms = _backward_trie([*lexicon.terms, *by_site])
        # Each term has one of these near its end, and most sentences have none.
        self.keywords = {_keyword(term.split()) for term in lexicon.terms} | {_NEOPLASM}
        self._sites = _backward_trie(lexicon.sites)

    def spans(
        self, forms: Sequence[str], keywords_at: Iterable[int] | None = None
    ) -> Iterator[tuple[int, int]]:
        """The longest matches, last first, each with the sites that are listed before it."""
        if keywords_at is None:
            keywords_at = (at for at, form in enumerate(forms) if form in self.keywords)
        limit = len(forms)
        ends = {
            last
            for at in keywords_at
            for last in range(at, min(at + _MAX_WORDS_FROM_KEYWORD, limit))
            if forms[last] in self._terms
        }
        for last in sorted(ends, reverse=True):
            if last < limit and (first := _match(self._terms, forms, last)) is not None:
                limit = self._with_listed_sites(forms, first) if first < last else first
                yield limit, last + 1

    def _with_listed_sites(self, forms: Sequence[str], first: int) -> int:
        """Where "breast, colon and ovarian cancer" starts, given where "ovarian" does."""
        if forms[first] == _NEOPLASM:
            return first
        for _ in range(_MAX_LISTED_SITES):
            last = first - 1
            while last >= max(first - 4, 0) and forms[last] in CONNECTORS:
                last -= 1
            site = _match(self._sites, forms, last) if 0 <= last < first - 1 else None
            # In "cancer of the lung and breast cancer", the lung is spoken for.
            if site is None or {_NEOPLASM, "of"} <= set(forms[max(site - 3, 0) : site]):
                break
            first = site
        return first


def _keyword(stems: list[str]) -> str:
    return canonical(next(filter(is_head, reversed(stems)), None) or max(stems, key=_rarity))


def _rarity(stem: str) -> tuple[bool, int]:
    return stem.endswith(("osis", "emia", "oid", "nevus")), len(stem)


def _backward_trie(phrases: Iterable[str]) -> _Trie:
    root: _Trie = {}
    for each in phrases:
        node = root
        for word in reversed(each.split()):
            node = node.setdefault(_CANONICAL.get(word, word), {})
        node[_COMPLETE] = True
    return root


def _match(trie: _Trie, forms: Sequence[str], last: int) -> int | None:
    """Where the longest phrase that ends at `last` starts."""
    node, first, skipped = trie, None, 0
    for at in range(last, -1, -1):
        if forms[at] in node:
            node, skipped = node[forms[at]], 0
            first = at if _COMPLETE in node else first
        elif forms[at] or at == last or (skipped := skipped + 1) > 2:
            break
    return first
