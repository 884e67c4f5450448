"""MEDLINE text, which PubMed exports as "PubMed format" and as .nbib."""

import re
from collections.abc import Iterator
from typing import Any

from Bio import Medline

from meshstream_shared.errors import RecordError
from meshstream_shared.formats.readers.markup import plain
from meshstream_shared.formats.readers.tagged_lines import RecordLines
from meshstream_shared.formats.source import Entry, Source
from meshstream_shared.spellings import year_in

INDENT = " " * 6
# A web page or a word processor may have changed the spaces and the dash.
_TAGGED = re.compile(r"(?=.{2,5}[-–])([A-Z]{2,4})\s*[-–](?:\s+|$)(.*)", re.DOTALL)
_DOI = re.compile(r"(\S+) \[doi\]")


def read(source: Source) -> Iterator[Entry]:
    """Cut and tidy the records. Biopython merges two unless a truly empty line parts them."""
    record: RecordLines | None = None
    tags: set[str] = set()
    earlier_tags: set[str] = set()
    after_blank = False
    for number, line in source.lines():
        if tagged := None if line.startswith((INDENT, "\t")) else _TAGGED.match(line.strip()):
            tag = tagged[1]
            repeats = tag in tags and tag in ("PMID", "TI")
            opens = after_blank and record and tag in ("PMID", record.lines[0][:4].rstrip())
            if record is None or repeats or opens:
                if record:
                    yield _entry(record)
                record, earlier_tags, tags = RecordLines(number), tags, set()
            tags.add(tag)
            record.add(f"{tag:<4}- {tagged[2]}")
        elif record and line.strip() and not (after_blank and "SO" in tags):
            record.add(INDENT + line.strip())
        after_blank = not line.strip()
    # PubMed ends every article with SO, which is all that shows the last one to be whole.
    if record and source.ended_mid_line and "SO" in earlier_tags - tags:
        yield Entry(record.place, RecordError("the file is cut short in this record"))
    elif record:
        yield _entry(record)


def _entry(record: RecordLines) -> Entry:
    return Entry(record.place, _fields(record.lines), {"medline": record.lines})


def _fields(lines: list[str]) -> dict[str, Any]:
    # Unwrapped first, since Biopython makes each line of some fields a value of its own.
    record = Medline.read("\n".join(lines).replace(f"\n{INDENT}", " ").split("\n"))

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
