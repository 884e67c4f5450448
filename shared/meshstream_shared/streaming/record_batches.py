"""Record batches in Kafka's message format 2: writing a stage's output, and reading their headers.

A citation is 40 kB in all the topics. aiokafka's own builder would compute their checksums fourteen
times slower than the processor can, and offers no choice of zstd's level.
"""

import struct
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import cramjam
import google_crc32c
from aiokafka.record.util import encode_varint

# Base offset, length of all that follows it, leader epoch, format and checksum.
_FRAME = struct.Struct(">qiibI")
_BEFORE_LENGTH = 12
# Attributes, last offset, first and last timestamp, producer id and epoch, sequence, records.
_HEADER = struct.Struct(">hiqqqhii")
_FORMAT = 2
_ZSTD, _TRANSACTIONAL, _CONTROL = 0x04, 0x10, 0x20
# A third faster than the usual level 3, for a twentieth more on disk.
_ZSTD_LEVEL = 1
_NO_ATTRIBUTES_OR_DELAY = b"\0\0"


class RecordBatch:
    """Stands in for a `BatchBuilder` in the `send_batch` of a transactional producer."""

    _producer: tuple[int, int, int]

    def __init__(self, most_bytes: int, compressed: bool) -> None:
        self._room = most_bytes - _FRAME.size - _HEADER.size
        self._compressed = compressed
        self._pieces: list[bytes] = []
        self._count = 0
        self._timestamp = int(time.time() * 1000)

    def add(
        self, key: bytes | None, value: bytes | None, headers: Sequence[tuple[str, bytes]]
    ) -> bool:
        """False if it is full. It takes its first record whatever the size."""
        # The value is large, so it is copied only when the batch is built.
        before = _NO_ATTRIBUTES_OR_DELAY + _varint(self._count)
        before += _length(key) + (key or b"") + _length(value)
        after = _varint(len(headers))
        for name, content in headers:
            after += _header_name(name) + _varint(len(content)) + content
        size = len(before) + len(value or b"") + len(after)
        room = self._room - len(_varint(size)) - size
        if self._count and room < 0:
            return False
        self._pieces += _varint(size), before, value or b"", after
        self._room, self._count = room, self._count + 1
        return True

    # The rest is what aiokafka 0.14 calls on a batch that it has been given.

    def record_count(self) -> int:
        return self._count

    def close(self) -> None:
        pass

    def closed(self) -> bool:
        return True

    def _set_producer_state(self, producer_id: int, epoch: int, sequence: int) -> None:
        self._producer = producer_id, epoch, sequence

    def _build(self) -> bytes:
        records = b"".join(self._pieces)
        if self._compressed:
            records = bytes(cramjam.zstd.compress(records, level=_ZSTD_LEVEL))
        attributes = _TRANSACTIONAL | _ZSTD * self._compressed
        count, times = self._count, (self._timestamp, self._timestamp)
        header = _HEADER.pack(attributes, count - 1, *times, *self._producer, count)
        checksum = google_crc32c.extend(google_crc32c.value(header), records)
        length = _FRAME.size - _BEFORE_LENGTH + len(header) + len(records)
        return _FRAME.pack(0, length, -1, _FORMAT, checksum) + header + records


class BatchHeader(NamedTuple):
    last_offset: int
    records: int
    producer: int
    is_transactional: bool
    is_marker: bool


def headers_in(log: bytes) -> Iterator[BatchHeader]:
    """The broker may cut the last batch short, which does no harm if its header is whole."""
    place = 0
    while place + _FRAME.size + _HEADER.size <= len(log):
        base, length, *_ = _FRAME.unpack_from(log, place)
        attributes, last, _, _, producer, *_, count = _HEADER.unpack_from(log, place + _FRAME.size)
        flags = bool(attributes & _TRANSACTIONAL), bool(attributes & _CONTROL)
        yield BatchHeader(base + last, count, producer, *flags)
        place += _BEFORE_LENGTH + length


def is_intact(batch: memoryview) -> bool:
    """Whether a fetched batch has the checksum that it states."""
    *_, checksum = _FRAME.unpack_from(batch)
    return bool(google_crc32c.value(batch[_FRAME.size :]) == checksum)


def _length(field: bytes | None) -> bytes:
    return _varint(-1 if field is None else len(field))


@lru_cache
def _header_name(name: str) -> bytes:
    return _length(name.encode()) + name.encode()


@lru_cache(maxsize=1 << 14)
def _varint(number: int) -> bytes:
    encoded = bytearray()
    encode_varint(number, encoded.append)
    return bytes(encoded)
