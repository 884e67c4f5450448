"""What each abbreviation that a text defines stands for, and whether that is a tumor."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import takewhile

from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.finding.abbreviations import Expansion, Mention
from meshstream.malignancy_tagger.finding.names import NameFinder
from meshstream.malignancy_tagger.terminology import QUALIFIERS, is_head
from meshstream.malignancy_tagger.words import acronym, stem, stems
from meshstream_shared.text.abbreviations import (
    Definition,
    bracketed_words,
    definitions,
    singular,
)
from meshstream_shared.text.caching import text_cache

_WORD = re.compile(r"\w+")
_LAST_WORD = re.compile(r"\w+$")
_PREPOSITION = re.compile(r"\b(?:of|in(?! situ)|for|on|against)\s", re.IGNORECASE)
_COMPLEMENT = re.compile(r" (?:of|in situ|type|multiforme)\b")
_ENDS_IN_TUMOR = re.compile(r" tumou?rs?$")
_HAS_TUMOR = re.compile("t|.n$", re.IGNORECASE)
_REST_OF_LIST = re.compile(r"\)(?:, [\w -]{1,30} \(\w{2,8}\)){0,6},? (?:and|or|and/or) ")
_LAST_ITEM = re.compile(r"(?:[\w-]+ ){1,4}$")
_EARLIER_ITEMS = re.compile(r".*(?:[,/]|\b(?:and|or)\b)", re.DOTALL)
_LONG_FORM_CHARACTERS = 80
_MAX_SITE_WORDS = 3
_NO_TUMOR = Expansion("", 0.0)
_OF_SITE = re.compile(r" ?[(\[]\S{2,12}[)\]] of (?:the )?((\w+)(?: \w+)?)")
_NEXT_ITEM = re.compile(r"(?:,? (?:and|or)|,) (?:of )?(?:the )?(\w+)")


class LongForms:
    def __init__(self, linker: Linker, names: NameFinder) -> None:
        self._linker = linker
        self._names = names
        self._names_a_tumor = text_cache(
            lambda name: any(map(is_head, stems(name))) or bool(linker.link(name))
        )

    def in_text(
        self, text: str, mentions: list[Mention], known: Mapping[str, Expansion]
    ) -> dict[str, Expansion]:
        """The `known` abbreviations and those that the text adds, by their singular."""
        found = dict(known)
        for definition in definitions(text):
            if (short := singular(definition.short)) not in found:
                found[short] = self._expansion(definition, text, mentions, found)
        starting_at = {mention.start: mention for mention in mentions}
        for match in bracketed_words(text):
            short = singular(match[1])
            if not acronym(short) or match[0][-1] != ")" or (short in found and found[short].score):
                continue
            rest = _REST_OF_LIST.match(text, match.end() - 1)
            last = starting_at.get(rest.end()) if rest else None
            if last and (listed := _listed(text, match, last)):
                found[short] = listed
            elif short not in found and (loose := _loosely_defined(text, match)):
                found[short] = self._expansion(loose, text, mentions, found)
        return found

    def _expansion(
        self,
        definition: Definition,
        text: str,
        mentions: list[Mention],
        known: Mapping[str, Expansion],
    ) -> Expansion:
        """An abbreviation is a mention if its long form is one: NSCLC, but not TNF or TAM."""
        short, start, end = definition
        long_form = text[start:end]
        # One may be defined by another: "intrahepatic CCA (iCCA)".
        last = _LAST_WORD.search(long_form)
        inner = known.get(singular(last[0]), _NO_TUMOR) if last else _NO_TUMOR
        at = bisect_left(mentions, end, key=lambda mention: mention.start) - 1
        if last and inner.score:
            if _PREPOSITION.search(long_form):
                return Expansion(long_form, 0.0)
            return inner._replace(name=long_form[: last.start()] + inner.name)
        if at < 0 or mentions[at].end <= start:
            return Expansion(long_form, 0.0)
        tumor = mentions[at]
        # "Breast cancer type 1 (BRCA1)" and "prostate cancer antigen 3 (PCA3)" are genes.
        if tumor.end < end and long_form[-1].isdigit() and short[-1].isdigit():
            return Expansion(long_form, 0.0, text[tumor.start : end].lower())
        # So is the "retinoblastoma (Rb) protein".
        if self._names.begins_another_name(long_form, text, end):
            return Expansion(long_form, 0.0, f"{text[tumor.start : end]} ({short})".lower())
        # In "central nervous system tumor (CNS)", it stands for the site.
        if _ENDS_IN_TUMOR.search(long_form) and not _HAS_TUMOR.search(singular(short)):
            return Expansion(long_form, 0.0)
        # "Response Evaluation Criteria in Solid Tumors" are criteria.
        if _PREPOSITION.search(text, start, tumor.start):
            return Expansion(long_form, 0.0)
        if tumor.end < end and not _COMPLEMENT.match(text, tumor.end):
            return Expansion(long_form, 0.0)
        start = self._start(definition, text, tumor)
        name, site = text[start:end], self._site(short, text, tumor, start, end)
        # "Tumors of the central nervous system (CNS)"
        if not self._names_a_tumor(f"{site} {name}"):
            return Expansion(long_form, 0.0)
        return Expansion(name, tumor.score, site=site)

    def _start(self, definition: Definition, text: str, tumor: Mention) -> int:
        """Where in its mention the long form starts: the initials must spell the most of it.

        The letters of CRC all fit "carcinoma", and those of HEHE "hemangioendothelioma". Of equal
        starts, the last one that gives a type's whole name wins.
        """
        short, start, end = definition
        # An earlier item with an abbreviation of its own is no part of this one.
        if ")" in text[start : tumor.start]:
            return tumor.start
        opening = max(tumor.start, start - _LONG_FORM_CHARACTERS)
        earlier_items = _EARLIER_ITEMS.match(text, opening, start)
        earlier = _WORD.finditer(text, earlier_items.end() if earlier_items else opening, start)
        starts = [start, *(word.start() for word in earlier if stem(word[0]) not in QUALIFIERS)]
        if len(starts) == 1:
            return start

        def fit(at: int) -> tuple[bool, int, bool, int]:
            name = text[at:end]
            is_cut = name.lower().startswith("cell ")
            return not is_cut, _initials_in(short, name), self._linker.wholly(name) is not None, at

        return max(starts, key=fit)

    def _site(self, short: str, text: str, tumor: Mention, start: int, end: int) -> str:
        """The organ that the definition has beside the long form, if any."""
        if following := _OF_SITE.match(text, end):
            site = next(filter(self._linker.is_site, following.groups()), "")
            other = _NEXT_ITEM.match(text, following.start(1) + len(site))
            return "" if other and self._linker.is_site(other[1]) else site
        if start > tumor.start:
            own = text[tumor.start : start].split()[-_MAX_SITE_WORDS:]
            phrases = (" ".join(own[at:]) for at in range(len(own)))
            return next(filter(self._linker.is_site, phrases), "")
        if text[start].lower() == short[0].lower():
            return ""
        # "Esophageal adenocarcinoma (EAC) and squamous cell carcinoma (ESCC)"
        before = _WORD.findall(text, max(start - _LONG_FORM_CHARACTERS, 0), start)
        fitting = (word for word in reversed(before) if word[0].upper() == short[0])
        return next(filter(self._linker.is_site, fitting), "")


def _initials_in(short: str, name: str) -> int:
    """How many of the letters, from the first on, begin the name's words in their order."""
    letters = iter(singular(short).lower())
    initials = (word[0].lower() for word in _WORD.findall(name))
    return sum(1 for _ in takewhile(lambda initial: initial in letters, initials))


def _listed(text: str, bracketed: re.Match[str], last: Mention) -> Expansion | None:
    """In "breast (BC) and ovarian cancer", the long form ends as the list does."""
    opening = max(bracketed.start() - _LONG_FORM_CHARACTERS, 0)
    item = _LAST_ITEM.search(text, opening, bracketed.start())
    words = text[last.start : last.end].split()
    if not item or words[-1][0].upper() != [*filter(str.isupper, bracketed[1])][-1]:
        return None
    for kept in range(1, len(words)):
        whole = f"{item[0]}{' '.join(words[kept:])} ({bracketed[1]})"
        for short, start, end in definitions(whole):
            if start < len(item[0]) and whole[start].lower() == short[0].lower():
                return Expansion(whole[start:end], last.score)
    return None


def _loosely_defined(text: str, bracketed: re.Match[str]) -> Definition | None:
    """The last words before the brackets, if they have its letters, and most of them as initials.

    That finds "N-(carboxymethyl)lysine (CML)" and "basement membrane of the glomerulus (GBM)".
    """
    letters = [each.lower() for each in singular(bracketed[1]) if each.isalpha()]
    opening = max(bracketed.start() - _LONG_FORM_CHARACTERS, 0)
    words = [*_WORD.finditer(text, opening, bracketed.start())][-len(letters) - 3 :]
    unused, first = [*letters], None
    for word in reversed(words):
        if (initial := word[0][0].lower()) in unused:
            unused.remove(initial)
            first = word.start()
    if first is None or 2 * len(unused) >= len(letters):
        return None
    long_form = text[first : words[-1].end()]
    is_spelled = set(unused) <= set(long_form.lower())
    return Definition(bracketed[1], first, words[-1].end()) if is_spelled else None
