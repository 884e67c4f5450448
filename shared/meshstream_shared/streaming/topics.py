"""The topics' names and settings."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress

from aiokafka.admin import AIOKafkaAdminClient, NewPartitions
from aiokafka.errors import InvalidPartitionsError

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import LARGEST_MESSAGE, REQUEST_SECONDS, open_admin
from meshstream_shared.streaming.topic_configs import (
    UNLIMITED,
    TopicConfig,
    read_configs,
    write_config,
)
from meshstream_shared.streaming.topic_creation import WantedTopic, create_topics

NEW = "new"
INDEXED = "indexed"
ENRICHED = "enriched"
DEAD_LETTERS = "dead-letters"
INPUTS = (NEW, INDEXED)
PUBLIC = (NEW, INDEXED, ENRICHED, DEAD_LETTERS)
BOOKMARKS = "bookmarks"
FEEDS = "feeds"
SCORES = "scoreboard"
SCORES_EVENTS = "scoreboard-events"
SCORES_CHANGELOG = "scoreboard-changelog"
SCOREBOARDS = (SCORES, SCORES_EVENTS, SCORES_CHANGELOG)
STATUS = "status"

DEFAULT_PARTITIONS = 3
LARGEST_INPUT = 1 << 20
INPUT_DAYS = 30
"""How long an input is kept even if it has been read, so that its dead letter can be replayed."""
_DAY_MS = 24 * 3600 * 1000
_TEN_MINUTES = str(600 * 1000)
_THOUSAND_YEARS = str(1000 * 365 * _DAY_MS)
UNTIL_READ = _THOUSAND_YEARS
"""The retention of a topic that its readers trim. An operator's own -1 means never to trim."""
_RELEASED_RETENTION = str(30 * _DAY_MS)
_LEDGER_SUFFIX = "-ledger"


def topic_name(settings: Settings, topic: str) -> str:
    return f"{settings.topic_prefix}.{topic}"


def group_name(settings: Settings, service: str) -> str:
    return f"{settings.topic_prefix}.{service}"


def ledger_of(service: str) -> str:
    return service + _LEDGER_SUFFIX


def topic_config(topic: str) -> dict[str, str]:
    """What must differ from Kafka's defaults, which drop even unread records after a week."""
    roomy = {"max.message.bytes": str(LARGEST_MESSAGE)}
    until_read = {"retention.ms": UNTIL_READ, "retention.bytes": UNLIMITED}
    # Kafka neither compacts nor deletes the segment that it is writing, by default up to 1 GB.
    small_segments = {"segment.bytes": str(64 << 20)}
    if topic in INPUTS:
        return until_read | {
            "max.message.bytes": str(2 * LARGEST_INPUT),
            # A client that stamps records with their publication date must not age them.
            "message.timestamp.type": "LogAppendTime",
        }
    if topic == STATUS:
        brief = {"retention.ms": _TEN_MINUTES, "segment.ms": _TEN_MINUTES}
        return brief | {"message.timestamp.type": "LogAppendTime"}
    if topic == ENRICHED:
        # A subscriber hears of a deletion however long it has been away.
        return roomy | {"cleanup.policy": "compact", "delete.retention.ms": _THOUSAND_YEARS}
    if topic == DEAD_LETTERS:
        return roomy | {"retention.ms": UNLIMITED, "retention.bytes": UNLIMITED}
    if topic in (SCORES, SCORES_CHANGELOG):
        return roomy | small_segments | {"cleanup.policy": "compact"}
    if topic in (BOOKMARKS, FEEDS) or topic.endswith(_LEDGER_SUFFIX):
        return {"cleanup.policy": "compact", "segment.bytes": str(2 << 20)}
    return roomy | until_read | small_segments | {"segment.ms": _TEN_MINUTES}


async def ensure_topics(settings: Settings, topics: Iterable[str] = PUBLIC) -> dict[str, int]:
    """Create whichever are missing, and return the partition count of each, by its short name."""
    chosen = {topic: _chosen_partitions(settings, topic) for topic in topics}
    counts = await _ensure(
        settings, {topic: count or _usual_partitions(topic) for topic, count in chosen.items()}
    )
    for topic, count in counts.items():
        if chosen[topic] not in (None, count):
            raise MeshstreamError(
                f"{topic_name(settings, topic)} has {count} partitions and the settings ask for "
                f"{chosen[topic]}. A change would let an old revision overtake a new one. Keep the "
                "count, or start afresh under another MESHSTREAM_TOPIC_PREFIX."
            )
    return counts


async def ensure_ledger(settings: Settings, service: str, partitions: int) -> None:
    """A ledger has a partition for each of its stage's input, and grows with that."""
    ledger = ledger_of(service)
    if (await _ensure(settings, {ledger: partitions}))[ledger] < partitions:
        async with open_admin(settings) as admin:
            with suppress(InvalidPartitionsError):  # A replica got there first.
                await admin.create_partitions(
                    {topic_name(settings, ledger): NewPartitions(partitions)}
                )


def _chosen_partitions(settings: Settings, topic: str) -> int | None:
    if topic in SCOREBOARDS:
        return 1  # so that one process holds every total
    if topic == STATUS:
        return 1  # so that one clock stamps every heartbeat
    if topic in INPUTS:
        return settings.input_partitions
    return None if _usual_partitions(topic) == 1 else settings.partitions


def _usual_partitions(topic: str) -> int:
    return 1 if topic in (*INPUTS, DEAD_LETTERS, BOOKMARKS, FEEDS) else DEFAULT_PARTITIONS


async def _ensure(settings: Settings, partitions: Mapping[str, int]) -> dict[str, int]:
    names = {topic_name(settings, topic): topic for topic in partitions}
    async with open_admin(settings) as admin, asyncio.timeout(REQUEST_SECONDS):
        counts = await partition_counts(admin)
        if existing := names.keys() & counts:
            for name, config in (await read_configs(admin, existing)).items():
                if (completed := _completed(names[name], config)) != config.own:
                    await write_config(admin, name, completed)
        if missing := [
            WantedTopic(name, partitions[topic], topic_config(topic))
            for name, topic in names.items()
            if name not in counts
        ]:
            await create_topics(admin, missing, settings.replication)
            while not names.keys() <= (counts := await partition_counts(admin)).keys():
                await asyncio.sleep(0.05)
    return {topic: counts[name] for name, topic in names.items()}


async def partition_counts(admin: AIOKafkaAdminClient) -> dict[str, int]:
    """Of every topic, by its full name."""
    # Asking for a topic by name would make some brokers create it, with their own defaults.
    described = await admin.describe_topics()
    return {each["topic"]: len(each["partitions"]) for each in described if each["partitions"]}


def _completed(topic: str, config: TopicConfig) -> dict[str, str]:
    """Our settings wherever an existing topic has none of its own, or those of release 0.1."""
    wanted = topic_config(topic)
    # Lowering a limit that a topic has from its broker would refuse or delete its records.
    if config.inherits_over("max.message.bytes", int(wanted.get("max.message.bytes", 0))):
        wanted.pop("max.message.bytes", None)
    if topic in INPUTS and config.inherits_over("retention.ms", INPUT_DAYS * _DAY_MS):
        del wanted["retention.ms"]
    outdated = {
        name: wanted[name]
        for name in wanted.keys() & {"retention.ms", "delete.retention.ms"}
        if config.own.get(name) == _RELEASED_RETENTION and wanted[name] == _THOUSAND_YEARS
    }
    return wanted | config.own | outdated
