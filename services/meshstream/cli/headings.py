"""Indexers' answers that a file gives by name."""

from collections import Counter
from collections.abc import Iterable, Iterator

from meshstream_shared.mesh.answers import with_uis
from meshstream_shared.mesh.supplements import Supplements
from meshstream_shared.mesh.vocabulary import Vocabulary, fold
from meshstream_shared.records import Citation, InputRecord
from meshstream_shared.runtime.progress import say


def resolving(
    records: Iterable[InputRecord], vocabulary: Vocabulary, supplements: Supplements
) -> Iterator[InputRecord]:
    """Turn each record's answers into UIs. Unknown headings stay, and are counted aloud."""
    concept_uis = {fold(concept.name): concept.ui for concept in supplements.concepts}
    unknown: Counter[str] = Counter()
    for record in records:
        if isinstance(record, Citation):
            record = with_uis(record, vocabulary, concept_uis)
            unknown.update(each for each in record.mesh or () if each not in vocabulary.row_of)
        yield record
    if unknown:
        examples = ", ".join(repr(heading) for heading, _ in unknown.most_common(3))
        say(
            f"Unknown headings, left as given: {unknown.total():,} ({len(unknown):,} distinct), "
            f"such as {examples}."
        )
