"""The message that records a failure, with the headers that Kafka Connect gives its own."""

import traceback
from datetime import UTC, datetime
from typing import Self

from aiokafka import ConsumerRecord
from msgspec import Struct

from meshstream_shared.streaming.clients import LARGEST_MESSAGE
from meshstream_shared.streaming.messages import Origin, Outgoing
from meshstream_shared.streaming.topics import DEAD_LETTERS

_PREFIX = "__connect.errors."
# Compression lets a message of any size into the input topic, so a letter needs its own bounds.
_LARGEST_VALUE = LARGEST_MESSAGE // 2
_LARGEST_NOTE = 16 << 10


def dead_letter(
    service: str,
    message: ConsumerRecord,
    origin: Origin | None,
    value: bytes | None,
    error: Exception,
) -> Outgoing:
    """`value` is the record as input JSON, or the message's own bytes if it was unreadable."""
    cause = str(error) or type(error).__name__
    if value and len(value) > _LARGEST_VALUE:
        cause += f" (only its first {_LARGEST_VALUE:,} bytes are kept here)"
        value = value[:_LARGEST_VALUE]
    notes = {
        "topic": message.topic,
        "partition": message.partition,
        "offset": message.offset,
        "connector.name": "meshstream",
        "stage": service,
        "exception.class.name": type(error).__name__,
        "exception.message": cause,
        "exception.stacktrace": "".join(traceback.format_exception(error)),
    }
    headers = [
        (_PREFIX + name, str(note).encode(errors="replace")[:_LARGEST_NOTE])
        for name, note in notes.items()
    ]
    key = message.key and message.key[:_LARGEST_NOTE]
    return Outgoing(DEAD_LETTERS, key, value, headers, origin)


class DeadLetter(Struct, frozen=True):
    """A letter as it is read back. `place` is its own partition and offset."""

    place: str
    time_ms: int
    stage: str
    error: str
    cause: str
    origin: Origin | None
    key: bytes | None
    value: bytes | None

    @classmethod
    def read(cls, message: ConsumerRecord) -> Self:
        headers = dict(message.headers)
        stage, error, cause = (
            (headers.get(_PREFIX + name) or b"").decode(errors="replace")
            for name in ("stage", "exception.class.name", "exception.message")
        )
        return cls(
            place=f"{message.partition}:{message.offset}",
            time_ms=message.timestamp,
            stage=stage,
            error=error,
            cause=cause,
            origin=Origin.carried_by(message),
            key=message.key,
            value=message.value,
        )

    def summary(self) -> dict[str, str | None]:
        """As JSON for people. Bytes that are not UTF-8 are spelled out."""
        key, value = (
            None if data is None else data.decode(errors="backslashreplace")
            for data in (self.key, self.value)
        )
        return {
            "letter": self.place,
            "time": datetime.fromtimestamp(self.time_ms // 1000, UTC).isoformat(),
            "stage": self.stage,
            "error": self.error,
            "cause": self.cause,
            "origin": f"{self.origin.partition}:{self.origin.offset}" if self.origin else None,
            "key": key,
            "value": value,
        }
