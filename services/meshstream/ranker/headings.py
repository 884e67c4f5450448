"""From one citation's chosen headings to the list that users see."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.mesh.check_tags import CHECK_TAGS, IMPLIED
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import TEXT_FIELDS, Evidence, Heading, Span
from meshstream_shared.work import MATCH, RELATED_CITATIONS, ROW, Work

MAX_SUPPORTING_NEIGHBORS = 5


class HeadingLists:
    def __init__(
        self, vocabulary: Vocabulary, sources: Sequence[str], blocked: Set[int], limit: int | None
    ) -> None:
        # The related citations are named first as evidence, since the result also lists them.
        self._sources = sorted(sources, key=lambda source: source != RELATED_CITATIONS)
        row_of = vocabulary.row_of
        self._descriptors = vocabulary.descriptors
        self._limit = limit
        self._check_tags = {row_of[ui] for ui in CHECK_TAGS if ui in row_of}
        self._implied = [
            (row_of[tag], row_of[implied])
            for tag, implied in IMPLIED
            if tag in row_of and implied in row_of and row_of[implied] not in blocked
        ]
        # An implied tag comes before an equally probable one that implies it, so that no limit
        # can part them the wrong way round.
        self._breadth = dict.fromkeys(self._check_tags, 0)
        for tag, implied in self._implied:
            self._breadth[implied] = max(self._breadth[implied], self._breadth[tag] + 1)

    def of(self, work: Work, probabilities: dict[int, float]) -> list[Heading]:
        for tag, implied in self._implied:
            if tag in probabilities:
                probabilities[implied] = max(probabilities[tag], probabilities.get(implied, 0))
        rows = sorted(
            probabilities, key=lambda row: (-probabilities[row], -self._breadth.get(row, 0), row)
        )
        evidence = _evidence(work, self._sources, rows[: self._limit])
        return [
            Heading(
                self._descriptors[row].ui,
                self._descriptors[row].name,
                probabilities[row],
                row in self._check_tags,
                support,
            )
            for row, support in evidence.items()
        ]


def outermost_spans(found: list[tuple[int, int, int]]) -> list[Span]:
    """From fields, starts and ends. "Breast" within "breast tissue" is no second mention."""
    spans, reached = [], (0, 0)
    for field, start, end in sorted(found, key=lambda span: (span[0], span[1], -span[2])):
        if (field, end) > reached:
            spans.append(Span(TEXT_FIELDS[field], start, end))
            reached = field, end
    return spans


def _evidence(work: Work, sources: list[str], rows: list[int]) -> dict[int, Evidence]:
    spans: dict[int, list[tuple[int, int, int]]] = {row: [] for row in rows}
    matches: NDArray[Any] = np.frombuffer(work.matches, MATCH)
    for row, _, start, end, field, *_ in matches.tolist():
        if row in spans:
            spans[row].append((field, start, end))
    evidence = {row: Evidence(outermost_spans(found), []) for row, found in spans.items()}
    for source in sources:
        near = work.neighborhoods[source]
        voted, start = np.frombuffer(near.rows, ROW).tolist(), 0
        for neighbor, size in zip(near.ids, near.sizes, strict=True):
            for row in evidence.keys() & voted[start : start + size]:
                supporters = evidence[row].neighbors
                if len(supporters) < MAX_SUPPORTING_NEIGHBORS and neighbor not in supporters:
                    supporters.append(neighbor)
            start += size
    return evidence
