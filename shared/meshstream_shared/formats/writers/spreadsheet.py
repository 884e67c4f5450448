"""An Excel workbook, in which every cell is text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.formats.tagged import Writable
from meshstream_shared.formats.writers.rows import COLUMNS, row

MAX_ROWS = 1_048_576
_WIDE = {
    *("title", "predicted_headings", "check_tags", "malignancies", "abstract"),
    *("predicted_indexing", "predicted_major_topics", "predicted_subheadings", "pointing_words"),
}


@contextmanager
def workbook(stream: IO[bytes]) -> Iterator[Callable[[Writable], None]]:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Citations")
    sheet.freeze_panes = "A2"
    header = [_text_cell(sheet, column) for column in COLUMNS]
    for number, (name, cell) in enumerate(zip(COLUMNS, header, strict=True), 1):
        cell.font = Font(bold=True)
        width = 60 if name in _WIDE else max(18, len(name) + 2)
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.append(header)
    numbers = count(2)

    def write(record: Writable) -> None:
        if next(numbers) > MAX_ROWS:
            raise MeshstreamError(f"A sheet holds {MAX_ROWS:,} rows. Write CSV or JSON Lines.")
        sheet.append([_text_cell(sheet, text) if text else None for text in row(record)])

    try:
        yield write
    finally:
        # An open sheet prints a traceback when it is collected.
        sheet.close()
    book.save(stream)


def _text_cell(sheet: Any, text: str) -> Cell:
    cell = WriteOnlyCell(sheet, text)
    # openpyxl takes text that starts with "=" for a formula.
    cell.data_type = "s"
    return cell
