"""The output of NLM's Medical Text Indexer: MTI's detailed lines, or MTIX's JSON."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from meshstream_shared.errors import InputError
from meshstream_shared.formats.source import Source, opened
from meshstream_shared.mesh.check_tags import CHECK_TAGS
from meshstream_shared.records import Citation, InputRecord

R = TypeVar("R", bound=InputRecord)

_FORM = "MTI writes lines of PMID|Term|CUI|Score|Type|Misc, and MTIX a JSON list."
# Types have variants such as MH-S. The others are subheadings and supplementary concepts.
_HEADING_TYPES = ("MH", "CT", "ET", "HM")
_REPLACED_HEADING = re.compile(r'Entry Term Replacement for "([^"]+)"')
_NO_RESULT = re.compile(r"[-\s]*|[^|]*\*\*\* ERROR \*\*\*.*")


class _Advice(NamedTuple):
    pmid: str
    heading: str
    check_tag: bool


class _MtixTerm(msgspec.Struct, rename={"kind": "Type", "ui": "ID"}):
    kind: str
    ui: str = ""


class _MtixCitation(msgspec.Struct, rename={"pmid": "PMID", "terms": "Indexing"}):
    pmid: int | str
    terms: list[_MtixTerm]


def read_mti(path: Path) -> dict[str, list[str]]:
    """Each PMID's headings, as names or UIs: the check tags, then the rest in MTI's order."""
    with opened(path, "MTI output", msgspec.DecodeError) as source:
        read = _from_json if re.match(r"\s*\[\s*[{\]]", source.head) else _from_lines
        advice = sorted(read(source), key=lambda each: not each.check_tag)
    if not advice:
        raise InputError(f"{path}: holds no headings. {_FORM}")
    headings: dict[str, dict[str, None]] = {}
    for pmid, heading, _ in advice:
        headings.setdefault(pmid, {})[heading] = None
    return {pmid: list(each) for pmid, each in headings.items()}


def attach(records: Iterable[R], mti: Mapping[str, list[str]]) -> Iterator[R]:
    """Fill the `mti` of those citations that MTI has output for. Others pass unchanged."""
    for record in records:
        found = isinstance(record, Citation) and record.id in mti
        yield replace(record, mti=mti[record.id]) if found else record


def _from_lines(source: Source) -> Iterator[_Advice]:
    for number, line in source.lines():
        if _NO_RESULT.fullmatch(line):
            continue
        fields = [field.strip() for field in line.split("|")]
        if len(fields) < 5 or not fields[1].isprintable():
            raise InputError(f"line {number} is {line[:40]!r}. {_FORM}")
        pmid, term, _, _, kind, *rest = fields
        if kind.startswith(_HEADING_TYPES):
            replaced = _REPLACED_HEADING.search("".join(rest[:1]))
            # A star means that the term is in the title.
            heading = replaced[1] if replaced and kind.startswith("ET") else term.lstrip("*")
            yield _Advice(pmid, heading, kind.startswith("CT"))


def _from_json(source: Source) -> Iterator[_Advice]:
    for citation in msgspec.json.decode("".join(source.chunks()), type=list[_MtixCitation]):
        for term in citation.terms:
            if term.kind == "Descriptor":
                yield _Advice(str(citation.pmid), term.ui, term.ui in CHECK_TAGS)
