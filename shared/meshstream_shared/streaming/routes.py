"""What a stage reads and writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from aiokafka import TopicPartition
from aiokafka.partitioner import murmur2

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.topics import (
    BOOKMARKS,
    DEAD_LETTERS,
    ensure_ledger,
    ensure_topics,
    group_name,
    ledger_of,
    topic_name,
)

COUNTS_LABEL = "partitions "


class Link(NamedTuple):
    """A stage's place in the chain. Topics go by their short names."""

    service: str
    reads: str
    writes: str
    upstream: str | None = None
    """The service that writes what this one reads, unless that is an input topic."""


@dataclass(frozen=True)
class Route:
    """A link whose topics exist, with the partition count of each."""

    settings: Settings
    link: Link
    counts: Mapping[str, int]

    @classmethod
    async def ensure(cls, settings: Settings, link: Link) -> Self:
        # The bookmarks are made here, so that a subscriber needs no right to make a topic.
        counts = await ensure_topics(settings, [link.reads, link.writes, DEAD_LETTERS, BOOKMARKS])
        await ensure_ledger(settings, link.service, counts[link.reads])
        return cls(settings, link, counts)

    @property
    def group(self) -> str:
        return group_name(self.settings, self.link.service)

    @property
    def input_topic(self) -> str:
        return topic_name(self.settings, self.link.reads)

    @property
    def partition_counts(self) -> str:
        """Saved with every position, which is how a later change to the counts is noticed."""
        topics = (self.link.reads, self.link.writes)
        return COUNTS_LABEL + " ".join(f"{topic}={self.counts[topic]}" for topic in topics)

    def ledger_for(self, partition: TopicPartition) -> TopicPartition:
        ledger = topic_name(self.settings, ledger_of(self.link.service))
        return TopicPartition(ledger, partition.partition)

    def partition_of(self, topic: str, key: bytes | None) -> int:
        """The partition that Kafka's Java client would choose."""
        return int(murmur2(key or b"") & 0x7FFFFFFF) % self.counts[topic]
