"""Files that add to MeSH's descriptors: NLM's supplementary concept XML, and JSON Lines."""

import gzip
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from meshstream_shared.errors import InputError
from meshstream_shared.formats.source import Source, opened
from meshstream_shared.mesh.supplements import SupplementaryRecord, Supplements

if TYPE_CHECKING:
    from meshstream_shared.formats.xml_records import Element

Line = TypeVar("Line")


class _ConceptLine(Struct):
    ui: str
    name: str
    synonyms: tuple[str, ...] = ()
    mapped_to: tuple[str, ...] = ()


class _QualifiersLine(Struct):
    ui: str
    allowable_qualifiers: tuple[str, ...]


class _FrequencyLine(Struct):
    ui: str
    citations: Annotated[int, Meta(ge=0)]


def reader_of(head: str) -> Callable[[Source, Supplements], None] | None:
    """What adds a file that opens like this to the supplements, if it is one of these."""
    opening = head.lstrip()
    if opening.startswith("<"):
        return _add_xml_concepts if "<SupplementalRecordSet" in opening else None
    if not opening.startswith("{"):
        return None
    first_line = opening.partition("\n")[0]
    for pattern, reader in (
        (r'"allowable_qualifiers"\s*:', _add_allowable_qualifiers),
        (r'"citations"\s*:', _add_frequencies),
        (r'"ui"\s*:\s*"C\d', _add_concepts),
    ):
        if re.search(pattern, first_line):
            return reader
    return None


def convert_concepts(xml: Path, table: Path) -> None:
    """NLM's XML to gzipped JSON Lines, which is far smaller and quicker to read."""
    with opened(xml, "MeSH") as source:
        lines = [
            msgspec.json.encode(_ConceptLine(each.ui, each.name, each.synonyms, each.mapped_to))
            for each in _xml_concepts(source)
        ]
        if not lines:
            raise InputError("it holds no supplementary concepts.")
    table.write_bytes(gzip.compress(b"\n".join([*lines, b""]), compresslevel=6))


def synonyms(record: "Element", name: str) -> tuple[str, ...]:
    """The other terms of a descriptor or supplementary concept in NLM's XML."""
    terms = record.iterfind("ConceptList/Concept/TermList/Term/String")
    return tuple(term.text for term in terms if term.text and term.text != name)


def _add_xml_concepts(source: Source, supplements: Supplements) -> None:
    supplements.concepts.extend(_xml_concepts(source))


def _xml_concepts(source: Source) -> Iterator[SupplementaryRecord]:
    from meshstream_shared.formats.xml_records import xml_records

    for record in xml_records(source, ["SupplementalRecordSet"], ["SupplementalRecord"]):
        name = record.findtext("SupplementalRecordName/String", "")
        mapped = record.iterfind(
            "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI"
        )
        yield SupplementaryRecord(
            record.findtext("SupplementalRecordUI", ""),
            name,
            synonyms(record, name),
            _unstarred(each.text for each in mapped if each.text),
        )


def _unstarred(uis: Iterable[str]) -> tuple[str, ...]:
    """NLM stars the UI of a concept's main heading, and repeats one for each of its qualifiers."""
    return tuple(dict.fromkeys(sys.intern(ui.lstrip("*")) for ui in uis))


def _add_concepts(source: Source, supplements: Supplements) -> None:
    supplements.concepts.extend(
        SupplementaryRecord(line.ui, line.name, line.synonyms, _unstarred(line.mapped_to))
        for line in _lines(source, _ConceptLine)
    )


def _add_allowable_qualifiers(source: Source, supplements: Supplements) -> None:
    supplements.allowable_qualifiers.update(
        (line.ui, tuple(map(sys.intern, line.allowable_qualifiers)))
        for line in _lines(source, _QualifiersLine)
    )


def _add_frequencies(source: Source, supplements: Supplements) -> None:
    supplements.frequencies.update(
        (line.ui, line.citations) for line in _lines(source, _FrequencyLine)
    )


def _lines(source: Source, shape: type[Line]) -> Iterator[Line]:
    decoder = msgspec.json.Decoder(shape)
    for number, line in source.lines():
        if line.strip():
            try:
                yield decoder.decode(line)
            except msgspec.DecodeError as error:
                raise InputError(f"line {number}: {error}") from error
