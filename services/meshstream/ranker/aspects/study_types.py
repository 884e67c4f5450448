"""Which kinds of study an indexer would call the paper."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.aspects.shortlist import Items, Shortlist
from meshstream_shared.mesh.study_types import FIRST_YEARS, STUDY_TYPES

TELLING_HEADINGS = (
    *("Humans", "Animals", "Middle Aged", "Retrospective Studies", "Prospective Studies"),
    *("Cohort Studies", "Cross-Sectional Studies", "Double-Blind Method", "Treatment Outcome"),
    "Randomized Controlled Trials as Topic",
)
# One feature for all the types, so that a rare one gains from what the common ones teach.
_STATEMENTS = re.compile(
    r"\b(?:(randomi[sz]ed)|((?:over|re)view\b)|(systematic(?: \w+)? review)|(meta.?analys)"
    r"|(case reports?|reports? of (?:\w+ )?cases?|a case of)|(multi.?(?:cent|institution|site))"
    r"|(observational)|phase (?:([i1])|(ii|2)|(iii|3))[ab]?\b)"
)
"""A group for each of STUDY_TYPES."""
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
        of_citation = {
            **{f"svm_{number}": column for number, column in enumerate(scores.T)},
            **{
                f"heading_{number}": shortlist.total(shortlist.probabilities * (rows == row))
                for number, row in enumerate(self.telling_rows)
            },
            "year": shortlist.years,
            "abstract_length": np.array([len(work.citation.abstract) for work in batch]),
            "digits": np.array([_digit_share(work.citation.abstract) for work in batch]),
            "expected_count": shortlist.total(shortlist.probabilities),
        }
        features = {name: values[citations] for name, values in of_citation.items()}
        years = features["year"]
        own = {
            "type": numbers,
            "svm": scores.ravel(),
            "stated_in_title": _statements([work.citation.title for work in batch]),
            "stated_in_abstract": _statements([work.citation.abstract for work in batch]),
            "predates_type": (years > 0) & (years < _FIRST_YEARS[numbers]),
        }
        return Items(citations, numbers, features | own)


def _statements(texts: list[str]) -> NDArray[Any]:
    """For each text and type in turn, how often the text says that it is of that type."""
    counts = np.zeros((len(texts), len(STUDY_TYPES)), np.int32)
    for place, text in enumerate(texts):
        for statement in _STATEMENTS.finditer(text.lower()):
            counts[place, (statement.lastindex or 1) - 1] += 1
    return counts.ravel()


def _digit_share(text: str) -> float:
    """A review has few figures."""
    return sum(map(text.count, "0123456789")) / (1 + len(text))
