"""Which enriched records a reader wants. Deletions pass every filter."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from typing import Self

from meshstream_shared.errors import MeshstreamError, RecordError
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Deletion, InputRecord, OutputRecord
from meshstream_shared.text.spellings import iso_date


@dataclass(frozen=True)
class RecordFilter:
    """Passes a record that meets every condition that is set."""

    uis: frozenset[str] = frozenset()
    """One of these is among its predicted headings."""
    malignancy: bool = False
    """It mentions a neoplasm that is neither negated nor benign."""
    since: str | None = None
    """It was added on or after this ISO date. A record that has no `added` does not pass."""

    @classmethod
    def build(
        cls,
        headings: Iterable[str] | None = None,
        malignancy: bool = False,
        since: str | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> Self:
        """Make a filter from what a user typed. Only `headings` needs the vocabulary."""
        uis = (ui for heading in headings or () for ui in _subtree(heading, vocabulary))
        return cls(frozenset(uis), malignancy, _first_day(since) if since else None)

    def __call__(self, record: OutputRecord) -> bool:
        if isinstance(record, Deletion):
            return True
        if self.uis and self.uis.isdisjoint(heading.ui for heading in record.headings):
            return False
        if self.malignancy and all(
            mention.negated or mention.behavior == "benign" for mention in record.malignancies
        ):
            return False
        return self.is_recent(record)

    def is_recent(self, record: InputRecord) -> bool:
        """The one condition that can be checked before a citation is annotated."""
        return not self.since or isinstance(record, Deletion) or (record.added or "") >= self.since


def _subtree(heading: str, vocabulary: Vocabulary | None) -> set[str]:
    if vocabulary is None:
        raise MeshstreamError("Filtering by heading needs MeSH. Give --model or --vocabulary.")
    if ui := vocabulary.resolve(heading):
        return vocabulary.subtree(ui)
    close = get_close_matches(heading[:100].title(), [each.name for each in vocabulary], cutoff=0.8)
    remedy = f"Did you mean {' or '.join(map(repr, close))}?" if close else "Give its name or UI."
    raise MeshstreamError(f"{heading!r} is not a MeSH heading. {remedy}")


def _first_day(since: str) -> str:
    if days := re.fullmatch(r"([0-9]{1,5})d", since):
        return (datetime.now(UTC).date() - timedelta(days=int(days[1]))).isoformat()
    try:
        return iso_date(since)
    except RecordError as error:
        raise MeshstreamError(f"since: {error}, or a number of days such as 7d.") from None
