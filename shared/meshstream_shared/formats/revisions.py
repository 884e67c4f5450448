"""What is left of a stream of records once its revisions and deletions are applied."""

from collections.abc import Iterable
from itertools import filterfalse

from meshstream_shared.records import Citation, Deletion, InputRecord


def current_citations(records: Iterable[InputRecord]) -> list[Citation]:
    """The last record for each id, unless an earlier one has a higher version."""
    current: dict[str, Citation] = {}
    for record in filterfalse(Versions().is_superseded, records):
        if isinstance(record, Deletion):
            current.pop(record.id, None)
        else:
            current[record.id] = record
    return list(current.values())


class Versions:
    """Follows a stream, so that an old version of a paper never replaces or deletes a newer one."""

    def __init__(self) -> None:
        # Nearly every paper has one version; leaving those out keeps memory flat.
        self.highest: dict[str, int] = {}

    def is_superseded(self, record: InputRecord) -> bool:
        """Note the record, and say whether a higher version of it came earlier.

        A deletion that names no version withdraws them all.
        """
        highest = self.highest.get(record.id, 1)
        deleted = isinstance(record, Deletion)
        version = record.version or (highest if deleted else 1)
        if version < highest:
            return True
        if deleted:
            self.highest.pop(record.id, None)
        elif version > 1:
            self.highest[record.id] = version
        return False
