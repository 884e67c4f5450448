"""Mends how aiokafka 0.14 reads a fetched batch.

It cannot read past a header whose name is not UTF-8. Brokers accept any bytes as a name, so one
such message would stop every reader of its topic. Its checksum is slow, too.
"""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import DefaultRecordBatch, _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy

from meshstream_shared.streaming.record_batches import is_intact


class _LenientBytes(bytearray):
    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return _LenientBytes(item) if isinstance(index, slice) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _Batch:
    """Reads by aiokafka's compiled parser and, where that fails, again by its Python one."""

    def __init__(self, compiled: Any, data: memoryview) -> None:
        self._compiled = compiled
        self._data = data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compiled, name)

    def validate_crc(self) -> bool:
        return is_intact(self._data)

    def __iter__(self) -> Iterator[Any]:
        try:
            yield from self._compiled
        except UnicodeDecodeError:
            # The fetcher passes over the records that it has had already.
            records: Any = iter(_DefaultRecordBatchPy(self._data))
            records._buffer = _LenientBytes(records._buffer)
            yield from records


class _Batches(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> Any:
        data = self._next_slice
        batch = super().next_batch()
        has_headers = isinstance(batch, DefaultRecordBatch) and not batch.is_control_batch
        return _Batch(batch, data) if has_headers else batch


def mend_batch_reading() -> None:
    fetcher.MemoryRecords = _Batches
