"""A table's rows to fields, whichever program named its columns."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from meshstream_shared import spellings
from meshstream_shared.errors import RecordError
from meshstream_shared.formats.readers.markup import plain
from meshstream_shared.formats.source import Source
from meshstream_shared.intake import decode_json

HEADER_SEARCH_ROWS = 30
NO_HEADER = (
    f"none of its first {HEADER_SEARCH_ROWS} rows names a Title, Abstract or PMID column. "
    "Add a header row."
)
# Lower case, letters and digits only. Of two columns for one field, the earlier name wins.
_NAMES = {
    "pmid": "pmid pubmedid pubmed medlinepmid pubmedidentifier pmids",
    "id": "id",
    "doi": "doi",
    "source_id": "sourceid accessionnumber accession an pui eid utuniquewosid key",
    "title": "title articletitle documenttitle papertitle primarytitle studytitle titles ti",
    "abstract": "abstract abstractnote abstracttext abstracts notesabstract ab text summary",
    "journal": "journal journalbook publicationtitle sourcetitle journaltitle journalname",
    "year": "year publicationyear pubyear publishedyear py publicationdate",
    "added": "added createdate",
    "mesh": "mesh meshterms meshheadings meshmajor mh",
    "mti": "mti",
    "version": "version",
    "indexing_method": "indexingmethod",
    "batch": "batch",
    "metadata": "metadata",
    "deleted": "deleted",
    "extra": "extra",
}
_ZOTERO_PMID = re.compile(r"\bPMID: ?([0-9]+)")
_GUARDED_FORMULA = re.compile(r"^'(?=[=+\-@])")


class Columns:
    """Where each field stands in a table, by its header row."""

    def __init__(self, header: Sequence[str]) -> None:
        self._header = _folded(header)
        self.index = {
            field: self._header.index(found[0])
            for field, names in _NAMES.items()
            if (found := [name for name in names.split() if name in self._header])
        }
        self.width = len(header)
        if "itemtype" in self._header:
            # Zotero's Version is that of a piece of software.
            self.index.pop("version", None)

    @property
    def score(self) -> int:
        """How many fields the row names; 0 unless it is the header of a table of citations."""
        is_header = self.index.keys() & {"title", "abstract", "pmid"}
        return (
            len(self.index) if is_header and not re.fullmatch("[0-9]{2,}", self._header[0]) else 0
        )

    def is_filler(self, row: Sequence[str]) -> bool:
        """Whether the row is empty, or the header again, as where two exports were joined."""
        if not any(cell.strip() for cell in row):
            return True
        return all(len(cell) < 80 for cell in row) and _folded(row) == self._header

    def fields(self, row: Sequence[str], source: Source) -> dict[str, Any] | RecordError:
        cells = {
            field: _GUARDED_FORMULA.sub("", row[at].strip())
            for field, at in self.index.items()
            if at < len(row) and not spellings.is_placeholder(row[at])
        }
        fields: dict[str, Any] = dict(cells)
        for field in ("title", "abstract"):
            fields[field] = plain(cells.get(field, "")).removeprefix("[No abstract available]")
        fields["year"] = spellings.year_in(cells.get("year", ""))
        if cells.get("pmid", "0") in ("0", "0.0"):
            noted = _ZOTERO_PMID.search(cells.get("extra", ""))
            fields["pmid"] = noted and noted[1]
        if fields["pmid"] and cells.get("id") != fields["pmid"]:
            # The PMID becomes the id, and the user still needs their own to join on.
            fields.setdefault("source_id", cells.get("id"))
        try:
            fields["added"] = spellings.iso_date(cells["added"]) if "added" in cells else None
        except RecordError as error:
            # Excel rewrites PubMed's Create Date on saving, which should not cost the citation.
            fields["added"] = None
            source.notice("dates", f"some dates added are left out, since {error}.")
        try:
            fields["metadata"] = decode_json(cells["metadata"]) if "metadata" in cells else None
        except RecordError:
            fields["metadata"] = {"metadata": cells["metadata"]}
        return fields


def find_header(rows: Iterable[Sequence[str]]) -> tuple[int, Columns] | None:
    """The first of the rows that name the most fields. A title or a note may stand above it."""
    candidates = [(number, Columns(row)) for number, row in enumerate(rows)]
    best = max(candidates, key=lambda candidate: candidate[1].score, default=None)
    return best if best and best[1].score else None


def _folded(row: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.casefold()) for cell in row]
