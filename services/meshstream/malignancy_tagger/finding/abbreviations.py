"""An abbreviation means what its citation defines it as, whatever the CRF says."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from meshstream.malignancy_tagger.terminology import QUALIFIERS, is_head
from meshstream.malignancy_tagger.words import acronym, stem, stems
from meshstream_shared.records import TextField
from meshstream_shared.text.abbreviations import (
    Definition,
    bracketed_words,
    definitions,
    singular,
)

MAX_NAME_CHARACTERS = 300
_WORD = re.compile(r"\w+")
_TWO_WORDS = re.compile(r"\w+\s\w+")
_PREPOSITION = re.compile(r"\b(?:of|in(?! situ)|for|on|against)\s", re.IGNORECASE)
_COMPLEMENT = re.compile(r" (?:of|in situ|type|multiforme)\b")
_ENDS_IN_TUMOR = re.compile(r" tumou?rs?$")
_HAS_TUMOR = re.compile("t|.n$", re.IGNORECASE)
_REST_OF_LIST = re.compile(r"\)(?:, [\w -]{1,30} \(\w{2,8}\)){0,6},? (?:and|or|and/or) ")
# A cell line or a gene: "PC-3", "HCC/1937".
_NUMBERED = re.compile(r"[-/]\d")
_LAST_ITEM = re.compile(r"(?:[\w-]+ ){1,4}$")
_EARLIER_ITEMS = re.compile(r".*(?:[,/]|\b(?:and|or)\b)", re.DOTALL)
_LONG_FORM_CHARACTERS = 80


class Mention(NamedTuple):
    field: TextField
    start: int
    end: int
    score: float
    name: str
    """What the mention says in full: its own text, with an abbreviation's long form."""


class Expansion(NamedTuple):
    """What an abbreviation stands for; the score is 0 if that is no mention."""

    name: str
    score: float
    gene: str = ""
    """If it is a gene that is named after a tumor, its name from that tumor's on, in lower case."""


def expansions_in(text: str, mentions: list[Mention]) -> dict[str, Expansion]:
    """By the singular of each abbreviation that the text defines."""
    found: dict[str, Expansion] = {}
    for definition in definitions(text):
        found.setdefault(singular(definition.short), _expansion(definition, text, mentions))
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
            found[short] = _expansion(loose, text, mentions)
    return found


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


def _expansion(definition: Definition, text: str, mentions: list[Mention]) -> Expansion:
    """An abbreviation is a mention if its long form is one: NSCLC, but not TNF or TAM."""
    long_form = text[definition.start : definition.end]
    at = bisect_left(mentions, definition.end, key=lambda mention: mention.start) - 1
    if at < 0 or mentions[at].end <= definition.start:
        return Expansion(long_form, 0.0)
    tumor = mentions[at]
    # "Breast cancer type 1 (BRCA1)" and "prostate cancer antigen 3 (PCA3)" are genes.
    if tumor.end < definition.end and long_form[-1].isdigit() and definition.short[-1].isdigit():
        return Expansion(long_form, 0.0, text[tumor.start : definition.end].lower())
    # In "central nervous system tumor (CNS)", it stands for the site.
    if _ENDS_IN_TUMOR.search(long_form) and not _HAS_TUMOR.search(singular(definition.short)):
        return Expansion(long_form, 0.0)
    # "Response Evaluation Criteria in Solid Tumors" are criteria.
    if _PREPOSITION.search(text, definition.start, tumor.start):
        return Expansion(long_form, 0.0)
    # The letters of CRC fit "carcinoma" alone, yet it stands for "colorectal carcinoma".
    if long_form.isalpha() and _TWO_WORDS.fullmatch(text, tumor.start, definition.end):
        long_form = text[tumor.start : definition.end]
    else:
        long_form = text[_widened_start(definition, text, tumor) : definition.end]
    is_whole = tumor.end >= definition.end or _COMPLEMENT.match(text, tumor.end)
    return Expansion(long_form, tumor.score if is_whole else 0.0)


def _widened_start(definition: Definition, text: str, tumor: Mention) -> int:
    """An earlier word of the mention that has the first letter, if there is a capital to spare.

    The letters of HEHE all fit the last word of "hepatic epithelioid hemangioendothelioma".
    """
    short, start, end = definition
    if len(_WORD.findall(text, start, end)) < sum(map(str.isupper, short)):
        opening = max(tumor.start, start - _LONG_FORM_CHARACTERS)
        earlier_items = _EARLIER_ITEMS.match(text, opening, start)
        for word in _WORD.finditer(text, earlier_items.end() if earlier_items else opening, start):
            if (form := stem(word[0])).startswith(short[0].lower()) and form not in QUALIFIERS:
                return word.start()
    return start


def with_abbreviations(
    field: TextField, text: str, mentions: list[Mention], expansions: Mapping[str, Expansion]
) -> list[Mention]:
    """A defined abbreviation overrules the CRF, unless it is part of a longer mention."""
    if not expansions:
        return mentions
    if genes := tuple(each.gene for each in expansions.values() if each.gene):
        longest = max(map(len, genes))
        mentions = [
            m for m in mentions if not text[m.start : m.start + longest].lower().startswith(genes)
        ]
    kept = dict(enumerate(mentions))
    added, dropped = [], set()
    for start, end, (name, score, _) in _uses(text, expansions):
        touching = range(
            bisect_right(mentions, start, key=lambda mention: mention.end),
            bisect_left(mentions, end, key=lambda mention: mention.start),
        )
        longer = [at for at in touching if mentions[at].start < start or mentions[at].end > end]
        if not longer:
            for at in touching:
                del kept[at]
            if score and not _NUMBERED.match(text, end):
                added.append(Mention(field, start, end, score, name))
        elif score:
            whole = kept[longer[0]]
            spelled_out = whole.name.replace(text[start:end], name, 1)
            kept[longer[0]] = whole._replace(name=spelled_out[-MAX_NAME_CHARACTERS:])
        elif not any(map(is_head, stems(kept[longer[0]].name))):
            # The CML of "renal CML" was all that made it a tumor.
            dropped.add(longer[0])
    return sorted([*(each for at, each in kept.items() if at not in dropped), *added])


def _uses(text: str, expansions: Mapping[str, Expansion]) -> Iterator[tuple[int, int, Expansion]]:
    """Each use of an abbreviation, the longest where one holds another, as "B-NHL" does."""
    found = []
    for short, expansion in expansions.items():
        start = text.find(short)
        while start >= 0:
            end = start + len(short)
            end += text[end : end + 1] == "s"
            is_cut = text[end - 1].isalnum() and text[end : end + 1].isalnum()
            if not is_cut and not text[start - 1 : start].isalnum():
                found.append((start, end, expansion))
            start = text.find(short, start + 1)
    covered = 0
    for use in sorted(found, key=lambda use: (use[0], -use[1])):
        if use[0] >= covered:
            covered = use[1]
            yield use
