"""How commands read their files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer

from meshstream_shared.formats.reading import read_records
from meshstream_shared.progress import say
from meshstream_shared.records import InputRecord


@contextmanager
def reading(files: Sequence[Path]) -> Iterator[Iterator[InputRecord]]:
    """Yield the records, name each unreadable one, and end with status 1 if there were any."""
    faults = 0

    def report(fault: str) -> None:
        nonlocal faults
        faults += 1
        say(fault)

    yield read_records(files, report)
    if faults:
        raise typer.Exit(1)
