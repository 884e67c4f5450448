"""BioC JSON. Offsets count characters, as PubTator's do; BioC's specification says bytes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from meshstream_shared.formats.tagged import headings_of, mentions_of
from meshstream_shared.formats.writers.json_files import array
from meshstream_shared.formats.writers.pubtator import ENTITY_TYPE, offset_of
from meshstream_shared.records import TEXT_FIELDS, Citation, Malignancy, TextField

_OPENING = b'{"source":"meshstream","date":"","key":"","infons":{"offsets":"characters"}'


@contextmanager
def collection(stream: IO[bytes]) -> Iterator[Callable[[Citation], None]]:
    with array(stream, _OPENING + b',"documents":', b"}") as write:
        yield lambda record: write(_document(record))


def _document(record: Citation) -> dict[str, object]:
    infons = {
        "doi": record.doi,
        "source_id": record.source_id,
        "journal": record.journal,
        "year": record.year,
        "predicted_mesh": "|".join(heading.ui for heading in headings_of(record)),
        "predicted_mesh_names": "|".join(heading.name for heading in headings_of(record)),
    }
    return {
        "id": record.id,
        "infons": {name: str(value) for name, value in infons.items() if value},
        "passages": [_passage(record, field) for field in TEXT_FIELDS],
        "annotations": [],
        "relations": [],
    }


def _passage(record: Citation, field: TextField) -> dict[str, object]:
    offset = offset_of(record, field)
    return {
        "offset": offset,
        "infons": {"type": field},
        "text": record.text_of(field),
        "sentences": [],
        "annotations": [
            _annotation(number, mention, offset)
            for number, mention in enumerate(mentions_of(record), 1)
            if mention.field == field
        ],
        "relations": [],
    }


def _annotation(number: int, mention: Malignancy, offset: int) -> dict[str, object]:
    return {
        "id": str(number),
        "infons": {
            "type": ENTITY_TYPE,
            "identifier": "|".join(mention.mesh_uis) or "-",
            "score": str(mention.score),
            "behavior": mention.behavior,
            "negated": str(mention.negated).lower(),
        },
        "text": mention.text,
        "locations": [{"offset": offset + mention.start, "length": mention.end - mention.start}],
    }
