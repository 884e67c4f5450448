import asyncio

from meshstream_shared.streaming.clients import open_consumer, open_producer
from meshstream_shared.streaming.fetching import fetch_batch
from meshstream_shared.streaming.topics import NEW, ensure_topics, topic_name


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
