"""The relay's batches, and its answer to messages that would stop it for good."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
from aiokafka.protocol.produce import ProduceRequest
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy

from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.runtime.metrics import own_lag
from meshstream_shared.streaming import groups, relay
from meshstream_shared.streaming.clients import open_admin, open_producer
from meshstream_shared.streaming.deaths import MOST_DEATHS
from meshstream_shared.streaming.fetching import BATCH_BYTES
from meshstream_shared.streaming.messages import Origin
from meshstream_shared.streaming.routes import Route
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topic_configs import largest_batch, write_config
from meshstream_shared.streaming.topics import topic_name
from tests.support.commands import meshstream
from tests.support.echo_stage import FIRST, echo_relay, echoing
from tests.support.kafka_fixtures import environment
from tests.support.other_client import add_partitions, producer, read, send, wait_for
from tests.support.reference import ROOT


@pytest.fixture
def kafka(kafka):
    asyncio.run(Route.ensure(kafka, FIRST))
    return kafka


def copied(settings, count):
    wait_for(lambda: len(read(settings, FIRST.writes)) >= count)
    return [each.value for each in sorted(read(settings, FIRST.writes), key=lambda m: m.origin)]


class RawName(bytes):
    """No Python client will send a header whose name is not text."""

    def encode(self, _):
        return bytes(self)


async def send_with_headers(settings, messages, codec):
    batch = _DefaultRecordBatchBuilderPy(2, codec, 0, -1, -1, -1, 1 << 20)
    for offset, (value, name) in enumerate(messages):
        batch.append(offset, None, None, value, [(RawName(name), b"1"), ("empty", None)])
    topics = [(topic_name(settings, "new"), [(0, bytes(batch.build()))])]
    async with open_producer(settings) as producer:
        request = ProduceRequest(None, -1, 30_000, topics)
        await producer.client.send(producer.client.get_random_node(), request)


@pytest.mark.parametrize("codec", [0, 1, 4], ids=["plain", "gzip", "zstd"])
def test_a_header_may_have_any_name(kafka, codec):
    names = [b"ref", b"r\xe9f", b"\xff\xfe", b"\xed\xa0\x80", b"", b"ref"]
    messages = [(b'{"pmid": %d}' % n + b" " * 200, name) for n, name in enumerate(names, 1)]
    asyncio.run(send_with_headers(kafka, messages, codec))
    with echoing(kafka, FIRST):
        assert copied(kafka, len(names)) == [value for value, _ in messages]


def test_replay_reads_past_a_header_whose_name_is_not_text(kafka):
    asyncio.run(send_with_headers(kafka, [(b'{"pmid": 1}', b"r\xe9f")], codec=0))
    (origin,) = [Origin.at(each) for each in asyncio.run(scanned(kafka))]
    client = producer(kafka)
    client.produce(topic_name(kafka, "dead-letters"), b"", headers=origin.headers())
    assert client.flush(60) == 0
    assert "Replayed 1 of 1" in meshstream("dead-letters", "replay", env=environment(kafka)).stderr


async def scanned(settings):
    return [message async for message in Scan(settings, "new")]


def test_a_batch_is_bounded_in_bytes_however_well_it_compresses(kafka):
    sizes = []
    send(kafka, [(None, b"x" * 100_000)] * 200)
    with echoing(kafka, FIRST, lambda batch: sizes.append(sum(len(m.value) for m in batch))):
        assert len(copied(kafka, 200)) == 200
    assert BATCH_BYTES <= max(sizes) < BATCH_BYTES + 100_000


def test_a_stage_keeps_within_the_limit_that_an_operator_gave_its_output(kafka):
    async def lower_the_limit():
        async with open_admin(kafka) as admin:
            names = [topic_name(kafka, FIRST.writes)]
            await write_config(admin, *names, {"max.message.bytes": "200000"})
            while await largest_batch(admin, names) != 200_000:
                await asyncio.sleep(0.05)

    asyncio.run(lower_the_limit())
    send(kafka, [(None, b"x" * 50_000)] * 40)
    with echoing(kafka, FIRST):
        assert len(copied(kafka, 40)) == 40


def test_lag_counts_the_batch_in_hand_and_what_waits_behind_it(kafka):
    turns, settings = threading.Semaphore(0), kafka.model_copy(update={"batch_size": 3})
    send(kafka, [(None, b"a")] * 8)
    with echoing(settings, FIRST, lambda _: turns.acquire(timeout=60)):
        for waiting in (8, 5, 2, 0):
            wait_for(lambda waiting=waiting: own_lag(FIRST.service) == waiting)
            assert len(read(kafka, FIRST.writes)) == 8 - waiting
            turns.release()


def test_the_record_that_kills_its_worker_is_found_and_set_aside_alone(kafka):
    values = [b"a", b"b", b"poison", b"c"]
    send(kafka, [(None, value) for value in values])
    worker = [sys.executable, "-m", "tests.support.echo_stage"]
    variables = os.environ | environment(kafka) | {"MESHSTREAM_SESSION_SECONDS": "2"}
    # A death in loading a model is not the record's doing, and does not count.
    for extra in [{"DIE_IN_LOADING": "1"}, *[{}] * 2 * MOST_DEATHS]:
        assert subprocess.run(worker, cwd=ROOT, env=variables | extra, timeout=120).returncode == -9
    with subprocess.Popen(worker, cwd=ROOT, env=variables) as survivor:
        try:
            assert copied(kafka, 3) == [b"a", b"b", b"c"]
        finally:
            survivor.kill()
    (letter,) = read(kafka, "dead-letters")
    assert (letter.value, letter.origin) == (b"poison", (0, 2))
    assert b"died 2 times" in letter.headers["__connect.errors.exception.message"]


@pytest.mark.parametrize("error", [OutageError("The search server is away."), RuntimeError()])
def test_a_worker_that_lives_to_report_its_trouble_blames_no_record(kafka, error):
    tries = []

    def fail(batch):
        tries.append(len(batch))
        raise error

    send(kafka, [(None, b"a"), (None, b"b")])
    for number in range(2 * MOST_DEATHS + 1):
        with suppress(RuntimeError), echoing(kafka, FIRST, fail):
            wait_for(lambda number=number: len(tries) > number)
    with echoing(kafka, FIRST, lambda batch: tries.append(len(batch))):
        assert copied(kafka, 2) == [b"a", b"b"]
    assert set(tries) == {2}
    assert read(kafka, "dead-letters") == []


def test_being_stopped_in_a_long_batch_is_no_death(kafka, monkeypatch):
    monkeypatch.setattr(relay, "_GRACE_SECONDS", 0)
    started, released = threading.Event(), threading.Event()
    send(kafka, [(None, b"slow")])
    try:
        with echoing(kafka, FIRST, lambda _: started.set() or released.wait()):
            started.wait()
    finally:
        released.set()
    entries = [json.loads(each.value) for each in read(kafka, "first-ledger")]
    assert [each["deaths"] for each in entries] == [0, 1, 0]


def test_partitions_added_under_a_running_stage_stop_it(kafka, monkeypatch):
    monkeypatch.setattr(groups, "_METADATA_SECONDS", 1)
    send(kafka, [(None, b"a")])

    async def run_and_add():
        running = asyncio.create_task(echo_relay(kafka, FIRST).run())
        await asyncio.to_thread(copied, kafka, 1)
        await asyncio.to_thread(add_partitions, kafka, "new", 2)
        await running

    with pytest.raises(MeshstreamError, match="had partitions new=1"):
        asyncio.run(run_and_add())
