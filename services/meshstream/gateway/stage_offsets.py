"""Each stage's throughput, lag and workers, from the broker's own books."""

from dataclasses import dataclass, field

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient

from meshstream.gateway.meter import Meter
from meshstream.steps import STEPS
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.offsets import Progress, progress_of
from meshstream_shared.streaming.topics import group_name, topic_name


@dataclass
class StageCount:
    passed: Meter = field(default_factory=Meter)
    workers: int = 0
    lag: int = 0
    _first_lag: int = 0
    _committed: int | None = None

    def update(self, now: Progress, passed_upstream: int | None) -> None:
        if self._committed is None:
            self._first_lag = now.lag
        else:
            total = self.passed.total + now.committed - self._committed
            if passed_upstream is not None:
                # Transaction markers take offsets too, and would double the count of a trickle.
                # A stage has passed no more than it was given, less what still waits.
                total = min(total, passed_upstream + self._first_lag - now.lag)
            self.passed.total = max(self.passed.total, total)
        self._committed, self.lag = now
        self.passed.read()


class StageOffsets:
    def __init__(self, settings: Settings) -> None:
        self.counts = {step.name: StageCount() for step in STEPS}
        self._groups = {step.name: group_name(settings, step.name) for step in STEPS}
        self._topics = {step.name: topic_name(settings, step.reads) for step in STEPS}
        self._partitions: dict[str, list[TopicPartition]] = {}

    async def refresh(self, admin: AIOKafkaAdminClient, consumer: AIOKafkaConsumer) -> None:
        await self._find_partitions(admin)
        upstream = None
        for name, count in self.counts.items():
            group, partitions = self._groups[name], self._partitions.get(self._topics[name])
            progress = Progress(0, 0)
            if partitions:
                progress = await progress_of(admin, consumer, group, partitions)
            count.update(progress, upstream)
            # One group at a time: aiokafka cannot decode an answer that describes several.
            (described,) = await admin.describe_consumer_groups([group])
            count.workers = len(described.to_object()["groups"][0]["members"])
            upstream = count.passed.total

    async def _find_partitions(self, admin: AIOKafkaAdminClient) -> None:
        # The private topics are the workers' to create, with their own settings.
        if not all(map(self._partitions.get, self._topics.values())):
            self._partitions = {
                each["topic"]: [
                    TopicPartition(each["topic"], number)
                    for number in range(len(each["partitions"]))
                ]
                for each in await admin.describe_topics()
            }
