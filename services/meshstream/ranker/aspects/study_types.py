"""Which kinds of study an indexer would call the paper."""

import re
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.aspects.cue_counts import cue_counts
from meshstream.ranker.aspects.shortlist import Items, Shortlist
from meshstream_shared.mesh.study_types import FIRST_YEARS, STUDY_TYPES

TELLING_HEADINGS = (
    *("Humans", "Animals", "Middle Aged", "Retrospective Studies", "Prospective Studies"),
    *("Cohort Studies", "Cross-Sectional Studies", "Double-Blind Method", "Treatment Outcome"),
    "Randomized Controlled Trials as Topic",
)


def _at_word_start(stem: str, rest: str = "") -> str:
    """With the stem first, since `re` finds a pattern that starts with a literal much faster."""
    return rf"{stem}(?<=\b{stem}){rest}"


# One feature for all the types, so that a rare one gains from what the common ones teach.
_STATEMENTS = [
    re.compile(pattern)
    for pattern in (
        _at_word_start("randomi", "[sz]ed"),
        r"view(?:(?<=\breview)(?<!systematic review)|(?<=\boverview))\b",
        _at_word_start("systematic", r"(?: \w+)? review"),
        _at_word_start("meta", ".?analys"),
        r"case(?:(?<=\bcase) report|(?<=\ba case) of|(?<=report of a case))",
        _at_word_start("multi", ".?(?:cent|institution|site)"),
        _at_word_start("observational"),
        _at_word_start("phase", r" [i1][ab]?\b"),
        _at_word_start("phase", r" (?:ii|2)[ab]?\b"),
        _at_word_start("phase", r" (?:iii|3)[ab]?\b"),
    )
]
"""One for each of STUDY_TYPES."""
# How the abstract is written: as a report of work done, or as a discussion of others' work.
_CUES = {
    "past": (" was ", " were "),
    "present": (" is ", " are ", " has ", " have ", " can "),
    "discussing": ("discuss", "summari", "recent"),
    "one_patient": ("year-old",),
    "many_sites": ("centers", "centres", "hospitals", " sites", "countries"),
    "one_site": ("single-",),
    "registered": ("nct0", "isrctn"),
    "allocated": ("randomly", "were randomi", "placebo"),
    "other_studies": ("trials", "studies"),
    "searched": ("literature", "medline", "pubmed"),
}
_FIRST_YEARS = np.array([FIRST_YEARS.get(name, 0) for name in STUDY_TYPES])


class StudyTypes(NamedTuple):
    svm_columns: NDArray[np.int64]
    """Where each type is among a citation's `svm_scores`."""
    telling_rows: NDArray[np.int64]
    """The row of each of TELLING_HEADINGS, or -1."""

    def items(self, shortlist: Shortlist, places: NDArray[Any]) -> Items:
        batch, rows = shortlist.batch, shortlist.candidates.rows
        scores = shortlist.svm_scores(self.svm_columns.max() + 1)[:, self.svm_columns]
        citations, numbers = (each.ravel() for each in np.indices(scores.shape))
        abstracts = [work.citation.abstract.lower() for work in batch]
        in_title = _statements([work.citation.title.lower() for work in batch])
        in_abstract, cues = _statements(abstracts), _cues(abstracts)
        of_citation = {
            **{f"svm_{number}": column for number, column in enumerate(scores.T)},
            **{
                f"heading_{number}": shortlist.total(shortlist.probabilities * (rows == row))
                for number, row in enumerate(self.telling_rows)
            },
            **{f"title_states_{number}": column for number, column in enumerate(in_title.T)},
            **{f"abstract_states_{number}": column for number, column in enumerate(in_abstract.T)},
            **cues,
            "tense": (cues["past"] + 0.5) / (cues["past"] + cues["present"] + 1),
            "year": shortlist.years,
            "title_length": np.array([len(work.citation.title) for work in batch]),
            "abstract_length": np.array([len(work.citation.abstract) for work in batch]),
            "digits": np.array(list(map(_digit_share, abstracts))),
            "expected_count": shortlist.total(shortlist.probabilities),
        }
        features = {name: values[citations] for name, values in of_citation.items()}
        years = features["year"]
        own = {
            "type": numbers,
            "svm": scores.ravel(),
            "stated_in_title": in_title.ravel(),
            "stated_in_abstract": in_abstract.ravel(),
            "first_stated_at": _first_places(abstracts, in_abstract).ravel(),
            "predates_type": (years > 0) & (years < _FIRST_YEARS[numbers]),
        }
        return Items(citations, numbers, features | own)


def _statements(texts: list[str]) -> NDArray[Any]:
    """Text by type: how often the text says that it is of that type."""
    return np.array([list(map(len, map(each.findall, texts))) for each in _STATEMENTS]).T


def _first_places(texts: list[str], counts: NDArray[Any]) -> NDArray[np.float64]:
    """Text by type: how far in it is first stated, or -1. "Trials are needed" comes at the end."""
    places = np.full(counts.shape, -1.0)
    for text, number in np.argwhere(counts).tolist():
        if statement := _STATEMENTS[number].search(texts[text]):
            places[text, number] = statement.start() / len(texts[text])
    return places


def _cues(texts: list[str]) -> dict[str, NDArray[Any]]:
    words = list(chain(*_CUES.values()))
    counts = dict(zip(words, cue_counts(words, texts), strict=True))
    return {name: np.sum([counts[each] for each in own], axis=0) for name, own in _CUES.items()}


def _digit_share(text: str) -> float:
    """A review has few figures."""
    encoded = text.encode(errors="ignore")
    return (len(encoded) - len(encoded.translate(None, b"0123456789"))) / (1 + len(text))
