"""CSV and TSV that Excel opens correctly."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from meshstream_shared.formats.tagged import Writable
from meshstream_shared.formats.writers.rows import COLUMNS, row


@contextmanager
def commas(stream: IO[bytes], delimiter: str = ",") -> Iterator[Callable[[Writable], object]]:
    write = row_writer(stream, delimiter)
    write(COLUMNS)
    yield lambda record: write(row(record))


tabs = partial(commas, delimiter="\t")


def row_writer(stream: IO[bytes], delimiter: str) -> Callable[[Iterable[object]], object]:
    # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    table = csv.writer(codecs.getwriter("utf-8-sig")(stream), delimiter=delimiter)
    return lambda cells: table.writerow(_as_text(str(cell)) for cell in cells)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
