"""Sorts input records into the citations to train on, to validate on, and only to search."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from meshstream.training.reading import Reader, Source
from meshstream.training.spool import Citations, Kind
from meshstream.training.versions import latest_places
from meshstream.training.workspace import Workspace
from meshstream_shared.errors import InputError
from meshstream_shared.formats.revisions import Versions
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.progress import say

MIN_CITATIONS = 50
MAX_OWN_VALIDATION = 2_000


@dataclass(frozen=True)
class Corpus:
    """Each part is shuffled, in an order that depends on the seed and not on the files' order."""

    training: Citations
    validation: Citations
    searchable: Citations
    """Further citations, for the neighbor indexes and the ranker's tables alone."""
    skipped: Counter[str]
    workspace: Workspace
    """Where they are kept."""

    @classmethod
    def of(
        cls,
        records: Source,
        vocabulary: Vocabulary,
        validation: Source | None = None,
        neighbors: Source = (),
        max_citations: int | None = None,
        seed: int = 0,
        workspace: Workspace | None = None,
        jobs: int = 1,
    ) -> Self:
        workspace = workspace or Workspace.temporary()
        reader, sorter = Reader(vocabulary, workspace, jobs), _Sorter(seed)
        # Validation goes first, so that its citations are the ones dropped from the other two.
        checks = None if validation is None else sorter.labelled(reader.read(validation))
        training = sorter.labelled(reader.read(records))
        if checks is None:
            checks, training = own_validation(training)
        sampled = max_citations or len(training)
        training, unsampled = training[:sampled], training[sampled:]
        if len(training) < MIN_CITATIONS:
            raise InputError(
                f"{len(training)} citations with both text and MeSH headings are left to train on, "
                f"besides {len(checks)} for validation, and at least {MIN_CITATIONS} are needed. "
                "Only MEDLINE records carry headings."
            )
        if not checks:
            raise InputError("No validation citation has both text and MeSH headings.")
        searchable = unsampled + sorter.labelled(reader.read(neighbors))
        return cls(training, checks, searchable, +sorter.skipped, workspace)

    def counts(self) -> dict[str, int]:
        return {
            "training": len(self.training),
            "validation": len(self.validation),
            "searchable_only": len(self.searchable),
            **{f"skipped_{cause}": count for cause, count in sorted(self.skipped.items())},
        }

    def digest(self) -> list[str]:
        return [each.digest() for each in (self.training, self.validation, self.searchable)]


def report_skipped(counts: Mapping[str, int]) -> None:
    """From a corpus's counts, as a manifest has them."""
    for name, count in counts.items():
        if name.startswith("skipped_") and count:
            say(f"Skipped {count:,} {name.removeprefix('skipped_').replace('_', ' ')}")


def own_validation(shuffled: Citations) -> tuple[Citations, Citations]:
    """The citations to validate on when none are given, and the rest."""
    size = min(len(shuffled) // 10, MAX_OWN_VALIDATION)
    return shuffled[:size], shuffled[size:]


class _Sorter:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._ids = self._texts = self._deleted = np.empty(0, np.uint64)
        self.skipped: Counter[str] = Counter()

    def labelled(self, records: Citations) -> Citations:
        """Current citations with text and known headings, not given or deleted before."""
        current = _current(records)
        kinds = current.entries["kind"]
        usable = current[(kinds == Kind.USABLE) & ~np.isin(current.entries["id"], self._deleted)]
        self._deleted = np.append(self._deleted, records.without(current).entries["id"])
        ids, texts = usable.entries["id"], usable.entries["text"]
        new = usable[~np.isin(ids, self._ids) & ~np.isin(texts, self._texts)]
        new = new[np.argsort(new.entries["id"])]
        distinct = new[np.unique(new.entries["text"], return_index=True)[1]]
        self._ids = np.append(self._ids, distinct.entries["id"])
        self._texts = np.append(self._texts, distinct.entries["text"])
        self.skipped.update(
            unknown_headings=int(current.entries["unknown_headings"].sum()),
            unlabelled_citations=int(np.sum(kinds == Kind.UNLABELLED)),
            textless_citations=int(np.sum(kinds == Kind.TEXTLESS)),
            repeated_citations=len(usable) - len(distinct),
        )
        return distinct[np.random.RandomState(self._seed).permutation(len(distinct))]


def _current(records: Citations) -> Citations:
    """What is left once the revisions and deletions are applied. Only repeated ids are read."""
    _, places, counts = np.unique(records.entries["id"], return_inverse=True, return_counts=True)
    is_current, repeated = counts[places] == 1, np.flatnonzero(counts[places] > 1)
    is_current[repeated[list(latest_places(records[repeated], Versions()).values())]] = True
    return records[is_current & (records.entries["kind"] != Kind.DELETION)]
