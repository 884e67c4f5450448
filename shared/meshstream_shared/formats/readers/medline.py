"""MEDLINE text, which PubMed exports as "PubMed format" and as .nbib."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from Bio import Medline

from meshstream_shared.errors import RecordError
from meshstream_shared.formats.readers.indexing import Starred, answer_fields
from meshstream_shared.formats.readers.markup import plain
from meshstream_shared.formats.readers.tagged_lines import RecordLines, unjoined
from meshstream_shared.formats.source import Entry, Source
from meshstream_shared.text.spellings import year_in

INDENT = " " * 6
# A web page or a word processor may have changed the spaces and the dash.
_TAGGED = re.compile(r"(?=.{2,5}[-–])([A-Z]{2,4})\s*[-–](?:\s+|$)(.*)", re.DOTALL)
# NLM's tags. Another counts only if it is padded, or a wrapped "ER - positive" would be one.
_TAGS = """
    AB AD AID AU AUID BTI CDAT CI CIN CN COIS CON CP CRDT CRF CRI CTDT CTI DA DCOM DDIN DEP DP DRDT
    DRIN ECF ECI ED EDAT EFR EIN EN FAU FED FIR FPS GN GR GS IP IR IRAD IS ISBN JID JT LA LID LR MH
    MHDA MID NM OAB OABL OCI OID ORI OT OTO OWN PB PG PHST PL PMC PMCR PMID PS PST PT PUBM RF RIN RN
    ROF RPF RPI SB SFM SI SO SPIN STAT TA TI TT UIN UOF VI VTI
"""
_KNOWN = frozenset(_TAGS.split())
# Tried only where a word starts, or one long word would take quadratic time.
_DOI = re.compile(r"(?<!\S)(\S+) \[doi\]")
# A chemical follows its EC, CAS or UNII number, or 0. A disease or a protocol stands alone.
_REGISTERED = re.compile(r"^(?:EC \S+|[0-9][0-9-]*|[0-9A-Z]{10}) +\((.+)\)$")


def read(source: Source) -> Iterator[Entry]:
    """Cut and tidy the records. Biopython merges two unless a truly empty line parts them."""
    record: RecordLines | None = None
    tags: set[str] = set()
    earlier_tags: set[str] = set()
    after_blank = False
    for number, line in unjoined(source.lines(), "PMID- "):
        tagged = None if line.startswith((INDENT, "\t")) else _TAGGED.match(line.strip())
        if tagged and (tagged[1] in _KNOWN or line.startswith(f"{tagged[1]:<4}- ")):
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
    if record and source.ended_mid_line and "SO" in earlier_tags - tags and "BTI" not in tags:
        yield Entry(record.place, RecordError("the file is cut short in this record"))
    elif record:
        yield _entry(record)


def _entry(record: RecordLines) -> Entry:
    return Entry(record.place, _fields(record.lines), {"medline": record.lines})


def _fields(lines: list[str]) -> dict[str, Any]:
    # Unwrapped first, since Biopython makes each line of some fields a value of its own.
    lines = "\n".join(lines).replace(f"\n{INDENT}", " ").split("\n")
    record = Medline.read(lines)

    def text(tag: str) -> str:
        value = record.get(tag, "")
        return plain(value if isinstance(value, str) else " ".join(value))

    chapter = text("TI") or text("TT")
    doi = _DOI.search(f"{text('AID')} {text('LID')}")
    others = zip_longest(record.get("OAB", ()), record.get("OABL", ()), fillvalue="")
    other = next((each for each, language in others if language in ("", "eng")), "")
    return {
        "pmid": text("PMID"),
        "doi": doi and doi[1],
        "title": chapter or text("BTI"),
        "abstract": text("AB") or plain(other),
        "journal": text("JT") or text("TA") or (text("BTI") if chapter else None),
        "year": year_in(text("DP")),
        "added": text("CRDT") or text("EDAT"),
        **_answers(lines),
    }


def _answers(lines: list[str]) -> dict[str, Any]:
    def values(*tags: str) -> list[str]:
        return [line[6:].strip() for line in lines if line[:4].rstrip() in tags]

    headings = [
        [Starred(part.strip("* "), "*" in part) for part in heading.split("/")]
        for heading in values("MH")
    ]
    descriptors = {parts[0].term for parts in headings}
    names = (_REGISTERED.sub(r"\1", each) for each in values("RN", "NM"))
    return answer_fields(headings, values("PT"), [x for x in names if x not in descriptors])
