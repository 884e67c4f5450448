"""Labelled citations, dealt into the weeks of one run."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from msgspec.structs import replace

from meshstream_shared.errors import InputError
from meshstream_shared.records import ANSWER_FIELDS, SIMULATION_PREFIX, Citation, Enriched

WEEKS_IN_A_BATCH = 5


@dataclass(frozen=True)
class Week:
    run: str
    number: int
    """Counted from 1 across all batches."""
    gold: Sequence[Citation]

    @property
    def batch(self) -> int:
        return (self.number - 1) // WEEKS_IN_A_BATCH + 1

    @property
    def place_in_batch(self) -> int:
        return (self.number - 1) % WEEKS_IN_A_BATCH + 1

    def answers(self) -> list[Citation]:
        """The citations under ids of this run, so that none replaces a real record in a topic.

        They lose their PMIDs, since a PMID would be taken for the id.
        """
        mark = f"{SIMULATION_PREFIX}{self.run}:"
        return [
            replace(each, id=mark + each.id, pmid=None, batch=f"{mark}week {self.number}")
            for each in self.gold
        ]

    def questions(self) -> list[Citation]:
        return [replace(each, **dict.fromkeys(ANSWER_FIELDS)) for each in self.answers()]


def under_own_name(result: Enriched, gold: Citation) -> Enriched:
    return replace(result, id=gold.id, pmid=gold.pmid, batch=gold.batch)


def new_run() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def deal(gold: Sequence[Citation], count: int, run: str) -> list[Week]:
    """By the citations' own `batch` if that makes so many weeks, and else evenly, in order."""
    if len(gold) < count:
        raise InputError(f"{len(gold):,} citations with headings cannot fill {count:,} weeks.")
    by_batch: defaultdict[str | None, list[Citation]] = defaultdict(list)
    for citation in gold:
        by_batch[citation.batch].append(citation)
    shares: list[Sequence[Citation]] = [*by_batch.values()]
    if len(shares) != count or None in by_batch:
        bounds = (len(gold) * number // count for number in range(count + 1))
        shares = [gold[start:end] for start, end in pairwise(bounds)]
    return [Week(run, number, share) for number, share in enumerate(shares, 1)]
