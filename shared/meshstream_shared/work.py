"""The private record that one stage hands to the next.

Arrays travel as packed bytes, and a heading as its row in the stamped bundle's vocabulary.
A stage changes a record with `replace`, so that it passes on what it does not own. It empties the
fields that it is the last to read, which keeps the topics small.
"""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import Any, Self

import numpy as np
from msgspec import Raw, Struct, field, structs
from numpy.typing import NDArray

from meshstream_shared.records import SCHEMA_VERSION, Citation, Enriched, Predictions

RELATED_CITATIONS = "prc"
"""The source whose neighbors a result shows as `related`."""

ROW = np.dtype("<i4")
ASPECT_SCORE = np.dtype("<f4")
SCORED = np.dtype([("row", ROW), ("score", "<f4")])
# `phrase` numbers the name or entry term that matched, `field` indexes TEXT_FIELDS, `kind` is a
# MatchKind, and `longest` is 0 inside a longer match.
MATCH = np.dtype(
    [
        ("row", ROW),
        ("phrase", "<i4"),
        ("start", "<i4"),
        ("end", "<i4"),
        ("field", "u1"),
        ("words", "u1"),
        ("kind", "u1"),
        ("longest", "u1"),
    ]
)


class MatchKind(IntEnum):
    NAME = 0
    ENTRY_TERM = 1
    VARIANT = 2
    ACRONYM = 3
    ABBREVIATION = 4
    AGE = 5


class Neighborhood(Struct, frozen=True, array_like=True):
    """Similar indexed citations, best first. Neighbor i owns the next `sizes[i]` of `rows`."""

    ids: list[str] = []
    scores: list[float] = []
    sizes: list[int] = []
    rows: bytes = b""

    @classmethod
    def of(cls, neighbors: Sequence[tuple[str, float, Sequence[int]]]) -> Self:
        """Pack (id, score, heading rows) triples."""
        return cls(
            ids=[identifier for identifier, _, _ in neighbors],
            scores=[score for _, score, _ in neighbors],
            sizes=[len(rows) for _, _, rows in neighbors],
            rows=np.array([row for _, _, rows in neighbors for row in rows], ROW).tobytes(),
        )


class SvmScores(Struct, frozen=True, array_like=True):
    """The best and the matched headings as SCORED, best first. Others are below `floor`."""

    scored: bytes = b""
    floor: float = 0.0
    heading_count: float = 0.0


UNSCORED = SvmScores()
"""A record is packed without a field that holds its very default, and not one equal to it."""


class Work(Predictions, frozen=True, omit_defaults=True):
    """A citation on its way through the stages. The comments name who fills each field.

    The tokenizer also stamps it with `model`, and the later stages fill the other Predictions.
    """

    citation: Citation
    # tokenizer: space-separated tokens, and MATCH records
    title_words: str = ""
    abstract_words: str = ""
    title_terms: str = ""
    abstract_terms: str = ""
    matches: bytes = b""
    concept_matches: bytes = b""
    # svm-scorer: the headings, and an ASPECT_SCORE for each subheading and study type
    svm: SvmScores = UNSCORED
    aspect_scores: bytes = b""
    # neighbor-finder and prc-fetcher, by the name of the source
    neighborhoods: dict[str, Neighborhood] = field(default_factory=dict)
    # the ranker's worker: JSON, in place of the long lists that `serving/finishing.py` names
    finished_lists: bytes = b""
    # a worker of a newer release: its fields, still packed
    unknown: dict[str, Raw] = field(default_factory=dict)

    def enriched(self) -> Enriched:
        """The public record, once the last stage has run."""
        predictions = {name: getattr(self, name) for name in Predictions.__struct_fields__}
        return Enriched(**structs.asdict(self.citation), schema=SCHEMA_VERSION, **predictions)


def unpack(packed: Sequence[bytes], dtype: np.dtype[Any]) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """One array of all the items in a batch, after another that gives each item's record."""
    sizes = [len(each) // dtype.itemsize for each in packed]
    return np.repeat(np.arange(len(packed)), sizes), np.frombuffer(bytearray().join(packed), dtype)


def pack(items: NDArray[Any], owners: NDArray[Any], records: int) -> list[bytes]:
    """The reverse of `unpack`; `owners` must be sorted."""
    bounds = np.searchsorted(owners, np.arange(records + 1)) * items.dtype.itemsize
    data = items.tobytes()
    return [data[start:end] for start, end in pairwise(bounds.tolist())]
