"""Kafka through librdkafka, so that what is checked is not aiokafka's word about itself."""

import time
from contextlib import suppress
from typing import NamedTuple

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from meshstream.steps import STEPS
from meshstream_shared.streaming.topics import group_name, topic_name

PATIENCE_SECONDS = 240


class Message(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: dict
    partition: int

    @property
    def origin(self):
        """The input's partition and offset."""
        return tuple(map(int, self.headers["origin"].split(b":")))


def client_config(settings):
    # An outage is often the point of the test, and librdkafka would describe it at length.
    return {"bootstrap.servers": settings.broker, "log_level": 0, "reconnect.backoff.max.ms": 500}


def producer(settings, **config):
    defaults = {"enable.idempotence": True, "message.timeout.ms": 0, "compression.type": "zstd"}
    return Producer(client_config(settings) | defaults | {"message.max.bytes": 50 << 20} | config)


def send(settings, messages, topic="new", **config):
    """Deliver (key, value) pairs."""
    client, failures = producer(settings, **config), []
    for key, value in messages:
        name = topic_name(settings, topic)
        client.produce(name, value, key, on_delivery=lambda error, _: failures.append(error))
    assert client.flush(PATIENCE_SECONDS) == 0
    assert not any(failures), failures


def _consumer(settings, group="reader"):
    config = {"group.id": group, "enable.auto.commit": False, "enable.partition.eof": True}
    return Consumer(client_config(settings) | config | {"fetch.wait.max.ms": 20})


def _partitions(consumer, name):
    numbers = consumer.list_topics(name, timeout=10).topics[name].partitions
    return [TopicPartition(name, number, OFFSET_BEGINNING) for number in numbers]


def _ends(consumer, partitions):
    """Where the committed messages end, by partition number.

    A new leader's fetches can end too soon, but it refuses this question until it knows (KIP-207).
    """

    def answered():
        with suppress(KafkaException):
            return {
                each.partition: consumer.get_watermark_offsets(each, timeout=10)[1]
                for each in partitions
            }

    return wait_for(answered) if partitions else {}


def read(settings, topic):
    """Every committed message that the topic holds now."""
    consumer, messages = _consumer(settings), []
    partitions = _partitions(consumer, topic_name(settings, topic))
    ends, reached = _ends(consumer, partitions), {}
    consumer.assign(partitions)
    while any(reached.get(number, -1) < end for number, end in ends.items()):
        got = consumer.poll(PATIENCE_SECONDS)
        if not got.error():
            headers = dict(got.headers() or [])
            messages.append(Message(got.key(), got.value(), headers, got.partition()))
        elif got.error().code() == KafkaError._PARTITION_EOF:
            reached[got.partition()] = got.offset()
    consumer.close()
    return messages


class Lag:
    """How many offsets a stage's group is behind the end of the topic that it reads."""

    def __init__(self, settings):
        self._settings = settings
        self._consumers = {}

    def __call__(self, step):
        if step.name not in self._consumers:
            config = {
                "group.id": group_name(self._settings, step.name),
                "isolation.level": "read_uncommitted",
            }
            self._consumers[step.name] = Consumer(client_config(self._settings) | config)
        consumer = self._consumers[step.name]
        partitions = _partitions(consumer, topic_name(self._settings, step.reads))
        return sum(
            consumer.get_watermark_offsets(each, timeout=10)[1] - max(0, each.offset)
            for each in consumer.committed(partitions, timeout=10)
        )


def wait_until_drained(settings, steps=STEPS, seconds=PATIENCE_SECONDS):
    """Return once every one of these stages has a lag of exactly zero."""
    lag = Lag(settings)

    def drained():
        try:
            # Twice, as a stage's offsets can show a moment before its output does.
            return not any(lag(step) for step in [*steps, *steps])
        except KafkaException:
            return False

    wait_for(drained, seconds)


def first_offsets(settings, topic):
    """Where each partition starts, which is 0 until it is trimmed."""
    consumer = _consumer(settings)
    partitions = _partitions(consumer, topic_name(settings, topic))
    firsts = [consumer.get_watermark_offsets(each, timeout=10)[0] for each in partitions]
    consumer.close()
    return firsts


def create_topic(settings, topic, partitions=1, **config):
    admin, name = AdminClient(client_config(settings)), topic_name(settings, topic)
    admin.create_topics([NewTopic(name, partitions, 1, config=config)])[name].result()
    wait_for(lambda: name in admin.list_topics(timeout=10).topics)


def add_partitions(settings, topic, total):
    admin, name = AdminClient(client_config(settings)), topic_name(settings, topic)
    admin.create_partitions([NewPartitions(name, total)])[name].result()
    wait_for(lambda: len(admin.list_topics(timeout=10).topics[name].partitions) == total)


def forget_group(settings, group):
    """What Kafka does once a group has had no member for a week."""
    admin = AdminClient(client_config(settings))

    def deleted():
        error = admin.delete_consumer_groups([group])[group].exception()
        return error is None or error.args[0].code() == KafkaError.GROUP_ID_NOT_FOUND

    wait_for(deleted)


def delete_topic(settings, topic):
    admin, name = AdminClient(client_config(settings)), topic_name(settings, topic)
    admin.delete_topics([name])[name].result()
    wait_for(lambda: name not in admin.list_topics(timeout=10).topics)


def wait_for(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.1)
    return result
