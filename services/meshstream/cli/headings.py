"""Indexers' headings that a file gives by name."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation, InputRecord
from meshstream_shared.runtime.progress import say


def resolving(records: Iterable[InputRecord], vocabulary: Vocabulary) -> Iterator[InputRecord]:
    """Turn each record's `mesh` into UIs. Unknown headings stay as given, and are counted aloud."""
    unknown: Counter[str] = Counter()
    for record in records:
        if isinstance(record, Citation) and record.mesh:
            uis = {heading: vocabulary.resolve(heading) for heading in record.mesh}
            unknown.update(heading for heading, ui in uis.items() if not ui)
            mesh = dict.fromkeys(ui or heading for heading, ui in uis.items())
            record = replace(record, mesh=list(mesh))
        yield record
    if unknown:
        examples = ", ".join(repr(heading) for heading, _ in unknown.most_common(3))
        say(
            f"Unknown headings, left as given: {unknown.total():,} ({len(unknown):,} distinct), "
            f"such as {examples}."
        )
