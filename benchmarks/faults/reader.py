"""A read-committed librdkafka consumer that follows the output from start to end."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition

from benchmarks.faults.verifier import Output
from meshstream_shared.streaming.topics import DEAD_LETTERS, ENRICHED, topic_name
from tests.support.other_client import PATIENCE_SECONDS, Message, client_config

_CONFIG = {
    "group.id": "live-reader",
    "isolation.level": "read_committed",
    "enable.auto.commit": False,
    # A log that lost records which had been read must fail the trial, not move the reader.
    "auto.offset.reset": "error",
    "fetch.wait.max.ms": 50,
}


class LiveReader:
    """`output` is all that it has read, and `answered` the origins of those messages."""

    def __init__(self):
        self.output = Output([], [])
        self.answered = set()

    @contextmanager
    def following(self, settings):
        names = (topic_name(settings, topic) for topic in (ENRICHED, DEAD_LETTERS))
        messages = dict(zip(names, self.output, strict=True))
        done = threading.Event()
        with (
            closing(Consumer(client_config(settings) | _CONFIG)) as consumer,
            ThreadPoolExecutor(1) as thread,
        ):
            topics = consumer.list_topics(timeout=PATIENCE_SECONDS).topics
            consumer.assign(
                [
                    TopicPartition(name, number, OFFSET_BEGINNING)
                    for name in messages
                    for number in topics[name].partitions
                ]
            )
            reading = thread.submit(self._read, consumer, messages, done)
            try:
                yield self
            finally:
                done.set()
                reading.result()

    def _read(self, consumer, messages, done):
        while not done.is_set():
            for got in consumer.consume(1000, timeout=0.02):
                if got.error():
                    raise KafkaException(got.error())
                message = Message(got.key(), got.value(), dict(got.headers()), got.partition())
                messages[got.topic()].append(message)
                self.answered.add(message.origin)
