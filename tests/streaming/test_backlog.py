"""The backlog's count, held to what a reader of committed records really gets."""

import asyncio
import os
import random
from contextlib import asynccontextmanager

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from deploy.local.kafka_cluster import local_cluster
from meshstream_shared.streaming.backlog import Backlog, Waiting, open_backlog
from meshstream_shared.streaming.clients import open_admin, open_consumer, open_producer
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import NEW, ensure_topics, topic_name
from tests.support.kafka_fixtures import fresh_settings, require_kafka


async def input_partition(settings):
    await ensure_topics(settings, [NEW])
    return TopicPartition(topic_name(settings, NEW), 0)


async def send(producer, partition, count, size=10):
    sent = [await producer.send(partition.topic, os.urandom(size)) for _ in range(count)]
    return [await delivery for delivery in sent]


@asynccontextmanager
async def transactional(settings, name):
    async with open_producer(settings, transactional_id=settings.topic_prefix + name) as producer:
        yield producer


async def write_a_tangle(settings, partition):
    """Plain batches between two producers' overlapping transactions, some of them aborted."""
    rng = random.Random(1)
    async with (
        open_producer(settings) as plain,
        transactional(settings, "a") as first,
        transactional(settings, "b") as second,
    ):
        for _ in range(6):
            for producer in (first, second):
                await producer.begin_transaction()
            for producer in (first, second, plain, first):
                await send(producer, partition, rng.randint(1, 4))
            for producer in rng.sample([first, second], 2):
                await rng.choice([producer.commit_transaction, producer.abort_transaction])()
        (last,) = await send(plain, partition, 1)
    while True:
        offsets = [message.offset async for message in Scan(settings, NEW)]
        if last.offset in offsets:
            return offsets


async def test_every_position_has_the_count_that_a_reader_would_get(kafka):
    partition = await input_partition(kafka)
    offsets = await write_a_tangle(kafka, partition)
    positions = list(range(offsets[-1] + 3))
    assert len(offsets) < len(positions) - 20
    async with open_backlog(kafka) as backlog:
        for position in positions + positions[::-1]:
            expected = sum(offset >= position for offset in offsets)
            assert await backlog.count({partition: position}) == Waiting(expected, exact=True)


async def test_a_long_backlog_is_counted_by_steps_and_only_once(kafka, monkeypatch):
    partition = await input_partition(kafka)
    offsets = await write_a_tangle(kafka, partition)
    async with open_consumer(kafka) as consumer:
        backlog = Backlog(consumer, bytes_per_count=400)
        counts = [await backlog.count({partition: 0})]
        while not counts[-1].exact:
            counts.append(await backlog.count({partition: 0}))
        bounds = [count.records for count in counts]
        assert len(bounds) > 5
        assert bounds == sorted(bounds, reverse=True)
        assert bounds[-1] == len(offsets)
        monkeypatch.delattr(Backlog, "_fetch")
        assert await backlog.count({partition: offsets[5]}) == (len(offsets) - 5, True)


async def test_trimmed_records_and_open_transactions_do_not_wait(kafka):
    partition = await input_partition(kafka)
    async with (
        open_backlog(kafka) as backlog,
        open_admin(kafka) as admin,
        open_producer(kafka) as plain,
        transactional(kafka, "a") as undecided,
    ):
        assert await backlog.count({}) == await backlog.count({partition: 0}) == (0, True)
        await send(plain, partition, 30)
        await undecided.begin_transaction()
        await send(undecided, partition, 5)
        assert await backlog.count({partition: 0}) == (30, True)
        await admin.delete_records({partition: RecordsToDelete(12)})
        assert await backlog.count({partition: 0}) == (18, True)
        await undecided.abort_transaction()


async def test_a_count_goes_on_when_its_leader_is_killed():
    require_kafka()
    with local_cluster() as cluster:
        settings = fresh_settings(cluster.address)
        partition = await input_partition(settings)
        async with open_producer(settings) as producer:
            for _ in range(10):
                await send(producer, partition, 3, size=100)
            leader = producer.client.cluster.leader_for_partition(partition)
        async with open_consumer(settings) as consumer, asyncio.timeout(120):
            backlog = Backlog(consumer, bytes_per_count=400)
            counts = [await backlog.count({partition: 4})]
            cluster.brokers[leader - 1].kill()
            while not counts[-1].exact:
                counts.append(await backlog.count({partition: 4}))
    assert (counts[0].exact, counts[-1].records) == (False, 26)
