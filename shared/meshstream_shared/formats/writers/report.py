"""A self-contained HTML report: the text with its mentions highlighted, and the headings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined

from meshstream_shared.formats.tagged import (
    Writable,
    concepts_of,
    headings_of,
    kind_of,
    mentions_of,
    study_types_of,
)
from meshstream_shared.formats.writers import wording
from meshstream_shared.mesh.vocabulary import NLM_CREDIT
from meshstream_shared.records import Citation, Deletion, Heading, Malignancy, TextField


@contextmanager
def page(stream: IO[bytes]) -> Iterator[Callable[[Writable], None]]:
    environment = Environment(
        loader=PackageLoader(__name__.rpartition(".")[0], "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        pieces=_pieces,
        wording=wording,
        of_kind=_of_kind,
        study_types_of=study_types_of,
        concepts_of=concepts_of,
    )
    macros = vars(environment.get_template("report.html").module)
    citations = 0

    def write(record: Writable) -> None:
        nonlocal citations
        citations += isinstance(record, Citation)
        macro = macros["deletion" if isinstance(record, Deletion) else "citation"]
        stream.write(macro(record).encode())

    stream.write(macros["opening"]().encode())
    yield write
    stream.write(macros["closing"](citations, NLM_CREDIT).encode())


def _of_kind(record: Citation, kind: str) -> list[Heading]:
    return [heading for heading in headings_of(record) if kind_of(heading) == kind]


def _pieces(record: Citation, field: TextField) -> Iterator[tuple[str, Malignancy | None]]:
    """The whole field, cut where its mentions start and end."""
    text, position = record.text_of(field), 0
    for mention in sorted(mentions_of(record), key=lambda each: (each.start, -each.end)):
        if mention.field == field and mention.start >= position:
            yield text[position : mention.start], None
            yield text[mention.start : mention.end], mention
            position = mention.end
    yield text[position:], None
