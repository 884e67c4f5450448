"""Sorts input records into the citations to train on, to validate on, and only to search."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from meshstream_shared.errors import InputError
from meshstream_shared.formats.revisions import current_citations
from meshstream_shared.mesh.answers import with_uis
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation, InputRecord
from meshstream_shared.runtime.progress import say

MIN_CITATIONS = 50
MAX_OWN_VALIDATION = 2_000


@dataclass(frozen=True)
class Corpus:
    """Each list is shuffled, in an order that depends on the seed and not on the files' order."""

    training: list[Citation]
    validation: list[Citation]
    searchable: list[Citation]
    """Further citations for the neighbor indexes alone."""
    skipped: Counter[str]

    @classmethod
    def of(
        cls,
        records: Iterable[InputRecord],
        vocabulary: Vocabulary,
        validation: Iterable[InputRecord] | None = None,
        neighbors: Iterable[InputRecord] = (),
        max_citations: int | None = None,
        seed: int = 0,
    ) -> Self:
        sorter = _Sorter(vocabulary, seed)
        # Validation goes first, so that its citations are the ones dropped from the other two.
        checks = None if validation is None else sorter.labelled(validation)
        training = sorter.labelled(records)
        if checks is None:
            checks, training = own_validation(training)
        unsampled = training[max_citations:] if max_citations else []
        training = training[:max_citations]
        if len(training) < MIN_CITATIONS:
            raise InputError(
                f"{len(training)} citations have both text and MeSH headings to train on, and at "
                f"least {MIN_CITATIONS} are needed. Only MEDLINE records carry headings."
            )
        if not checks:
            raise InputError("No validation citation has both text and MeSH headings.")
        return cls(training, checks, unsampled + sorter.labelled(neighbors), sorter.skipped)

    def report_skipped(self) -> None:
        for cause, count in sorted(self.skipped.items()):
            say(f"Skipped {count:,} {cause.replace('_', ' ')}")

    def counts(self) -> dict[str, int]:
        return {
            "training": len(self.training),
            "validation": len(self.validation),
            "searchable_only": len(self.searchable),
            "distinct_headings": len({ui for each in self.training for ui in each.mesh or ()}),
            **{f"skipped_{cause}": count for cause, count in sorted(self.skipped.items())},
        }


def own_validation(shuffled: list[Citation]) -> tuple[list[Citation], list[Citation]]:
    """The citations to validate on when none are given, and the rest."""
    size = min(len(shuffled) // 10, MAX_OWN_VALIDATION)
    return shuffled[:size], shuffled[size:]


class _Sorter:
    def __init__(self, vocabulary: Vocabulary, seed: int) -> None:
        self._vocabulary = vocabulary
        self._seed = seed
        self._ids: set[str] = set()
        self._texts: set[tuple[str, str]] = set()
        self.skipped: Counter[str] = Counter()

    def labelled(self, records: Iterable[InputRecord]) -> list[Citation]:
        """The current citations with text and known headings that were not given before."""
        ordered = sorted(current_citations(records), key=lambda citation: citation.id)
        usable = [each for each in map(self._usable, ordered) if each]
        random.Random(self._seed).shuffle(usable)
        return usable

    def _usable(self, citation: Citation) -> Citation | None:
        uis = [self._vocabulary.resolve(heading) for heading in citation.mesh or ()]
        self.skipped.update("unknown_headings" for ui in uis if ui is None)
        text = (citation.title, citation.abstract)
        if not any(uis):
            self.skipped["unlabelled_citations"] += 1
        elif not any(text):
            self.skipped["textless_citations"] += 1
        elif citation.id in self._ids or text in self._texts:
            self.skipped["repeated_citations"] += 1
        else:
            self._ids.add(citation.id)
            self._texts.add(text)
            # The vocabulary's own strings, so that millions of labels share them.
            mesh = [self._vocabulary[ui].ui for ui in sorted(set(filter(None, uis)))]
            lean = replace(citation, mesh=None, major_qualifiers=None, metadata=None)
            return replace(with_uis(lean, self._vocabulary), mesh=mesh)
        return None
