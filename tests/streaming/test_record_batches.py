"""Our record batches against aiokafka's, whose own the broker's tests have proved."""

import pytest
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import DefaultRecordBatch, DefaultRecordBatchBuilder
from aiokafka.record.legacy_records import LegacyRecordBatchBuilder
from hypothesis import given
from hypothesis import strategies as st

from meshstream_shared.streaming.fetched_batches import mend_batch_reading
from meshstream_shared.streaming.record_batches import RecordBatch

PRODUCER = 7, 3, 1000
# A length takes a second byte from 64 on, and a third from 8,192.
FIELDS = st.none() | st.binary(max_size=70) | st.integers(8100, 8300).map(bytes)
HEADERS = st.lists(st.tuples(st.text(max_size=9), st.binary(max_size=70)), max_size=3)
RECORDS = st.lists(st.tuples(FIELDS, FIELDS, HEADERS), min_size=1, max_size=5)


def built(records, compressed=False):
    batch = RecordBatch(1 << 20, compressed)
    assert all(batch.add(*each) for each in records)
    batch._set_producer_state(*PRODUCER)
    return batch._build()


def fetched(data):
    mend_batch_reading()
    return fetcher.MemoryRecords(bytes(data)).next_batch()


@given(RECORDS)
def test_a_batch_has_the_bytes_that_aiokafka_would_write(records):
    ours = built(records * 14)
    theirs = DefaultRecordBatchBuilder(2, 0, 1, *PRODUCER, 1 << 20)
    for offset, record in enumerate(records * 14):
        theirs.append(offset, DefaultRecordBatch(ours).first_timestamp, *record)
    assert ours == theirs.build()


@given(RECORDS)
def test_a_compressed_batch_is_read_back(records):
    batch = DefaultRecordBatch(built(records, compressed=True))
    assert batch.validate_crc()
    assert batch.is_transactional
    assert [(each.key, each.value, each.headers) for each in batch] == records


def test_a_batch_is_full_at_its_last_byte_and_takes_any_first_record():
    record = b"key", b"value", [("origin", b"0:1")]
    size = len(built([record] * 3))
    for most_bytes, taken in ((size, 3), (size - 1, 2), (1, 1)):
        batch = RecordBatch(most_bytes, compressed=False)
        assert sum(batch.add(*record) for _ in range(5)) == batch.record_count() == taken


@pytest.mark.parametrize("place", [21, 60, -1])
def test_damage_is_noticed_in_a_fetched_batch(place):
    data = bytearray(built([(b"key", b"value", [])]))
    assert fetched(data).validate_crc()
    data[place] ^= 1
    assert not fetched(data).validate_crc()


def test_a_batch_of_an_older_message_format_is_checked_in_its_own_way():
    old = LegacyRecordBatchBuilder(1, 0, 1 << 20)
    old.append(0, 0, b"key", b"value")
    assert fetched(old.build()).validate_crc()
