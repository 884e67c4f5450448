"""How commands write their results."""

import errno
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import IO, TypeVar

import typer

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.formats.destination import replacing
from meshstream_shared.formats.names import TABLE_FORMATS, Format, format_of
from meshstream_shared.formats.own_columns import may_hold_a_table
from meshstream_shared.formats.reading import STANDARD_INPUT, input_files
from meshstream_shared.formats.result_rows import Layout
from meshstream_shared.formats.table_rows import TableRows
from meshstream_shared.formats.writing import WriteOptions, Writer, open_writer
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Enriched, OutputRecord
from meshstream_shared.runtime.progress import say, tracked
from meshstream_shared.runtime.termination import unwinding_on_termination

T = TypeVar("T")

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing(
    out: Path | None = None,
    format: Format | None = None,
    inputs: Sequence[Path] = (),
    layout: Layout = Layout.CITATIONS,
    mesh: Callable[[], Vocabulary] | None = None,
    beside: Writer | None = None,
) -> Iterator[Writer]:
    """Yield the writer for -o and --format.

    `mesh` names NLM's headings. A writer `beside` another shares that one's reading and options.
    """
    format = format or (format_of(out.name) if out else Format.JSONL)
    options = beside.options if beside else WriteOptions(layout, mesh and cache(mesh))
    if options.layout is Layout.HEADINGS:
        if format not in TABLE_FORMATS:
            raise MeshstreamError(f"--per-heading writes {', '.join(TABLE_FORMATS)}, not {format}.")
    elif options.rows:
        options = options._replace(with_skipped_rows=False)
    elif format in TABLE_FORMATS and may_hold_a_table(inputs):
        options = options._replace(rows=TableRows())
    ending = None
    with destination(out, inputs, format) as stream:
        with open_writer(stream, format, options) as writer:
            try:
                yield writer
            except typer.Exit as status:
                ending = status
        if writer.deletions_left_out:
            say(f"{writer.deletions_left_out:,} deletions are left out: {format} cannot hold them.")
        if ending:
            raise ending


@contextmanager
def destination(
    out: Path | None, inputs: Sequence[Path] = (), format: Format | None = None
) -> Iterator[IO[bytes]]:
    """Yield standard output, or the file for -o, which appears whole and is none of the inputs."""
    out = None if out == STANDARD_INPUT else out
    if out:
        _check_destination(out, inputs)
    ending = None
    with (
        unwinding_on_termination(),
        _write_errors_explained(out),
        replacing(out) if out else nullcontext(sys.stdout.buffer) as stream,
    ):
        if format is Format.XLSX and stream.isatty():
            raise MeshstreamError("A workbook cannot be shown on a terminal. Give -o NAME.xlsx.")
        try:
            yield stream
        except typer.Exit as status:
            # Unreadable records set the exit status; the others' results are still wanted.
            ending = status
        stream.flush()
    if ending:
        raise ending


def kept_for(*writers: Writer | None) -> tuple[bool, TableRows | None]:
    """What `reading` must keep for these writers: the original lines, and the tables' rows."""
    given = [each for each in writers if each]
    rows = next((each.options.rows for each in given if each.options.rows), None)
    return any(each.format.keeps_originals for each in given), rows


def with_progress(records: Iterable[T], description: str, writer: Writer) -> Iterable[T]:
    """Count the records on a bar, unless they go to the terminal, where it would garble them."""
    return records if writer.on_terminal else tracked(records, description)


def noting_unreadable(results: Iterable[OutputRecord]) -> Iterator[OutputRecord]:
    """Pass the results on, and say at the end how many texts the model could not read, and why."""
    reasons: Counter[str | None] = Counter()
    for result in results:
        if isinstance(result, Enriched):
            reasons[result.unreadable] += 1
        yield result
    for reason, count in reasons.most_common():
        if reason:
            say(f"No MeSH was predicted for {count:,} of {reasons.total():,} citations. {reason}")


def _check_destination(out: Path, inputs: Sequence[Path]) -> None:
    if out.is_dir():
        raise MeshstreamError(f"{out} is a folder. Give -o the name of a file.")
    if not out.is_file():
        return
    for path in input_files(inputs):
        # Standard input may be no file at all, or be redirected from this very one.
        with suppress(OSError):
            read = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else path.stat()
            if os.path.samestat(read, out.stat()):
                raise MeshstreamError(f"{out} is also an input. Give -o another name.")


@contextmanager
def _write_errors_explained(out: Path | None) -> Iterator[None]:
    """A full disk is named, and a pipe whose reader has left ends the command quietly."""
    try:
        yield
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument, with no file's name.
        on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        reader_left = isinstance(error, BrokenPipeError) or on_windows
        if not reader_left and error.errno not in _NO_ROOM:
            raise
        if not out:
            # Python flushes standard output once more as it exits, and would complain there.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if reader_left:
            raise typer.Exit from None
        raise MeshstreamError(f"Cannot write {out or 'the output'}: {error.strerror}.") from error
