"""Topics keep what is unread however old it is, and lose what is read."""

import asyncio
import time

import pytest

from meshstream_shared.streaming import trimming
from meshstream_shared.streaming.bookmarks import slowest_positions
from meshstream_shared.streaming.messages import Origin
from meshstream_shared.streaming.readers import Group, open_reader
from meshstream_shared.streaming.topics import ensure_topics, topic_name
from tests.support.echo_stage import FIRST, SECOND, echoing
from tests.support.other_client import (
    create_topic,
    first_offsets,
    producer,
    read,
    send,
    wait_for,
)


@pytest.fixture(autouse=True)
def _eagerly(monkeypatch):
    monkeypatch.setattr(trimming, "_PRIVATE_SECONDS", 0.2)
    monkeypatch.setattr(trimming, "_INPUT_SECONDS", 0)


def send_aged(settings, topic, *days, **config):
    """Into a topic that takes its clients' word for the time, and so can be old at once."""
    create_topic(settings, topic, **{"message.timestamp.type": "CreateTime"} | config)
    asyncio.run(ensure_topics(settings, [topic]))
    client = producer(settings)
    for age in days:
        stamp = int((time.time() - age * 86_400) * 1000)
        client.produce(topic_name(settings, topic), b"%d" % age, b"key", timestamp=stamp)
    assert client.flush(60) == 0


def values(settings, topic):
    return [message.value for message in read(settings, topic)]


def test_input_waits_unread_past_thirty_days_and_only_then_goes(kafka):
    # The retention that release 0.1 gave it.
    send_aged(kafka, "new", 400, 31, 29, 0, **{"retention.ms": str(30 * 86_400_000)})
    # The broker has looked for expired records once another topic has lost its own.
    send_aged(kafka, "indexed", 400, **{"retention.ms": "60000"})
    wait_for(lambda: first_offsets(kafka, "indexed") == [1])
    assert values(kafka, "new") == [b"400", b"31", b"29", b"0"]
    with echoing(kafka, FIRST):
        wait_for(lambda: values(kafka, "new") == [b"29", b"0"])
    assert values(kafka, FIRST.writes) == [b"400", b"31", b"29", b"0"]


def test_a_private_topic_is_trimmed_behind_its_reader_and_no_further(kafka):
    asyncio.run(ensure_topics(kafka, ["new", SECOND.reads, SECOND.writes]))
    messages = [(b"%d" % number, b"early") for number in range(30)]
    with echoing(kafka, FIRST):
        with echoing(kafka, SECOND):
            send(kafka, messages)
            wait_for(lambda: len(read(kafka, SECOND.writes)) == 30)
            wait_for(lambda: not read(kafka, SECOND.reads))
        send(kafka, [(b"1", b"late")])
        assert wait_for(lambda: values(kafka, SECOND.reads)) == [b"late"]
    assert len(read(kafka, "new")) == 31


def test_a_retention_that_the_operator_chose_is_left_to_kafka(kafka):
    send_aged(kafka, "new", 400, **{"retention.ms": "-1"})
    asyncio.run(trimming.trim(kafka, "new", {0: 1}))
    assert values(kafka, "new") == [b"400"]


def test_a_topic_with_several_readers_is_trimmed_behind_the_slowest(kafka):
    send_aged(kafka, "indexed", 50, 45, 40)

    async def take(reader, group, count):
        async with open_reader(
            kafka, ["indexed"], Group(kafka.topic_prefix + group, reader)
        ) as own:
            while count:
                count -= len(await own.take(1, wait_ms=200))
        await trimming.trim(kafka, "indexed", await slowest_positions(kafka, "indexed"))

    asyncio.run(take("slow", "a", 1))
    asyncio.run(take("quick", "b", 2))
    assert values(kafka, "indexed") == [b"45", b"40"]
    # In another group the reader starts afresh, and its old bookmark holds nothing back.
    asyncio.run(take("slow", "c", 1))
    assert values(kafka, "indexed") == [b"40"]


def test_an_old_input_is_kept_while_its_dead_letter_is_recent(kafka):
    send_aged(kafka, "new", 60, 50, 40)
    asyncio.run(ensure_topics(kafka))
    client = producer(kafka)
    client.produce(topic_name(kafka, "dead-letters"), b"", headers=Origin(0, 1, 0).headers())
    assert client.flush(60) == 0
    asyncio.run(trimming.trim(kafka, "new", {0: 3}))
    assert values(kafka, "new") == [b"50", b"40"]
