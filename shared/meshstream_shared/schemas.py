"""The JSON Schemas of the public records. `python -m meshstream_shared.schemas DIR` writes them."""

import sys
from pathlib import Path
from typing import Any

import msgspec

from meshstream_shared.records import (
    ANSWER_FIELDS,
    MAX_TEXT_CHARACTERS,
    Citation,
    Deletion,
    Enriched,
)

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def input_record() -> dict[str, Any]:
    """The plain spelling of each field. `intake` also takes looser ones, such as a year as text."""
    fields = msgspec.json.schema(Citation)["$defs"]["Citation"]["properties"]
    text = {"type": ["string", "null"], "maxLength": MAX_TEXT_CHARACTERS}
    number = {"type": ["string", "integer", "null"]}
    return {
        "description": "Needs some text or an identifier. The indexers' answers never reach a "
        f"prediction: {', '.join(ANSWER_FIELDS)}.",
        "type": "object",
        "properties": fields
        | {"id": number, "pmid": number, "title": text, "abstract": text}
        | {"deleted": {"type": "boolean"}},
        "anyOf": [{"required": [name]} for name in ("pmid", "id", "doi", "title", "abstract")],
    }


def output_record() -> dict[str, Any]:
    records, parts = msgspec.json.schema_components([Enriched, Deletion])
    return {"anyOf": list(records), "$defs": parts}


def write_schemas(folder: Path) -> None:
    for name, schema in (("input", input_record()), ("output", output_record())):
        document = msgspec.json.encode(_DIALECT | {"title": f"meshstream {name} record"} | schema)
        (folder / f"{name}.schema.json").write_bytes(msgspec.json.format(document) + b"\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
