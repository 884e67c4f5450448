"""The fields of a MEDLINE or RIS input that a record has no place for, on their way back out."""

import re
from collections.abc import Iterator, Mapping

from meshstream_shared.formats.reading import ORIGINAL
from meshstream_shared.formats.writers.wording import MESH_PREFIXES, PREDICTED_MENTION, one_line
from meshstream_shared.records import Citation, Enriched

_TAG = re.compile("([A-Z][A-Z0-9 ]{3})- ")


def original_lines(record: Citation, format: str) -> list[str]:
    """The record's lines in its own file, if that had this format, less outdated predictions."""
    return [line for field in _fields(record, format) for line in field]


def translated(record: Citation, format: str, tags: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The tags and values that the other format has for those of a file in this one."""
    for first, *rest in _fields(record, format):
        if tag := tags.get(first[:4].rstrip()):
            yield tag, " ".join(line.strip() for line in (first[6:], *rest))


def _fields(record: Citation, format: str) -> list[list[str]]:
    originals = (record.metadata or {}).get(ORIGINAL)
    lines = originals.get(format) if isinstance(originals, dict) else None
    fields: list[list[str]] = []
    for line in map(one_line, map(str, lines if isinstance(lines, list) else ())):
        if _TAG.match(line):
            fields.append([line])
        elif fields:
            fields[-1].append(line)
    outdated = (PREDICTED_MENTION, *(MESH_PREFIXES if isinstance(record, Enriched) else ()))
    return [field for field in fields if not field[0].startswith(outdated, 6)]
