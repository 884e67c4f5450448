"""What a stage's topics carry: JSON at the two ends, and msgpack in between."""

import msgspec
from aiokafka import ConsumerRecord

from meshstream.serving.packing import pack_work, unpack_work
from meshstream_shared.errors import RecordError
from meshstream_shared.records import Deletion
from meshstream_shared.streaming.clients import LARGEST_MESSAGE
from meshstream_shared.streaming.messages import read_input, read_tombstone
from meshstream_shared.streaming.topics import ENRICHED, NEW
from meshstream_shared.work import Work

# Leaves room for the key and the headers.
_LARGEST_RESULT = LARGEST_MESSAGE * 3 // 4


def decode(topic: str, message: ConsumerRecord) -> Work | Deletion:
    if topic == NEW:
        record = read_input(message.key, message.value)
        return record if isinstance(record, Deletion) else Work(record)
    if message.value is None:
        return read_tombstone(message.key)
    work = unpack_work(message.value)
    if not work.model:
        raise RecordError("the record is not stamped with a bundle")
    return work


def encode(topic: str, work: Work) -> bytes:
    last = topic == ENRICHED
    value = msgspec.json.encode(work.enriched()) if last else pack_work(work)
    if len(value) > _LARGEST_RESULT:
        raise RecordError(f"a result of {len(value):,} bytes; the limit is {_LARGEST_RESULT:,}")
    return value
