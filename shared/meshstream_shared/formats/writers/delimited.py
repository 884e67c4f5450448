"""CSV and TSV that Excel opens correctly."""

import codecs
import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from meshstream_shared.formats.tagged import Writable
from meshstream_shared.formats.writers.rows import COLUMNS, row


@contextmanager
def commas(stream: IO[bytes], delimiter: str = ",") -> Iterator[Callable[[Writable], object]]:
    # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    table = csv.writer(codecs.getwriter("utf-8-sig")(stream), delimiter=delimiter)
    table.writerow(COLUMNS)
    yield lambda record: table.writerow(map(_as_text, row(record)))


tabs = partial(commas, delimiter="\t")


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
