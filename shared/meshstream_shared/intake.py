"""The one door for input: loose JSON or a reader's fields become a checked record."""

import hashlib
from collections.abc import Mapping
from typing import Any

import msgspec

from meshstream_shared.errors import RecordError
from meshstream_shared.records import MAX_TEXT_CHARACTERS, Citation, Deletion, InputRecord


def decode_record(data: bytes | str) -> InputRecord:
    """Read one JSON message or line."""
    try:
        fields = msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise RecordError(f"not JSON: {error}") from error
    return to_record(fields)


def to_record(fields: Mapping[str, Any]) -> InputRecord:
    """Check the fields and give the record its id. Unknown fields are ignored."""
    if not isinstance(fields, Mapping):
        raise RecordError(f"a record is a JSON object, not {type(fields).__name__}")
    known = {name: value for name, value in fields.items() if value not in (None, "")}
    for name in ("pmid", "id", "batch", "source_id"):
        if type(known.get(name)) is int:
            known[name] = str(known[name])
    identifier = known.get("pmid") or known.get("id") or known.get("doi")
    known = {"title": "", "abstract": "", **known, "id": identifier or ""}
    try:
        if known.get("deleted") is True:
            if not identifier:
                raise RecordError("a deletion needs a pmid, id or doi")
            return msgspec.convert(known, Deletion)
        citation = msgspec.convert(known, Citation, strict=False)
    except msgspec.ValidationError as error:
        raise RecordError(str(error)) from error
    length = len(citation.title) + len(citation.abstract)
    if length > MAX_TEXT_CHARACTERS:
        raise RecordError(f"{length:,} characters of text; the limit is {MAX_TEXT_CHARACTERS:,}")
    if identifier:
        return citation
    if not length:
        raise RecordError("a record needs a title, an abstract or an identifier")
    digest = hashlib.sha256(f"{citation.title}\n{citation.abstract}".encode()).hexdigest()
    return msgspec.structs.replace(citation, id=f"text-{digest[:20]}")
