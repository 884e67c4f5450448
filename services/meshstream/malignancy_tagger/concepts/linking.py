"""From a mention's name to tumor types, across spelling, synonyms and word order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from meshstream.malignancy_tagger.concepts.lists import items_of
from meshstream.malignancy_tagger.concepts.matching import PARTS, Match, Matcher
from meshstream.malignancy_tagger.concepts.name_words import AND, PHRASE_WORDS, key_of, name_words
from meshstream.malignancy_tagger.concepts.rewording import Reworder
from meshstream.malignancy_tagger.concepts.spelling import Speller
from meshstream.malignancy_tagger.concepts.table import TumorTable, ancestors
from meshstream.malignancy_tagger.concepts.word_kinds import (
    SEPARATORS,
    can_be_head,
    is_vague,
    says_nothing,
)
from meshstream.malignancy_tagger.lexicon import phrase
from meshstream.malignancy_tagger.terminology import ORGAN_OF, QUALIFIERS
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.text.caching import text_cache

_BOTH_BEHAVIORS = re.compile(r"benign (?:and|or) malignant|malignant (?:and|or) benign", re.I)
_QUALIFIED = re.compile(rf"(?:(?:{'|'.join(sorted(QUALIFIERS))})[ -])+", re.I)
_ORGAN_WORDS = tuple(ORGAN_OF)
GENERAL_DESCRIPTORS = {"D009369", "D002277"}
# The sites that MeSH has no neoplasms of, with those that NLM's indexers file them under.
INDEXED_AS = {"gastresophageal": ("esophagus", "stomach"), "ampulla": ("common bileduct",)}
# These are found all over the body.
_TISSUES = {"skin", "bone", "softtissue", "nervesheath", "nerve", "hematologic"}
_SIZE = re.compile(r"(?:small|large|giant) (\w+) cell", re.I)
_TWO_SITES = re.compile(r"(\w+)-(\w+)(?= (?:cancer|carcinoma|tumo))", re.I)


class Link(NamedTuple):
    """A tumor type's row in the table, and the descriptors that an indexer would give the name."""

    row: int
    mesh_uis: tuple[str, ...]


class Linker:
    """Finds the type whose name says the most of what the mention says, and nothing more."""

    def __init__(self, table: TumorTable) -> None:
        self.table = table
        self.matcher = Matcher(table)
        self.sites = frozenset(table.sites)
        self._vocabulary = frozenset(" ".join(table.keys).split())
        self.general_rows = frozenset(table.keys[key] for key in ("tumor", "cancer"))
        self._reworder = Reworder(table, self.general_rows)
        self._speller = Speller({*" ".join(table.phrases).split(), *self._vocabulary})
        self.is_site = text_cache(self._is_site)
        self.is_in_a_name = text_cache(self._is_in_a_name)
        self.wholly = text_cache(self._wholly)

    def words(self, name: str) -> list[str]:
        return name_words(name, self.table.acronyms)

    def _is_site(self, text: str) -> bool:
        """Whether it says only where a tumor is: "hepatic", "uterine cervix"."""
        words = self.words(text)
        return bool(words) and self.sites.issuperset(words)

    def organs(self, words: Iterable[str]) -> frozenset[str]:
        """The sites among the words that rule out another site."""
        return self.sites.intersection(words) - _TISSUES

    def _is_in_a_name(self, word: str) -> bool:
        """Whether it may narrow a type: "serous" and "mutant" may, and "with" may not."""
        words = self.words(word)
        is_known = all(each in self._vocabulary or each in PHRASE_WORDS for each in words)
        return bool(words) and SEPARATORS.isdisjoint(words) and is_known

    def exactly(self, name: str) -> int | None:
        """The type that has this very name."""
        return self._named(name, self.words(name))

    def _wholly(self, name: str) -> int | None:
        """The type that has this name, or one with a near synonym in it."""
        words = self.words(name)
        row = self.table.keys.get(key_of(words))
        return self._reworder.by_near_synonyms(words, []) if row is None else row

    def link(self, name: str) -> list[Link]:
        """One link for each tumor that the name lists, in its order; none where unsure."""
        name = self._unambiguous(self._speller.corrected(name))
        links = self._links(name)
        if len(links) == 1 and (qualified := _QUALIFIED.match(name)):
            # "Primary carcinoma" is listed under cancer, but a qualifier makes no name broader.
            row = self.exactly(name[qualified.end() :])
            if row is not None and links[0].row in ancestors(self.table.types, row)[1:]:
                return [self._link_to(row)]
        return links

    def _unambiguous(self, name: str) -> str:
        """A name's words are read in any order and without hyphens, which misreads two wordings."""
        # A "small renal cell carcinoma" is no small cell carcinoma.
        if (sized := _SIZE.match(name)) and self.is_site(sized[1]):
            return name[sized.start(1) :]
        # "Breast-ovarian cancer" is a list, and "bladder-neck cancer" is not.
        pair = _TWO_SITES.search(name)
        organs = [self.words(each) for each in pair.groups()] if pair else [[]]
        are_organs = all(each and each[0] in self.sites - PARTS for each in organs)
        is_list = are_organs and self.wholly(name) is None
        return _TWO_SITES.sub(r"\1 and \2", name) if is_list else name

    def _links(self, name: str) -> list[Link]:
        words = self.words(_BOTH_BEHAVIORS.sub("", name))
        if (row := self._named(name, words)) is not None:
            return [self._link_to(row)]
        is_one = self._holds_its_conjunction(words)
        items = [(words, [])] if is_one else items_of(words, self.sites)
        links = (self._link(own, shared) for own, shared in items)
        distinct = {link.row: link for link in links if link}
        # "Lung and other cancers" names one type.
        specific = [link for row, link in distinct.items() if row not in self.general_rows]
        return specific or [*distinct.values()]

    def indexed(self, words: Sequence[str], known: Iterable[str] = ()) -> tuple[str, ...]:
        """The `known` descriptors and those for the words' histology and site, narrowest only."""
        sites = [word for word in words if word in self.sites]
        histology = [word for word in words if word not in self.sites]
        uis = set(known)
        organs = (organ.split() for site in sites for organ in INDEXED_AS.get(site, ()))
        for part in (words, histology, *([*each, "tumor"] for each in (sites, *organs))):
            uis.update(self._descriptors_within(part))
        uis = uis - GENERAL_DESCRIPTORS or uis
        return tuple(
            sorted(ui for ui in uis if not any(self.table.is_beneath(other, ui) for other in uis))
        )

    def _descriptors_within(self, words: Sequence[str]) -> Iterator[str]:
        """That of the best name, and any narrower one whose name is no mere part of that one."""
        found = [
            (tumor.mesh, set(bag))
            for row, bag in self.matcher.matches(words)
            if (tumor := self.table.types[row]).mesh and tumor.named_in_mesh
        ]
        for ui, bag in found:
            best, best_bag = found[0]
            is_a_part = bag < best_bag and not says_nothing(best_bag - bag)
            if ui == best or (self.table.is_beneath(ui, best) and not is_a_part):
                yield ui

    def _link_to(self, row: int) -> Link:
        return Link(row, self.table.types[row].mesh_uis)

    def _named(self, name: str, words: list[str]) -> int | None:
        return self.table.homonyms.get(phrase(stems(name)), self.table.keys.get(key_of(words)))

    def _link(self, own: list[str], shared: list[str]) -> Link | None:
        """The name must use one of `own`, which `shared` completes."""
        words = [*own, *shared]
        if (row := self.table.keys.get(key_of(words))) is not None:
            return self._link_to(row)
        matches = self.matcher.matches(words)
        row = None if says_nothing(words) else self._reworded(words, matches, not shared)
        if row is not None:
            return self._link_to(row)
        for row, bag in matches:
            left_out = [word for word in words if word not in bag and not is_vague(word)]
            # "Müllerian cancer" is some neoplasm, but to say only that would mislead.
            is_too_broad = says_nothing(bag) and any(map(self._may_tell_a_kind, left_out))
            if is_too_broad or (shared and set(own).isdisjoint(bag)):
                continue
            uis = self.table.types[row].mesh_uis
            if self.sites.isdisjoint(bag) and self._is_elsewhere(row, left_out):
                # A word of its own, such as "myelolipoma", still says more than any site's type.
                if len(bag) > 1:
                    continue
                uis = tuple(ui for ui in uis if not self.table.is_site(ui))
            return Link(row, self.indexed(words, uis) if left_out else uis)
        return None

    def _is_elsewhere(self, row: int, words: list[str]) -> bool:
        """A "secretory carcinoma" is the breast's, and a "parotid secretory carcinoma" is not."""
        named, own = self.organs(words), self.organs(self.words(self.table.types[row].name))
        if not named or not own or named & own:
            return False
        around = {self.table.keys.get(key_of([organ, "tumor"])) for organ in named}
        return around.isdisjoint(ancestors(self.table.types, row))

    def _reworded(self, words: list[str], matches: list[Match], is_whole: bool) -> int | None:
        """A list's item may have borrowed too much, so only the surer ways are tried on it."""
        ways = [
            self._reworder.by_near_synonyms,
            self._reworder.by_blending,
            self._reworder.by_parts,
        ]
        if is_whole:
            ways.append(self._reworder.by_learnt_swaps)
        rows = (way(words, matches) for way in ways)
        return next((row for row in rows if row is not None), None)

    def _may_tell_a_kind(self, word: str) -> bool:
        """Unlike "MCF-7" and "fatal", which are in no tumor's name and speak of no organ."""
        is_site = word in self.sites or word.endswith(_ORGAN_WORDS)
        return is_site or word in self._vocabulary or can_be_head(word)

    def _holds_its_conjunction(self, words: list[str]) -> bool:
        """Whether the "and" is part of a name, as in "relapsed adult T-cell leukemia/lymphoma"."""
        if words.count(AND) != 1:
            return False
        kinds = {word for word in words if can_be_head(word) or word in self.sites}
        return any({AND, *kinds} <= set(bag) for _, bag in self.matcher.matches(words))
