"""How commands write a result that is not a stream of records."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

import typer

from meshstream.cli.outputs import _check_destination, _quiet_when_reader_leaves
from meshstream_shared.formats.destination import replacing
from meshstream_shared.formats.reading import STANDARD_INPUT


@contextmanager
def destination(out: Path | None, inputs: Sequence[Path]) -> Iterator[IO[bytes]]:
    """Yield standard output, or a file that appears whole and is none of the inputs."""
    out = None if out == STANDARD_INPUT else out
    if out:
        _check_destination(out, inputs)
    ending = None
    with (
        _quiet_when_reader_leaves(),
        replacing(out) if out else nullcontext(sys.stdout.buffer) as stream,
    ):
        try:
            yield stream
        except typer.Exit as status:
            ending = status
        stream.flush()
    if ending:
        raise ending
