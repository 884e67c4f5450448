"""Mends aiokafka 0.14, which cannot read past a transaction marker that compaction has emptied.

The broker leaves such markers in a compacted topic, and aiokafka offers no hook for them.
"""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord


def _contains_abort_marker(_: PartitionRecords, batch: Iterator[Any]) -> bool:
    marker = next(batch, None)
    return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER


def skip_empty_markers() -> None:
    PartitionRecords._contains_abort_marker = _contains_abort_marker
