"""The one door for input: loose JSON or a reader's fields become a checked record.

Whatever passes can be written as JSON and as msgpack, and comes through this door again unchanged.
"""

import codecs
import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from itertools import chain
from numbers import Integral
from typing import Any

import msgspec

from meshstream_shared.errors import RecordError
from meshstream_shared.records import MAX_TEXT_CHARACTERS, Citation, Deletion, InputRecord
from meshstream_shared.text import spellings
from meshstream_shared.text.normalization import with_accents_composed

MAX_RECORD_SIZE = 16_000_000
MAX_LABEL_CHARACTERS = 1_000
MAX_HEADINGS = 1_000
MAX_HEADING_CHARACTERS = 50_000
MAX_ANSWER_CHARACTERS = 10_000
MAX_METADATA_BYTES = 65_536
MAX_METADATA_DEPTH = 32

_LISTS = (list, tuple)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BIOASQ_NAMES = {"abstracttext": "abstract", "meshmajor": "mesh"}


def decode_record(data: bytes | str) -> InputRecord:
    """Read one JSON message or line."""
    return to_record(decode_json(data))


def decode_json(data: bytes | str) -> Any:
    if len(data) > MAX_RECORD_SIZE:
        raise RecordError(f"{len(data):,} bytes; the limit for a record is {MAX_RECORD_SIZE:,}")
    try:
        return msgspec.json.decode(
            data.removeprefix(codecs.BOM_UTF8) if isinstance(data, bytes) else data
        )
    except RecursionError:
        raise RecordError("the JSON is nested too deeply") from None
    except UnicodeError as error:
        raise RecordError("not JSON: it holds bytes that are not UTF-8") from error
    except msgspec.DecodeError as error:
        raise RecordError(f"not JSON: {error}") from error


def to_record(fields: Mapping[str, Any]) -> InputRecord:
    """Check the fields and give the record its id. Unknown fields are ignored."""
    if not isinstance(fields, Mapping):
        raise RecordError(f"a record is a JSON object, not {_kind(fields)}")
    known = {"title": "", "abstract": "", **_checked_fields(fields)}
    # A remark in place of a DOI, such as "none given", would be the id of many records.
    doi = known["doi"] if known.get("doi", "").startswith("10.") else None
    identifier = known.get("pmid") or known.get("id") or doi
    if known.pop("deleted", False):
        if not identifier:
            raise RecordError("a deletion needs a pmid, id or doi")
        pmid, version = known.get("pmid"), known.get("version")
        return Deletion(id=identifier, pmid=pmid, version=version, deleted=True)
    if known.get("id", identifier) != identifier:
        _keep_own_id(known)
    length = len(known["title"]) + len(known["abstract"])
    if length > MAX_TEXT_CHARACTERS:
        raise RecordError(f"{length:,} characters of text; the limit is {MAX_TEXT_CHARACTERS:,}")
    known["id"] = identifier or _text_id(f"{known['title']}\n{known['abstract']}")
    return Citation(**known)


def deletion_of(identifier: str) -> InputRecord:
    """Withdraw what a bare identifier names. It is read as a PMID or a DOI if it is spelled so."""
    text = identifier.strip()
    # Digits alone are the same id either way, except that one's own `007` is not PMID 7.
    if not text.isdigit():
        for field in ("pmid", "doi"):
            with suppress(RecordError):
                return to_record({field: text, "deleted": True})
    return to_record({"id": text, "deleted": True})


def as_record(given: InputRecord | Mapping[str, Any]) -> InputRecord:
    """What a Python caller gave: a record as it is, or a dict once it is checked."""
    return given if isinstance(given, Citation | Deletion) else to_record(given)


def as_citation(given: Citation | Mapping[str, Any]) -> Citation:
    if isinstance(record := as_record(given), Deletion):
        raise RecordError("a deletion has nothing to annotate")
    return record


def _keep_own_id(known: dict[str, Any]) -> None:
    """The PMID becomes the id, and the user still needs their own to join on."""
    if known.setdefault("source_id", known["id"]) != known["id"]:
        known["metadata"] = _metadata({"id": known["id"], **known.get("metadata", {})})


def _text_id(text: str) -> str:
    if text.isspace():
        raise RecordError("a record needs a title, an abstract or an identifier")
    return f"text-{hashlib.sha256(with_accents_composed(text).encode()).hexdigest()[:20]}"


def _checked_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    known: dict[str, Any] = {}
    for key, value in fields.items():
        name = key if key in _CHECKS else _field_name(key)
        # A field under its exact name wins over the same one in another spelling.
        if name not in _CHECKS or _is_missing(value) or (name != key and name in known):
            continue
        try:
            checked = _CHECKS[name](value)
        except RecordError as error:
            raise RecordError(f"`{name}`: {error}") from None
        if checked is not None:
            known[name] = checked
    return known


def _field_name(key: object) -> str:
    name = key.strip().lower().replace(" ", "_") if isinstance(key, str) else ""
    return _BIOASQ_NAMES.get(name, name)


def _is_missing(value: object) -> bool:
    if isinstance(value, str):
        return not value
    if isinstance(value, float):
        return math.isnan(value)
    # pandas' own are told by name, since it need not be installed.
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _kind(value: object) -> str:
    kinds = {str: "text", bool: "true or false", int: "a number", float: "a number"}
    kinds |= {list: "a list", dict: "an object", type(None): "null"}
    return kinds.get(type(value), type(value).__name__)


def _text(value: object) -> str:
    if type(value) is str and value.isascii():
        return value
    if not isinstance(value, str):
        raise RecordError(f"expected text, not {_kind(value)}")
    try:
        # Also turns NumPy's strings, which msgspec cannot write, into plain ones.
        return value.encode().decode()
    except UnicodeError:
        raise RecordError("holds bytes that are not valid text; save it as UTF-8") from None


def _label(value: object) -> str:
    """Short text, which may have been written as a number."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    # Asked last, since a check against an abstract class is slow.
    if not isinstance(value, str | bool) and isinstance(value, Integral):
        if int(value).bit_length() > 128:
            raise RecordError("the number is too large")
        return str(value)
    text = _text(value).strip()
    if len(text) > MAX_LABEL_CHARACTERS:
        raise RecordError(f"{len(text):,} characters; the limit is {MAX_LABEL_CHARACTERS:,}")
    return text


def _optional(read: Callable[[str], object] = str) -> Callable[[object], object]:
    """A check of a label that takes "NA" for no value: as an id it would merge unlike records."""

    def check(value: object) -> object:
        text = _label(value)
        return None if spellings.is_placeholder(text) else read(text)

    return check


def _doi(value: object) -> str | None:
    # What is joined on to a DOI does not count against its limit.
    doi = _label(spellings.doi(value) if isinstance(value, str) else value)
    return None if spellings.is_placeholder(doi) else doi


def _year(text: str) -> int:
    if (year := spellings.year_in(text)) is None:
        raise RecordError(f"{text[:40]!r} is not a year")
    return year


def _version(text: str) -> int:
    if (version := spellings.whole_number(text)) >= 2**31:
        raise RecordError("the number is too large")
    return version


def _added(value: object) -> object:
    return _optional(spellings.iso_date)(str(value) if isinstance(value, date) else value)


def _deleted(value: object) -> bool:
    text = str(value) if isinstance(value, bool) else _label(value) or "false"
    if (truth := _TRUTH.get(text.lower())) is None:
        raise RecordError(f"expected true or false, not {text[:40]!r}")
    return truth


def _headings(value: object) -> list[str]:
    if isinstance(value, str):
        value = [] if spellings.is_placeholder(value) else spellings.headings(value)
    if not isinstance(value, _LISTS):
        raise RecordError(f"expected a list of headings, not {_kind(value)}")
    if len(value) > MAX_HEADINGS:
        raise RecordError(f"{len(value):,} headings; the limit is {MAX_HEADINGS:,}")
    headings = _stripped(value)
    if sum(map(len, headings)) > MAX_HEADING_CHARACTERS:
        raise RecordError(f"the limit for all headings is {MAX_HEADING_CHARACTERS:,} characters")
    return headings


def _stripped(texts: Iterable[object]) -> list[str]:
    return [text for each in texts if (text := _text(each).strip())]


def _terms(value: object) -> list[str] | None:
    """An answer besides `mesh`. Users have fields of these names too, so a misfit is unknown."""
    if not isinstance(value, _LISTS):
        return None
    try:
        terms = _headings(value)
    except RecordError:
        return None
    return terms if sum(map(len, terms)) <= MAX_ANSWER_CHARACTERS else None


def _terms_by_heading(value: object) -> dict[str, list[str]] | None:
    if not isinstance(value, dict) or len(value) > MAX_HEADINGS:
        return None
    by_heading: dict[str, list[str]] = {}
    try:
        for key, listed in value.items():
            heading = _text(key).strip()
            if not heading or not isinstance(listed, _LISTS) or len(listed) > MAX_HEADINGS:
                return None
            if terms := _stripped(listed):
                by_heading.setdefault(heading, []).extend(terms)
    except RecordError:
        return None
    texts = [*by_heading, *chain.from_iterable(by_heading.values())]
    fits = len(texts) <= MAX_HEADINGS and sum(map(len, texts)) <= MAX_ANSWER_CHARACTERS
    return by_heading if fits else None


def _metadata(value: object) -> object:
    if not isinstance(value, dict):
        raise RecordError(f"expected an object, not {_kind(value)}")
    try:
        encoded = msgspec.json.encode(value)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise RecordError(f"cannot be written as JSON: {error}") from None
    if len(encoded) > MAX_METADATA_BYTES:
        raise RecordError(f"{len(encoded):,} bytes; the limit is {MAX_METADATA_BYTES:,}")
    # Read back, so that a Python caller's tuples and dates are what a consumer will see.
    metadata = decode_json(encoded)
    _check_portable(metadata, MAX_METADATA_DEPTH)
    return metadata


def _check_portable(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if not depth:
            raise RecordError(f"nested more than {MAX_METADATA_DEPTH} levels deep")
        for child in value.values() if isinstance(value, dict) else value:
            _check_portable(child, depth - 1)
    elif isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise RecordError("holds a whole number of more than 64 bits; write it as text")


_CHECKS: dict[str, Callable[[object], object]] = {
    "id": _optional(),
    "pmid": _optional(spellings.pmid),
    "doi": _doi,
    "source_id": _optional(),
    "version": _optional(_version),
    "title": _text,
    "abstract": _text,
    "journal": _optional(),
    "year": _optional(_year),
    "added": _added,
    "indexing_method": _optional(),
    "batch": _optional(),
    "mesh": _headings,
    "major": _terms,
    "qualifiers": _terms_by_heading,
    "major_qualifiers": _terms_by_heading,
    "publication_types": _terms,
    "supplementary": _terms,
    "mti": _headings,
    "metadata": _metadata,
    "deleted": _deleted,
}
