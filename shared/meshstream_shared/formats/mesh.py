"""MeSH's files, each recognised by its content: NLM's XML, and tables. Any may be gzipped."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from meshstream_shared.errors import InputError
from meshstream_shared.formats import mesh_supplements
from meshstream_shared.formats.source import Source, opened
from meshstream_shared.mesh.supplements import Supplements
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary

COLUMNS = ("ui", "name", "tree_numbers", "entry_terms")
QUALIFIERS_COLUMN = "allowable_qualifiers"
_FORMS = f"Give NLM's descriptor XML, or a table with the columns {', '.join(COLUMNS)}."
_QUALIFIER_ROW = re.compile(r'^"? *Q\d{6,9} *"?[\t,;]', re.MULTILINE)


class _Record(NamedTuple):
    descriptor: Descriptor
    qualifiers: str | None
    """The table's cell, such as `Q000097=blood|Q000652=urine`. None if it has no such column."""


def read_vocabulary(path: Path) -> Vocabulary:
    """The descriptors alone."""
    with opened(path, "MeSH", csv.Error) as source:
        return _vocabulary(path, [record.descriptor for record in _records(source)])


def read_mesh(paths: Iterable[Path]) -> tuple[Vocabulary, Supplements]:
    """One file of descriptors, and any that add to it. Of two that overlap, the later holds."""
    vocabulary, supplements = None, Supplements()
    for path in paths:
        with opened(path, "MeSH", csv.Error) as source:
            if add := mesh_supplements.reader_of(source.head):
                add(source, supplements)
            elif _QUALIFIER_ROW.search(source.head):
                _add_qualifiers(source, supplements)
            else:
                records = list(_records(source))
                if vocabulary:
                    raise InputError("an earlier file holds descriptors too. Give only one.")
                vocabulary = _vocabulary(path, [record.descriptor for record in records])
                _add_allowable_qualifiers(records, supplements)
    if not vocabulary:
        raise InputError(f"None of the MeSH files holds descriptors. {_FORMS}")
    supplements.concepts[:] = {each.ui: each for each in supplements.concepts}.values()
    return vocabulary, supplements


def has_qualifiers(table: Path) -> bool:
    """Whether a table of descriptors says which subheadings each may take."""
    with opened(table, "MeSH") as source:
        return QUALIFIERS_COLUMN in source.head.partition("\n")[0]


def write_vocabulary(
    descriptors: Iterable[Descriptor], path: Path, supplements: Supplements | None = None
) -> None:
    """Write the gzipped table, with the allowable qualifiers if there are supplements."""
    with gzip.open(path, "wt", compresslevel=6, encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow([*COLUMNS, QUALIFIERS_COLUMN] if supplements else COLUMNS)
        for each in descriptors:
            row = [each.ui, each.name, "|".join(each.tree_numbers), "|".join(each.entry_terms)]
            if supplements:
                names = supplements.allowable_qualifiers.get(each.ui, ())
                row.append("|".join(f"{supplements.qualifiers[name]}={name}" for name in names))
            table.writerow(row)


def _vocabulary(path: Path, descriptors: list[Descriptor]) -> Vocabulary:
    """Neither form states its edition, so the file's name does."""
    if not descriptors:
        raise InputError(f"it holds no MeSH descriptors. {_FORMS}")
    year = re.search(r"(?:19|20)\d\d", path.name)
    distinct = {each.ui: each for each in descriptors}
    return Vocabulary(distinct.values(), edition=year[0] if year else "unknown")


def _add_qualifiers(source: Source, supplements: Supplements) -> None:
    supplements.qualifiers.update((row["name"], row["ui"]) for row in _rows(source, COLUMNS[:2]))


def _add_allowable_qualifiers(records: list[_Record], supplements: Supplements) -> None:
    @cache
    def learn(qualifier: str) -> str:
        ui, _, name = map(str.strip, qualifier.partition("="))
        if not (ui and name):
            raise InputError(f"`{QUALIFIERS_COLUMN}` has {qualifier!r}, not UI=name.")
        supplements.qualifiers[name] = ui
        return name

    for descriptor, cell in records:
        if cell is not None:
            supplements.allowable_qualifiers[descriptor.ui] = tuple(map(learn, _parts(cell)))


def _records(source: Source) -> Iterator[_Record]:
    return _from_xml(source) if source.head.lstrip().startswith("<") else _from_table(source)


def _from_table(source: Source) -> Iterator[_Record]:
    for row in _rows(source, COLUMNS):
        numbers, terms = _parts(row["tree_numbers"]), _parts(row["entry_terms"])
        descriptor = Descriptor(row["ui"], row["name"], numbers, terms)
        yield _Record(descriptor, row.get(QUALIFIERS_COLUMN))


def _rows(source: Source, required: Sequence[str]) -> Iterator[dict[str, str]]:
    first_cell = re.search(r'^"? *ui *"?([\t,;])', source.head, re.IGNORECASE | re.MULTILINE)
    if not first_cell:
        raise InputError(f"it has no header row that starts with `ui`. {_FORMS}")
    above = source.head.count("\n", 0, first_cell.start())
    lines = (line for number, line in source.lines() if number > above)
    rows = csv.reader(lines, delimiter=first_cell[1], skipinitialspace=True, strict=True)
    header = [cell.strip().lower().replace(" ", "_") for cell in next(rows)]
    if missing := [column for column in required if column not in header]:
        raise InputError(f"it has no column `{missing[0]}`. {_FORMS}")
    places = {column: header.index(column) for column in header}
    for cells in rows:
        row = {
            column: cells[at].strip() if at < len(cells) else "" for column, at in places.items()
        }
        if row["ui"] and row["name"]:
            yield row
        elif row["ui"] or row["name"]:
            raise InputError(f"line {above + rows.line_num} lacks a UI or a name.")


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|"))))


def _from_xml(source: Source) -> Iterator[_Record]:
    from meshstream_shared.formats.xml_records import xml_records

    # Direct paths only: cross-references nest other descriptors' UIs and names.
    for record in xml_records(source, ["DescriptorRecordSet"], ["DescriptorRecord"]):
        name = record.findtext("DescriptorName/String", "")
        numbers = record.iterfind("TreeNumberList/TreeNumber")
        descriptor = Descriptor(
            record.findtext("DescriptorUI", ""),
            name,
            tuple(number.text for number in numbers if number.text),
            mesh_supplements.synonyms(record, name),
        )
        allowed = record.iterfind("AllowableQualifiersList/AllowableQualifier/QualifierReferredTo")
        cell = "|".join(
            f"{each.findtext('QualifierUI', '')}={each.findtext('QualifierName/String', '')}"
            for each in allowed
        )
        yield _Record(descriptor, cell)
