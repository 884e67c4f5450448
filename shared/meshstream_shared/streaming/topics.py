"""The topics' names and settings."""

import asyncio
import logging
import math
from collections.abc import Iterable
from typing import Any

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import TopicAlreadyExistsError, for_code

from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import LARGEST_MESSAGE, REQUEST_SECONDS, open_admin

log = logging.getLogger(__name__)

NEW = "new"
INDEXED = "indexed"
ENRICHED = "enriched"
DEAD_LETTERS = "dead-letters"
INPUTS = (NEW, INDEXED)
PUBLIC = (NEW, INDEXED, ENRICHED, DEAD_LETTERS)
SCORES = "scoreboard"
SCORES_EVENTS = "scoreboard-events"
SCORES_CHANGELOG = "scoreboard-changelog"
SCOREBOARDS = (SCORES, SCORES_EVENTS, SCORES_CHANGELOG)
STATUS = "status"

DEFAULT_PARTITIONS = 3
LARGEST_INPUT = 1 << 20
_THIRTY_DAYS = str(30 * 24 * 3600 * 1000)
_TEN_MINUTES = str(600 * 1000)
_FOR_EVER = "-1"
_MINIMUMS = ("retention.ms", "delete.retention.ms", "max.message.bytes")
_SET_ON_TOPIC = 1  # DescribeConfigs' code for a value that is not the broker's default


def topic_name(settings: Settings, topic: str) -> str:
    return f"{settings.topic_prefix}.{topic}"


def group_name(settings: Settings, service: str) -> str:
    return f"{settings.topic_prefix}.{service}"


def topic_config(topic: str) -> dict[str, str]:
    """What must differ from Kafka's defaults, which drop even unread records after a week."""
    roomy = {"max.message.bytes": str(LARGEST_MESSAGE)}
    if topic in INPUTS:
        return {
            "retention.ms": _THIRTY_DAYS,
            "max.message.bytes": str(2 * LARGEST_INPUT),
            # A client that stamps records with their publication date must not expire them.
            "message.timestamp.type": "LogAppendTime",
        }
    if topic == STATUS:
        brief = {"retention.ms": _TEN_MINUTES, "segment.ms": _TEN_MINUTES}
        return brief | {"message.timestamp.type": "LogAppendTime"}
    if topic == ENRICHED:
        return roomy | {"cleanup.policy": "compact", "delete.retention.ms": _THIRTY_DAYS}
    if topic in (SCORES, SCORES_CHANGELOG):
        # Kafka never compacts the segment that it is writing, which by default grows to 1 GB.
        return roomy | {"cleanup.policy": "compact", "segment.bytes": str(64 << 20)}
    return roomy | {"retention.ms": _FOR_EVER if topic == DEAD_LETTERS else _THIRTY_DAYS}


async def ensure_topics(settings: Settings, topics: Iterable[str] = PUBLIC) -> dict[str, int]:
    """Create whichever are missing, and return the partition count of each, by its short name."""
    names = {topic_name(settings, topic): topic for topic in topics}
    async with open_admin(settings) as admin, asyncio.timeout(REQUEST_SECONDS):
        counts = await _partition_counts(admin)
        if existing := {name: topic for name, topic in names.items() if name in counts}:
            await _complete_configs(admin, existing)
        if missing := {name: topic for name, topic in names.items() if name not in counts}:
            await _create(admin, settings, missing)
            while not names.keys() <= (counts := await _partition_counts(admin)).keys():
                await asyncio.sleep(0.05)
    for name, topic in names.items():
        if (wanted := _wanted_partitions(settings, topic)) not in (None, counts[name]):
            raise MeshstreamError(
                f"{name} has {counts[name]} partitions and the settings ask for {wanted}. A change "
                "would let an old revision overtake a new one. Keep the count, or start afresh "
                "under another MESHSTREAM_TOPIC_PREFIX."
            )
    return {topic: counts[name] for name, topic in names.items()}


def _wanted_partitions(settings: Settings, topic: str) -> int | None:
    if topic == DEAD_LETTERS:
        return None
    if topic == STATUS:
        return 1  # so that one clock stamps every heartbeat
    if topic in SCOREBOARDS:
        return 1  # so that one process holds every total
    return settings.input_partitions if topic in INPUTS else settings.partitions


async def _partition_counts(admin: AIOKafkaAdminClient) -> dict[str, int]:
    # Asking for a topic by name would make some brokers create it, with their own defaults.
    described = await admin.describe_topics()
    return {each["topic"]: len(each["partitions"]) for each in described if each["partitions"]}


async def _create(admin: AIOKafkaAdminClient, settings: Settings, names: dict[str, str]) -> None:
    copies = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
    durable = {"min.insync.replicas": "2"} if copies >= 3 else {}
    topics = []
    for name, topic in names.items():
        default = 1 if topic in (*INPUTS, DEAD_LETTERS) else DEFAULT_PARTITIONS
        partitions = _wanted_partitions(settings, topic) or default
        topics.append(NewTopic(name, partitions, copies, None, topic_config(topic) | durable))
    for name, code, message in (await admin.create_topics(topics)).topic_errors:
        error = for_code(code)
        if code and error is not TopicAlreadyExistsError:
            kind = OutageError if error.retriable else MeshstreamError
            raise kind(f"Kafka refuses to create {name}: {message or error.__name__}")


async def _complete_configs(admin: AIOKafkaAdminClient, names: dict[str, str]) -> None:
    """Give a topic that another client created our settings, wherever it has none of its own."""
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    (described,) = await admin.describe_configs(resources)
    for resource in described.to_object()["resources"]:
        name = resource["resource_name"]
        own = _own_config(resource["config_entries"])
        config = _lacking(topic_config(names[name]), resource["config_entries"]) | own
        if resource["error_code"] or config == own:
            continue
        (altered,) = await admin.alter_configs(
            [ConfigResource(ConfigResourceType.TOPIC, name, config)]
        )
        if refusal := altered.resources[0][1]:
            log.warning("%s should have %s, but Kafka refuses: %s", name, config, refusal)


def _lacking(wanted: dict[str, str], entries: list[dict[str, Any]]) -> dict[str, str]:
    """Lowering a limit that a topic has from its broker would delete or refuse its records."""
    lacking = dict(wanted)
    for entry in entries:
        name, held = entry["config_names"], entry["config_value"]
        if name in wanted and name in _MINIMUMS and _amount(held) > _amount(wanted[name]):
            del lacking[name]
    return lacking


def _amount(limit: str) -> float:
    return math.inf if limit == _FOR_EVER else int(limit)


def _own_config(entries: list[dict[str, Any]]) -> dict[str, str]:
    return {
        entry["config_names"]: entry["config_value"]
        for entry in entries
        if entry["config_source"] == _SET_ON_TOPIC
    }
