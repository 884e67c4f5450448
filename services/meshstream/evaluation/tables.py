"""Tables that read well in a terminal and paste into Markdown."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

Cell: TypeAlias = str | int | float | tuple[float, float] | None


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    lines = [list(header), *([_text(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _text(cell: Cell) -> str:
    match cell:
        case None:
            return ""
        case int():
            return f"{cell:,}"
        case float():
            return f"{cell:.4f}"
        case (low, high):
            return f"{low:.3f} to {high:.3f}"
        case _:
            # Unknown headings and batch names are the user's text.
            return "".join(c if c.isprintable() else " " for c in str(cell)).replace("|", r"\|")
