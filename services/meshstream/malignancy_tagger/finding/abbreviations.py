"""An abbreviation means what its citation defines it as, whatever the CRF says."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from meshstream.malignancy_tagger.terminology import is_head
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.records import TextField

MAX_NAME_CHARACTERS = 300
# A cell line or a gene: "PC-3", "HCC/1937".
_NUMBERED = re.compile(r"[-/]\d")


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
    site: str = ""
    """The organ that its letters leave out, as in "lung squamous cell carcinoma (SCC)"."""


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
    for start, end, (name, score, *_) in _uses(text, expansions):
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
