import asyncio
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from aiokafka import TopicPartition

from meshstream_shared.errors import OutageError
from meshstream_shared.streaming import fetching
from meshstream_shared.streaming.clients import open_consumer, open_producer
from meshstream_shared.streaming.fetching import check_onward, fetch_batch
from meshstream_shared.streaming.topics import ENRICHED, NEW, ensure_topics, topic_name


async def test_steady_traffic_does_not_hold_a_batch_back_until_it_is_full(kafka):
    await ensure_topics(kafka, [NEW])
    topic = topic_name(kafka, NEW)
    async with open_producer(kafka) as producer, open_consumer(kafka, topic) as consumer:

        async def trickle():
            while True:
                await producer.send(topic, b"later")
                await asyncio.sleep(0.05)

        await asyncio.gather(*[await producer.send(topic, b"burst") for _ in range(50)])
        trickling = asyncio.create_task(trickle())
        batch = await fetch_batch(consumer, 400, wait_ms=20_000, trusted=True)
        trickling.cancel()
    assert 50 <= sum(map(len, batch.values())) < 400


async def test_a_busy_reader_waits_for_the_other_partitions_and_no_longer(kafka, monkeypatch):
    monkeypatch.setattr(fetching, "_GATHERING_SECONDS", 3600)
    partitions = range((await ensure_topics(kafka, [ENRICHED]))[ENRICHED])
    topic = topic_name(kafka, ENRICHED)
    async with open_producer(kafka) as producer, open_consumer(kafka, topic) as consumer:

        async def send_share(partition):
            share = producer.create_batch()
            for _ in range(50):
                share.append(timestamp=None, key=b"id", value=b"record")
            await (await producer.send_batch(share, topic, partition=partition))

        await send_share(0)
        gathering = asyncio.create_task(fetch_batch(consumer, 400, wait_ms=20_000, trusted=True))
        while await consumer.position(TopicPartition(topic, 0)) < 50:
            await asyncio.sleep(0.02)
        for partition in partitions[1:]:
            await send_share(partition)
        batch = await asyncio.wait_for(gathering, 60)
    assert [len(each) for each in batch.values()] == [50, 50, 50]


@pytest.mark.parametrize(
    ("offsets", "reached", "is_onward"),
    [([5, 6], 8, True), ([], 5, True), ([], 4, False), ([4, 5], 6, False), ([5, 6], 5, False)],
)
def test_a_consumer_that_went_back_from_offset_5_is_noticed(offsets, reached, is_onward):
    partition = TopicPartition("topic", 0)
    fetched = {partition: [SimpleNamespace(offset=each) for each in offsets]} if offsets else {}
    with nullcontext() if is_onward else pytest.raises(OutageError, match="offset 5"):
        check_onward({partition: 5}, fetched, {partition: reached})
