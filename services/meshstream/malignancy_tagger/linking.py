"""From a mention to MeSH descriptors, across spelling, number and word order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, groupby
from operator import or_

from meshstream.malignancy_tagger.terminology import (
    CONNECTORS,
    GENERAL_HEADS,
    IGNORED_STEMS,
    ORGAN_OF,
    QUALIFIERS,
    is_head,
)
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.mesh.vocabulary import Descriptor

_NEOPLASMS_TREE = "C04"
_IGNORED_IN_LINKS = IGNORED_STEMS | {"of", "in", "(", ")"}
_MAX_WORDS = 8
_MAX_LIST_ITEMS = 12
_ALL_TERMS = ~0
# MeSH files a cancer under its site. These heads may stand in for a mention's own, best first.
_BY_SITE = ("cancer", "neoplasm", "tumor")
_SUBSTITUTE_HEADS = {
    "cancer": ("carcinoma", *_BY_SITE),
    "malignancy": _BY_SITE,
    "tumor": ("neoplasm", "cancer"),
    **dict.fromkeys(("carcinoma", "neoplasm", "neoplasia"), _BY_SITE),
}
# These say less, or more, than that the site has a neoplasm, so they stand in only beside a site.
_AT_SITE = {"adenocarcinoma", "adenoma", "metastasis", "carcinogenesis", "tumorigenesis"}
_ORGANS = {*ORGAN_OF.values(), "breast", "thyroid"}
_VAGUE = (GENERAL_HEADS - {"carcinoma"}) | QUALIFIERS
_SYNONYMS = ORGAN_OF | {
    "leukemic": "leukemia",
    "nonsmall": "non small",
    "nonhodgkin": "non hodgkin",
    "urothelial": "transitional cell",
}
# Before these, "cervical" is the neck's and not the uterus's.
_OF_THE_NECK = re.compile(r"cervix (?=spin|cord|vertebra|lymph node|esophag|trachea|intramedul)")


def link_index(descriptors: Iterable[Descriptor]) -> dict[str, str]:
    """The UI for each neoplasm term's bag of words. A bag that two descriptors share has none."""
    names: dict[str, set[str]] = {}
    entry_terms: dict[str, set[str]] = {}
    for each in descriptors:
        if any(number.startswith(_NEOPLASMS_TREE) for number in each.tree_numbers):
            for table, terms in ((names, [each.name]), (entry_terms, each.entry_terms)):
                for term in terms:
                    table.setdefault(_bag(_words(term)), set()).add(each.ui)
    return {bag: min(uis) for bag, uis in sorted((entry_terms | names).items()) if len(uis) == 1}


class Linker:
    """Looks names up in a `link_index`."""

    def __init__(self, index: dict[str, str]) -> None:
        self._index = index
        # For each word, a bit for every term that has it or a head that may stand in for it.
        self._terms_with: dict[str, int] = {}
        for bit, bag in enumerate(index):
            for word in bag.split():
                self._terms_with[word] = self._terms_with.get(word, 0) | 1 << bit
        self._terms_with |= {
            word: reduce(
                or_,
                (
                    self._terms_with.get(each, 0)
                    for each in (word, *_substitutes(word, beside_site=True))
                ),
            )
            for word in (*_SUBSTITUTE_HEADS, *_AT_SITE)
        }

    def link(self, name: str) -> list[str]:
        """One UI for each neoplasm that the name lists, in its order; none where unsure."""
        words = _words(name)
        if ui := self._index.get(_bag(words)):
            return [ui]
        runs = groupby(_with_fixed_pairs(words), CONNECTORS.__contains__)
        parts = [" ".join(run).split() for between, run in runs if not between][-_MAX_LIST_ITEMS:]
        uis = (self._closest(own, shared) for own, shared in _with_shared_heads(parts))
        return list(dict.fromkeys(ui for ui in uis if ui))

    def _closest(self, own: list[str], shared: list[str]) -> str | None:
        """The longest term within the words. It must use one of `own`, which `shared` completes."""
        words = [*own, *shared]
        usable = [word for word in dict.fromkeys(words) if word in self._terms_with]
        described = all(
            word.removeprefix("non") in QUALIFIERS or word.isdigit() or _names_neoplasm(word)
            for word in words
        )
        # Reversed, so that of two equally good terms the one nearer the head comes first.
        subsets = self._subsets(usable[: -_MAX_WORDS - 1 : -1])
        for _, same_size in groupby(sorted(subsets, key=len, reverse=True), len):
            choices = [
                chosen
                for chosen in same_size
                if not set(own).isdisjoint(chosen)
                # "Müllerian cancer" is some neoplasm, but to say only that would mislead.
                and (described or not _VAGUE.issuperset(chosen))
            ]
            choices.sort(key=lambda chosen: (_VAGUE.issuperset(chosen), len({*chosen} - {*own})))
            sites_first = sorted(choices, key=lambda chosen: _ORGANS.isdisjoint(chosen))
            for bag in chain(choices, *map(_variants, sites_first)):
                if ui := self._index.get(_bag(bag)):
                    return ui
        return None

    def _subsets(self, words: list[str]) -> list[tuple[str, ...]]:
        """The combinations of the words, in `itertools`' order, that some term could hold."""
        subsets: list[tuple[tuple[str, ...], int]] = [((), _ALL_TERMS)]
        for word in reversed(words):
            extended = (((word, *rest), terms & self._terms_with[word]) for rest, terms in subsets)
            subsets = [(subset, terms) for subset, terms in extended if terms] + subsets
        return [subset for subset, _ in subsets if subset]


def _words(name: str) -> list[str]:
    """Stems, with "non" bound to its word so that no term can match without it."""
    words = " ".join(
        _SYNONYMS.get(each, each) for each in stems(name) if each not in _IGNORED_IN_LINKS
    )
    return f" {_OF_THE_NECK.sub('', words)}".replace(" non ", " non").split()


def _bag(words: Iterable[str]) -> str:
    return " ".join(sorted(set(words) - {","}))


def _with_fixed_pairs(words: list[str]) -> list[str]:
    text = " ".join(words).replace("head and neck", "head\tand\tneck")
    return text.replace("nk / t", "nk\tt").split(" ")


def _names_neoplasm(word: str) -> bool:
    return is_head(word) or word in _AT_SITE


def _with_shared_heads(parts: list[list[str]]) -> Iterator[tuple[list[str], list[str]]]:
    """Each part of a list, with the words that it borrows if it names no neoplasm itself."""
    named = [at for at, part in enumerate(parts) if any(map(_names_neoplasm, part))]
    for at, part in enumerate(parts):
        if at in named or not named:
            yield part, []
        elif not set(part) <= QUALIFIERS - {"adult"} or len(part) > 2:
            yield part, parts[next((each for each in named if each > at), named[-1])]


def _substitutes(word: str, beside_site: bool) -> tuple[str, ...]:
    if word in _AT_SITE:
        closer = ("carcinoma",) if word == "adenocarcinoma" else ()
        return (*closer, *_BY_SITE) if beside_site else ()
    return _SUBSTITUTE_HEADS.get(word, ())


def _variants(words: Sequence[str]) -> Iterator[Sequence[str]]:
    beside_site = any(word not in QUALIFIERS and not _names_neoplasm(word) for word in words)
    for at, word in enumerate(words):
        for head in _substitutes(word, beside_site):
            yield [*words[:at], head, *words[at + 1 :]]
