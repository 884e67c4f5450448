"""MEDLINE text, which PubMed exports as "PubMed format" and as .nbib."""

import re
from collections.abc import Iterator
from typing import Any

from Bio import Medline

from meshstream_shared.formats.readers.markup import plain
from meshstream_shared.formats.readers.tagged_lines import RecordLines
from meshstream_shared.formats.source import Entry, Source
from meshstream_shared.spellings import year_in

INDENT = " " * 6
_TAGGED = re.compile(r"(?=.{2,5}-)([A-Z]{2,4}) *-(?: +|$)(.*)", re.DOTALL)
_DOI = re.compile(r"(\S+) \[doi\]")


def read(source: Source) -> Iterator[Entry]:
    for record in _records(source):
        yield Entry(record.place, _fields(record.lines), {"medline": record.lines})


def _records(source: Source) -> Iterator[RecordLines]:
    """Cut and tidy the records. Biopython merges two unless a truly empty line parts them."""
    record: RecordLines | None = None
    tags: set[str] = set()
    after_blank = False
    for number, line in source.lines():
        if not line.strip():
            after_blank = True
            continue
        continued = line.startswith((INDENT, "\t"))
        if tagged := None if continued else _TAGGED.match(line.strip()):
            tag = tagged[1]
            repeats = tag in tags and tag in ("PMID", "TI")
            if record is None or ((repeats or tag == "PMID") and (after_blank or repeats)):
                if record:
                    yield record
                record, tags = RecordLines(number), set()
            tags.add(tag)
            record.add(f"{tag:<4}- {tagged[2]}")
        elif record and (line[0].isspace() or not after_blank or "SO" not in tags):
            record.add(INDENT + line.strip())
        after_blank = False
    if record:
        yield record


def _fields(lines: list[str]) -> dict[str, Any]:
    record = Medline.read(lines)  # type: ignore[no-untyped-call, unused-ignore]

    def text(tag: str) -> str:
        value = record.get(tag, "")
        return plain(value if isinstance(value, str) else " ".join(value))

    chapter = text("TI") or text("TT")
    doi = _DOI.search(f"{text('AID')} {text('LID')}")
    headings = [heading.partition("/")[0].strip("* ") for heading in record.get("MH", ())]
    return {
        "pmid": text("PMID"),
        "doi": doi and doi[1],
        "title": chapter or text("BTI"),
        "abstract": text("AB") or (text("OAB") if text("OABL") in ("", "eng") else ""),
        "journal": text("JT") or text("TA") or (text("BTI") if chapter else None),
        "year": year_in(text("DP")),
        "added": text("CRDT") or text("EDAT"),
        "mesh": headings or None,
    }
