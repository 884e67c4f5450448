"""The scoreboard's own topics. Each has one partition, so that one process holds every total."""

from aiokafka.admin import NewTopic

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_admin
from meshstream_shared.streaming.topics import ensure_topics, topic_name

EVENTS = "scoreboard-events"
CHANGELOG = "scoreboard-changelog"
SUMMARY = "scoreboard"
_CLEANUP = {EVENTS: "delete", CHANGELOG: "compact", SUMMARY: "compact"}
# Kafka never compacts the segment that it is writing, which by default grows to 1 GB.
_SEGMENT_BYTES = str(64 << 20)


async def ensure_own_topics(settings: Settings) -> None:
    async with open_admin(settings) as admin:
        copies = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
        config = {"segment.bytes": _SEGMENT_BYTES}
        topics = [
            NewTopic(topic_name(settings, name), 1, copies, None, config | {"cleanup.policy": how})
            for name, how in _CLEANUP.items()
        ]
        await admin.create_topics(topics)
    # This waits for them, adds the usual retention, and names the cause if they were refused.
    await ensure_topics(settings.model_copy(update={"partitions": 1}), _CLEANUP)
