"""What is left of a stream of records once its revisions and deletions are applied."""

from collections.abc import Iterable

from meshstream_shared.records import Citation, Deletion, InputRecord


def current_citations(records: Iterable[InputRecord]) -> list[Citation]:
    """The last record for each id, unless an earlier one has a higher version."""
    current: dict[str, Citation] = {}
    for record in records:
        if isinstance(record, Deletion):
            current.pop(record.id, None)
        elif (record.version or 1) >= (current.get(record.id, record).version or 1):
            current[record.id] = record
    return list(current.values())
