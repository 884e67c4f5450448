"""What a stage's topics carry: JSON at the two ends, and msgpack in between."""

from aiokafka import ConsumerRecord

from meshstream.serving.finishing import result_of, with_lists_finished
from meshstream.serving.packing import pack_as_first_released, pack_work, unpack_work
from meshstream.steps import STEPS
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


def encode(topic: str, work: Work, bundle_format: int) -> bytes:
    """Release 0.1 can run only a bundle of format 1, so only that one's records keep its form."""
    if topic == ENRICHED:
        value = result_of(work)
    elif bundle_format == 1:
        value = pack_as_first_released(work)
    else:
        value = pack_work(with_lists_finished(work) if topic == STEPS[-1].reads else work)
    if len(value) > _LARGEST_RESULT:
        raise RecordError(f"a result of {len(value):,} bytes; the limit is {_LARGEST_RESULT:,}")
    return value
