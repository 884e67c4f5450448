"""MeSH as NLM's descriptor XML, or as a table of ui, name, tree_numbers and entry_terms."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from meshstream_shared.errors import InputError
from meshstream_shared.vocabulary import Descriptor, Vocabulary

COLUMNS = ("ui", "name", "tree_numbers", "entry_terms")


def read_vocabulary(path: Path) -> Vocabulary:
    """Read either form, gzipped or not. Neither states its edition, so the file's name does."""
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        is_xml = data.lstrip().startswith(b"<")
        descriptors = list(_from_xml(data) if is_xml else _from_table(data.decode("utf-8-sig")))
    except (OSError, EOFError, KeyError, UnicodeError, etree.XMLSyntaxError) as error:
        raise InputError(f"{path}: cannot read MeSH from it: {error}") from error
    if not descriptors:
        raise InputError(f"{path}: holds no MeSH descriptors")
    year = re.search(r"(?:19|20)\d\d", path.name)
    return Vocabulary(descriptors, edition=year[0] if year else "unknown")


def write_vocabulary(descriptors: Iterable[Descriptor], path: Path) -> None:
    """Write the gzipped table."""
    with gzip.open(path, "wt", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(COLUMNS)
        table.writerows(
            (each.ui, each.name, "|".join(each.tree_numbers), "|".join(each.entry_terms))
            for each in descriptors
        )


def _from_table(text: str) -> Iterator[Descriptor]:
    for row in csv.DictReader(io.StringIO(text), delimiter="\t", restval=""):
        numbers, terms = (tuple(filter(None, row[name].split("|"))) for name in COLUMNS[2:])
        yield Descriptor(row["ui"], row["name"], numbers, terms)


def _from_xml(data: bytes) -> Iterator[Descriptor]:
    for _, record in etree.iterparse(
        io.BytesIO(data), tag="DescriptorRecord", resolve_entities=False, no_network=True
    ):
        name = record.findtext("DescriptorName/String", "")
        terms = (term.text for term in record.iterfind("ConceptList/Concept/TermList/Term/String"))
        yield Descriptor(
            record.findtext("DescriptorUI", ""),
            name,
            tuple(number.text for number in record.iterfind("TreeNumberList/TreeNumber")),
            tuple(term for term in terms if term != name),
        )
        record.clear()
