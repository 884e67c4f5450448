"""Predicted headings in a file: enriched JSON Lines, or a BioASQ submission."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec

from meshstream_shared.errors import InputError, RecordError
from meshstream_shared.formats.readers import json_files
from meshstream_shared.formats.reading import STANDARD_INPUT, input_files
from meshstream_shared.formats.recognition import recognise
from meshstream_shared.formats.revisions import Versions
from meshstream_shared.formats.source import Entry, Source, damage_named
from meshstream_shared.intake import to_record
from meshstream_shared.records import Deletion, InputRecord

Prediction: TypeAlias = dict[str, float | None]
"""One citation's headings, best first, each with its probability where that is known."""

_FORMS = "Give the JSON Lines that `annotate` writes, or a BioASQ submission."
_READERS = {
    "json_files:read_lines": json_files.read_lines,
    "json_files:read_values": json_files.read_values,
}


class _Heading(msgspec.Struct):
    ui: str
    score: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None


class _Answer(msgspec.Struct):
    headings: list[_Heading] | None = None
    labels: list[str] | None = None


def read_predictions(path: Path, on_fault: Callable[[str], None]) -> dict[str, Prediction]:
    """The last prediction for each id that has not been deleted since."""
    predictions: dict[str, Prediction] = {}
    versions = Versions()
    for file in input_files([path]):
        try:
            for record, prediction in _current(file, versions, on_fault):
                if prediction is None:
                    predictions.pop(record.id, None)
                else:
                    predictions[record.id] = prediction
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
    return predictions


def cut(prediction: Prediction, threshold: float | None, limit: int | None) -> Prediction:
    """What would have been shown under these settings, of the headings that were written."""
    if threshold is not None and None in prediction.values():
        raise InputError("--threshold needs scores, and these predictions have none.")
    kept = [(ui, score) for ui, score in prediction.items() if (score or 0) >= (threshold or 0)]
    return dict(sorted(kept, key=lambda pair: -(pair[1] or 0))[:limit])


def _current(
    path: Path, versions: Versions, on_fault: Callable[[str], None]
) -> Iterator[tuple[InputRecord, Prediction | None]]:
    for place, fields, _ in _entries(path):
        try:
            if isinstance(fields, RecordError):
                raise fields
            record = _record(fields)
            if not versions.is_superseded(record):
                yield record, None if isinstance(record, Deletion) else _prediction(fields, place)
        except RecordError as error:
            on_fault(f"{path}, {place}: {error}")


def _entries(path: Path) -> Iterator[Entry]:
    piped = path == STANDARD_INPUT
    with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file, damage_named():
        source = Source(file, str(path))
        if not (read := _READERS.get(recognise(source))):
            raise InputError(f"it is not JSON. {_FORMS}")
        yield from read(source)


def _record(fields: Mapping[str, Any]) -> InputRecord:
    try:
        return to_record(fields)
    except RecordError:
        # A submission has no other place than `pmid` for the id of a citation without one.
        if isinstance(fields, Mapping) and "labels" in fields and fields.get("pmid"):
            return to_record({"id": fields["pmid"]})
        raise


def _prediction(fields: Mapping[str, Any], place: str) -> Prediction:
    try:
        answer = msgspec.convert(fields, _Answer)
    except msgspec.ValidationError as error:
        raise RecordError(str(error)) from error
    if answer.headings is not None:
        return {heading.ui: heading.score for heading in answer.headings}
    if answer.labels is None:
        raise InputError(f"{place} has neither `headings` nor `labels`. {_FORMS}")
    return dict.fromkeys(answer.labels)
