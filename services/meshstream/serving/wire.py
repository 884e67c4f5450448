"""What a stage's topics carry: JSON at the two ends, and msgpack in between."""

import msgspec
from aiokafka import ConsumerRecord
from msgspec.structs import replace

from meshstream_shared.errors import RecordError
from meshstream_shared.records import Deletion
from meshstream_shared.streaming.clients import LARGEST_MESSAGE
from meshstream_shared.streaming.messages import read_input, read_output
from meshstream_shared.streaming.topics import ENRICHED, NEW
from meshstream_shared.work import Work

# Leaves room for the key and the headers.
_LARGEST_RESULT = LARGEST_MESSAGE * 3 // 4
_packed = msgspec.msgpack.Decoder(tuple[Work, bytes | None])


def decode(topic: str, message: ConsumerRecord) -> Work | Deletion:
    if topic == NEW:
        record = read_input(message.key, message.value)
        return record if isinstance(record, Deletion) else Work(record)
    if message.value is None:
        if not message.key:
            raise RecordError("a tombstone needs the record's id as its key")
        deletion = read_output(message.key, None)
        assert isinstance(deletion, Deletion)
        return deletion
    work, metadata = _packed.decode(message.value)
    if not work.model:
        raise RecordError("the record is not stamped with a bundle")
    if metadata is None:
        return work
    return replace(work, citation=replace(work.citation, metadata=msgspec.json.decode(metadata)))


def encode(topic: str, work: Work) -> bytes:
    if topic == ENRICHED:
        value = msgspec.json.encode(work.enriched())
    elif (metadata := work.citation.metadata) is None:
        value = msgspec.msgpack.encode((work, None))
    else:
        # The user's metadata stays JSON, whose integers may be too large for msgpack.
        bare = replace(work, citation=replace(work.citation, metadata=None))
        value = msgspec.msgpack.encode((bare, msgspec.json.encode(metadata)))
    if len(value) > _LARGEST_RESULT:
        raise RecordError(f"a result of {len(value):,} bytes; the limit is {_LARGEST_RESULT:,}")
    return value
