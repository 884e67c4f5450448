"""RIS, as EndNote, Zotero, Ovid, Embase, Cochrane and others export it."""

import re
from collections.abc import Iterator
from typing import Any

import rispy

from meshstream_shared.errors import RecordError
from meshstream_shared.formats.readers.markup import plain
from meshstream_shared.formats.readers.tagged_lines import RecordLines, unjoined
from meshstream_shared.formats.source import Entry, Source
from meshstream_shared.text.spellings import year_in

END = "ER  - "
# A web page or a word processor may have changed the spaces and the dash.
_TAGGED = re.compile(r"([A-Z][A-Z0-9])(?:\s\s[-–]|( -)(?= |$))\s*(.*)", re.DOTALL)
_TITLE = ("TI", "T1", "CT", "BT", "ST", "TT")
_ABSTRACT = ("AB", "N2")
_JOURNAL = ("JF", "T2", "JO", "JA", "J2")
_YEAR = ("PY", "Y1", "DA")
_NOTES = ("C2", "C3", "AN", "N1", "M2", "UR")
_PMIDS = ("C5", "PM")
_TAGS = {
    *_TITLE,
    *_ABSTRACT,
    *_JOURNAL,
    *_YEAR,
    *_NOTES,
    *_PMIDS,
    "TY",
    "DB",
    "DP",
    "DO",
    "ID",
    "U2",
}
# Every tag is read as a list, since rispy otherwise keeps only the first of a repeated one.
_PARSER = rispy.RisParser(
    mapping={tag: tag for tag in _TAGS},
    list_tags=sorted(_TAGS - {"TY"}),
    delimiter_tags_mapping={},
    skip_unknown_tags=True,
)
# Only where a line opens with it: further on, notes cite comments and errata by their PMIDs.
_LABELLED_PMID = re.compile(
    r"(?:(?:[A-Z]+ [0-9]+, ?)*(?:PUBMED|PMID|MEDLINE):? ?"
    r"|https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|www\.ncbi\.nlm\.nih\.gov/pubmed)/)([0-9]{1,9})\b"
)


def read(source: Source) -> Iterator[Entry]:
    record: RecordLines | None = None
    stray: int | None = None
    padded = True
    for number, line in unjoined(source.lines(), "TY  - "):
        tagged = _TAGGED.match(line.strip())
        tag, unpadded, value = tagged.groups() if tagged else (None, None, None)
        if tag == "TY":
            padded = not unpadded
        # An abstract's line can read "ER - estrogen receptor", and must not end its record.
        elif padded and unpadded and value and tag not in ("TI", "T1", "DO", *_ABSTRACT):
            tag = None
        if record and tag in ("TY", "ER"):
            yield Entry(record.place, _fields(record.lines), {"ris": record.lines})
            record = None
        elif tag == "ER" and stray:
            yield Entry(f"line {stray}", RecordError("the record has no TY line"))
        if tag in ("TY", "ER"):
            record, stray = RecordLines(number) if tag == "TY" else None, None
        # Ovid and Cochrane put counters, links and even tagged lines between records.
        if record and line.strip():
            record.add(f"{tag}  - {value}" if tag else line.strip())
        elif tag in (*_TITLE, *_ABSTRACT):
            stray = stray or number
    if record:
        yield Entry(record.place, RecordError("the file is cut short: this record has no ER line"))


def _fields(lines: list[str]) -> dict[str, Any]:
    (record,) = _PARSER.parse_lines(iter([*lines, END]))

    def text(*tags: str) -> str:
        return next((value for tag in tags if (value := plain(" ".join(record.get(tag, ()))))), "")

    def first(*tags: str) -> str:
        return next((value for tag in tags for value in record.get(tag, ()) if value), "")

    from_embase = "embase" in text("DB").lower() or "embase.com" in text("UR")
    from_ovid = "ovid" in f"{text('DB')} {text('DP')} {text('UR')}".lower()
    return {
        "pmid": _pmid(record, from_embase),
        "doi": first("DO"),
        # EndNote's ID is only a number in one person's library.
        "source_id": first("AN", *["U2"] * from_embase, *["ID"] * from_ovid),
        "title": text(*_TITLE),
        "abstract": text(*_ABSTRACT),
        "journal": plain(first(*_JOURNAL)),
        "year": year_in(" ".join(map(text, _YEAR))),
    }


def _pmid(record: dict[str, list[str]], from_embase: bool) -> str | None:
    """RIS has no PMID field, and other databases' numbers look the same, so take only sure ones."""
    for note in (note for tag in _NOTES for note in record.get(tag, ())):
        if labelled := _LABELLED_PMID.match(note):
            return labelled[1]
    database = " ".join([*record.get("DB", ()), *record.get("DP", ())]).lower()
    tags: list[str] = []
    if from_embase or "medline" in database:
        tags += _PMIDS
    if "scopus" in database:
        tags.append("C2")
    if not from_embase and re.search(r"medline|pubmed|\bnlm\b", database):
        tags += ["AN", "ID"] if "ovid" in database else ["AN"]
    # Ovid follows the number with its link.
    values = (value.partition(" [")[0] for tag in tags for value in record.get(tag, ()))
    return next((value for value in values if re.fullmatch("[0-9]{1,9}", value)), None)
