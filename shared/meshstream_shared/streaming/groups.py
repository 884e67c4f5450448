"""Membership of a consumer group."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener
from aiokafka.cluster import ClusterMetadata
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_consumer

_METADATA_SECONDS = 10
"""How soon added partitions are noticed."""


class _KnownPartitions(RoundRobinPartitionAssignor):  # type: ignore[misc]
    """Deals out at least the partitions that topics are known to have.

    aiokafka would ask any broker. One that has not heard of a new topic yet names no partitions,
    and leaves the whole group idle for five minutes.
    """

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = dict(counts)

    def partitions_for_topic(self, topic: str) -> range:
        return range(self._counts.get(topic, 0))

    def assign(self, cluster: ClusterMetadata, members: Mapping[str, Any]) -> Any:
        for topic, count in self._counts.items():
            self._counts[topic] = max(count, len(cluster.partitions_for_topic(topic) or ()))
        return RoundRobinPartitionAssignor.assign(self, members)


@asynccontextmanager
async def open_member(
    settings: Settings,
    group: str,
    counts: Mapping[str, int],
    listener: ConsumerRebalanceListener,
    **options: Any,
) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer that joins the group, to read these topics of so many partitions each."""
    assignors = [_KnownPartitions(counts)]
    async with open_consumer(
        settings,
        group_id=group,
        partition_assignment_strategy=assignors,
        metadata_max_age_ms=_METADATA_SECONDS * 1000,
        **options,
    ) as consumer:
        consumer.subscribe(list(counts), listener=listener)
        yield consumer
