"""PubTator files with their annotations, for training and scoring a tagger."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from meshstream_shared.errors import InputError, RecordError
from meshstream_shared.formats.readers.pubtator import TEXT_LINE
from meshstream_shared.formats.source import Source, damage_named
from meshstream_shared.intake import to_record
from meshstream_shared.records import Citation, TextField

_ANNOTATION = re.compile(r"([^\t]+)\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)\t?([^\t]*)")
_RELATION = re.compile(r"[^\t]+\t[^\d\t][^\t]*\t")


class Annotation(NamedTuple):
    """A gold mention. Its offsets count from the start of its own field."""

    field: TextField
    start: int
    end: int
    text: str
    type: str
    identifiers: tuple[str, ...] = ()


class Document(NamedTuple):
    citation: Citation
    annotations: list[Annotation]

    def annotations_in(self, field: TextField) -> list[Annotation]:
        return [each for each in self.annotations if each.field == field]


def read_corpus(paths: Iterable[Path], entity_type: str | None = None) -> list[Document]:
    """The documents, with their annotations of one type. A fault would skew scores, so raises."""
    documents = [document for path in paths for document in _read_file(path)]
    types = sorted({each.type for document in documents for each in document.annotations})
    if not types:
        raise InputError(
            "There are no annotations. Give PubTator files with lines of id, start, end, mention "
            "and type, separated by tabs."
        )
    if entity_type is None and len(types) == 1:
        return documents
    wanted = {each for each in types if each.casefold() == (entity_type or "").casefold()}
    if not wanted:
        raise InputError(f"Choose the type of annotation with --type: {', '.join(types)}.")
    return [
        Document(citation, [each for each in annotations if each.type in wanted])
        for citation, annotations in documents
    ]


def _read_file(path: Path) -> list[Document]:
    try:
        with path.open("rb") as file, damage_named():
            return [_document(lines) for lines in _grouped(Source(file, path.name).lines())]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"{path}, {error}") from error


def _grouped(lines: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    group: list[tuple[int, str]] = []
    for number, line in lines:
        if group and (match := TEXT_LINE.match(line)) and match[2] == "t":
            yield group
            group = []
        if line.strip() and not line.startswith("#"):
            group.append((number, line))
    if group:
        yield group


def _document(lines: list[tuple[int, str]]) -> Document:
    fields = {"title": "", "abstract": ""}
    annotations = []
    for number, line in lines:
        text = TEXT_LINE.match(line)
        match = text or _ANNOTATION.match(line)
        try:
            if match and fields.setdefault("id", match[1].strip()) != match[1].strip():
                raise RecordError(f"it names {match[1]}, but stands in document {fields['id']}")
            if text:
                fields["title" if text[2] == "t" else "abstract"] = text[3]
                to_record(fields)
            elif match:
                annotations.append(_annotation(match, fields["title"], fields["abstract"]))
            elif not (_RELATION.match(line) and "id" in fields):
                raise RecordError("not a PubTator title, abstract, annotation or relation")
        except RecordError as error:
            raise InputError(f"line {number}: {error}.") from error
    citation = Citation(id=fields["id"], title=fields["title"], abstract=fields["abstract"])
    return Document(citation, list(dict.fromkeys(annotations)))


def _annotation(match: re.Match[str], title: str, abstract: str) -> Annotation:
    start, end = int(match[2]), int(match[3])
    field: TextField = "title" if start < len(title) else "abstract"
    text, shift = (title, 0) if field == "title" else (abstract, len(title) + 1)
    found = text[start - shift : end - shift]
    # Published corpora blank out quotation marks in the mention column.
    if not found or _letters(found) != _letters(match[4]) or len(found) != end - start:
        raise RecordError(
            f"characters {start} to {end} are {found[:80]!r}, not {match[4][:80]!r}. Offsets "
            "count from 0 over the title, one space and the abstract"
        )
    identifiers = re.findall(r"[^\s|,+;]{2,}", match[6].replace("MESH:", ""))
    return Annotation(field, start - shift, end - shift, found, match[5].strip(), (*identifiers,))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
