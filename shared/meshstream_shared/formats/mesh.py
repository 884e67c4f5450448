"""MeSH as NLM's descriptor XML, or as a table of ui, name, tree_numbers and entry_terms."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from meshstream_shared.errors import InputError
from meshstream_shared.formats.source import Source, opened
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary

COLUMNS = ("ui", "name", "tree_numbers", "entry_terms")
_FORMS = f"Give NLM's descriptor XML, or a table with the columns {', '.join(COLUMNS)}."


def read_vocabulary(path: Path) -> Vocabulary:
    """Read either form, gzipped or not. Neither states its edition, so the file's name does."""
    with opened(path, "MeSH", csv.Error) as source:
        read = _from_xml if source.head.lstrip().startswith("<") else _from_table
        descriptors = {each.ui: each for each in read(source)}
    if not descriptors:
        raise InputError(f"{path}: holds no MeSH descriptors. {_FORMS}")
    year = re.search(r"(?:19|20)\d\d", path.name)
    return Vocabulary(descriptors.values(), edition=year[0] if year else "unknown")


def write_vocabulary(descriptors: Iterable[Descriptor], path: Path) -> None:
    """Write the gzipped table."""
    with gzip.open(path, "wt", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(COLUMNS)
        table.writerows(
            (each.ui, each.name, "|".join(each.tree_numbers), "|".join(each.entry_terms))
            for each in descriptors
        )


def _from_table(source: Source) -> Iterator[Descriptor]:
    first_cell = re.search(r'^"? *ui *"?([\t,;])', source.head, re.IGNORECASE | re.MULTILINE)
    if not first_cell:
        raise InputError(f"it has no header row that starts with `ui`. {_FORMS}")
    above = source.head.count("\n", 0, first_cell.start())
    lines = (line for number, line in source.lines() if number > above)
    rows = csv.reader(lines, delimiter=first_cell[1], skipinitialspace=True, strict=True)
    header = [cell.strip().lower().replace(" ", "_") for cell in next(rows)]
    if missing := [column for column in COLUMNS if column not in header]:
        raise InputError(f"it has no column `{missing[0]}`. {_FORMS}")
    places = [header.index(column) for column in COLUMNS]
    for row in rows:
        ui, name, numbers, terms = (row[at].strip() if at < len(row) else "" for at in places)
        if ui and name:
            yield Descriptor(ui, name, _parts(numbers), _parts(terms))
        elif ui or name:
            raise InputError(f"line {above + rows.line_num} lacks a UI or a name.")


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|"))))


def _from_xml(source: Source) -> Iterator[Descriptor]:
    from meshstream_shared.formats.xml_records import xml_records

    # Direct paths only: cross-references nest other descriptors' UIs and names.
    for record in xml_records(source, ["DescriptorRecordSet"], ["DescriptorRecord"]):
        name = record.findtext("DescriptorName/String", "")
        numbers = record.iterfind("TreeNumberList/TreeNumber")
        terms = record.iterfind("ConceptList/Concept/TermList/Term/String")
        yield Descriptor(
            record.findtext("DescriptorUI", ""),
            name,
            tuple(number.text for number in numbers if number.text),
            tuple(term.text for term in terms if term.text and term.text != name),
        )
