"""Files to input records."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from meshstream_shared.errors import RecordError
from meshstream_shared.intake import decode_record
from meshstream_shared.records import InputRecord


def _raise(fault: str) -> None:
    raise RecordError(fault)


def read_records(
    paths: Iterable[Path], on_fault: Callable[[str], None] = _raise
) -> Iterator[InputRecord]:
    """Stream every record in order. `on_fault` hears of each unreadable one, with its place."""
    for path in paths:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    yield decode_record(line)
                except RecordError as error:
                    on_fault(f"{path}, line {number}: {error}")
