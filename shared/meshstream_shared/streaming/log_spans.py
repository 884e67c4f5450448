"""The offsets that a partition holds, and so where a saved position can be taken up."""

from collections.abc import Collection
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient


class LogSpan(NamedTuple):
    first: int
    end: int
    has_one_copy: bool

    def resuming_at(self, position: int) -> int:
        """A lone copy loses its newest records in a power cut, which leaves positions past its end.

        Among several copies, such an end is only the word of a broker that is out of date.
        """
        return max(self.first, min(position, self.end) if self.has_one_copy else position)


async def log_spans(
    admin: AIOKafkaAdminClient, consumer: AIOKafkaConsumer, partitions: Collection[TopicPartition]
) -> dict[TopicPartition, LogSpan]:
    lone = {
        TopicPartition(topic["topic"], partition["partition"])
        for topic in await admin.describe_topics()
        for partition in topic["partitions"]
        if len(partition["replicas"]) == 1
    }
    firsts = await consumer.beginning_offsets(list(partitions))
    ends = await consumer.end_offsets(list(partitions))
    return {each: LogSpan(firsts[each], ends[each], each in lone) for each in partitions}
