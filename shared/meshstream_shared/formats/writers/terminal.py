"""A table per citation, for reading on a terminal."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from meshstream_shared.formats.tagged import Writable, headings_of, mentions_of
from meshstream_shared.formats.writers.wording import one_line, qualities
from meshstream_shared.records import Citation, Deletion

_WIDTH_OF_A_FILE = 100


@contextmanager
def tables(stream: IO[bytes]) -> Iterator[Callable[[Writable], None]]:
    on_terminal = stream.isatty()
    console = Console(
        file=io.StringIO(),
        force_terminal=on_terminal,
        width=None if on_terminal else _WIDTH_OF_A_FILE,
        markup=False,
        emoji=False,
        highlight=False,
    )

    def write(record: Writable) -> None:
        with console.capture() as captured:
            console.print(_caption(record), _findings(record), sep="\n")
        stream.write(captured.get().encode())

    yield write


def _caption(record: Writable) -> Text:
    title = "" if isinstance(record, Deletion) else record.title or f"{record.abstract[:80]}…"
    return Text.assemble((one_line(record.id), "bold cyan"), "  ", (one_line(title), "bold"))


def _findings(record: Writable) -> RenderableType:
    if isinstance(record, Deletion):
        return "  deleted\n"
    table = Table("Kind", Column("Found", overflow="fold"), "Score", "MeSH", box=box.SIMPLE_HEAD)
    for cells in _rows(record):
        table.add_row(*cells)
    return table if table.row_count else "  nothing found\n"


def _rows(record: Citation) -> Iterator[tuple[str, str, str, str]]:
    for heading in sorted(headings_of(record), key=lambda heading: heading.check_tag):
        kind = "check tag" if heading.check_tag else "heading"
        yield kind, one_line(heading.name), f"{heading.score:.2f}", heading.ui
    # An abstract repeats its tumor's name many times; the first stands for them all.
    seen = set()
    for mention in mentions_of(record):
        if (key := (mention.text.casefold(), mention.negated)) not in seen:
            seen.add(key)
            yield (
                "mention",
                one_line(mention.text),
                f"{mention.score:.2f}",
                ", ".join(qualities(mention)),
            )
