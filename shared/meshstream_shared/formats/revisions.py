"""What is left of a stream of records once its revisions and deletions are applied."""

from collections.abc import Iterable, Mapping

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


class Versions:
    """Follows a stream, so that an old version of a paper never replaces a newer one."""

    def __init__(self, highest: Mapping[str, int] | None = None) -> None:
        # Nearly every paper has one version; leaving those out keeps memory flat.
        self.highest = dict(highest or {})

    def is_superseded(self, record: InputRecord) -> bool:
        """Note the record, and say whether a higher version of it came earlier."""
        if isinstance(record, Deletion):
            self.highest.pop(record.id, None)
            return False
        version = record.version or 1
        if version < self.highest.get(record.id, 1):
            return True
        if version > 1:
            self.highest[record.id] = version
        return False
