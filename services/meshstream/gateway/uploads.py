"""Request bodies to records, within the limits."""

import asyncio
import gzip
import io
import zipfile
from contextlib import suppress
from typing import NamedTuple

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from meshstream_shared.errors import InputError, RecordError
from meshstream_shared.formats.reading import read_stream
from meshstream_shared.formats.source import damage_named
from meshstream_shared.intake import decode_json, to_record
from meshstream_shared.records import InputRecord
from meshstream_shared.settings import Settings

_UPLOAD_SECONDS = 60
_GZIP = b"\x1f\x8b"
_REMEDY = "Split it, or use `meshstream annotate`, which has no limit."


class Upload(NamedTuple):
    records: list[InputRecord]
    faults: list[str]
    notices: list[str]


async def body_of(request: Request, settings: Settings) -> bytes:
    _check_bytes(int(request.headers.get("content-length", 0)), settings)
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_bytes(len(body), settings)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The request did not arrive in {_UPLOAD_SECONDS} s.") from None
    return bytes(body)


def json_records(body: bytes, settings: Settings) -> tuple[list[InputRecord], bool]:
    """The records, and whether they came as a list."""
    given = decode_json(body)
    if not isinstance(given, list):
        return [to_record(given)], False
    _check_records(len(given), settings)
    records = []
    for number, fields in enumerate(given, 1):
        try:
            records.append(to_record(fields))
        except RecordError as error:
            raise RecordError(f"record {number} of the list: {error}") from None
    return records, True


def file_records(body: bytes, name: str, settings: Settings, originals: bool = False) -> Upload:
    upload = Upload([], [], [])

    def on_fault(fault: str) -> None:
        upload.faults.append(fault)
        if len(upload.faults) > settings.gateway_max_records:
            raise HTTPException(422, f"Too much is unreadable, starting with {upload.faults[0]}")

    stream = io.BytesIO(_unpacked(body, settings))
    for record in read_stream(stream, name, on_fault, upload.notices.append, originals):
        upload.records.append(record)
        _check_records(len(upload.records), settings)
    if not upload.records:
        raise InputError(upload.faults[0] if upload.faults else f"{name} holds no records.")
    return upload


def _unpacked(body: bytes, settings: Settings) -> bytes:
    """A small archive can hold gigabytes, so the limit is on what comes out of it."""
    if body.startswith(_GZIP):
        with damage_named(), gzip.GzipFile(fileobj=io.BytesIO(body)) as archive:
            body = archive.read(settings.gateway_max_bytes + 1)
        _check_bytes(len(body), settings)
        if body.startswith(_GZIP):
            raise InputError("The file is compressed twice. Unpack it first.")
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(body)) as workbook:
        _check_bytes(sum(member.file_size for member in workbook.infolist()), settings)
    return body


def _check_bytes(size: int, settings: Settings) -> None:
    if size > (limit := settings.gateway_max_bytes):
        raise HTTPException(413, f"A request may hold {limit:,} bytes, unpacked. {_REMEDY}")


def _check_records(count: int, settings: Settings) -> None:
    if count > (limit := settings.gateway_max_records):
        raise HTTPException(413, f"A request may hold {limit:,} records. {_REMEDY}")
