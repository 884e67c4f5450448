"""The settings of topics that exist already."""

import logging
import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from meshstream_shared.streaming.clients import USUAL_BATCH_BYTES

log = logging.getLogger(__name__)

UNLIMITED = "-1"
_SET_ON_TOPIC = 1  # DescribeConfigs' code for a value that is not the broker's default


class TopicConfig(NamedTuple):
    own: dict[str, str]
    inherited: dict[str, str]
    """What it has from its broker."""

    def inherits_over(self, name: str, amount: int) -> bool:
        limit = self.inherited.get(name, "0")
        return (math.inf if limit == UNLIMITED else int(limit)) > amount


async def read_configs(admin: AIOKafkaAdminClient, names: Iterable[str]) -> dict[str, TopicConfig]:
    """Leaves out the topics that Kafka will not describe."""
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    (reply,) = await admin.describe_configs(resources)
    configs = {}
    for resource in reply.to_object()["resources"]:
        if not resource["error_code"]:
            config = configs[resource["resource_name"]] = TopicConfig({}, {})
            for entry in resource["config_entries"]:
                values = config.own if entry["config_source"] == _SET_ON_TOPIC else config.inherited
                values[entry["config_names"]] = entry["config_value"]
    return configs


async def largest_batch(admin: AIOKafkaAdminClient, names: Collection[str]) -> int:
    """In bytes, that all these topics take. Of one that is not described, little is asked."""
    limits = dict.fromkeys(names, USUAL_BATCH_BYTES)
    for name, config in (await read_configs(admin, names)).items():
        limits[name] = int((config.inherited | config.own).get("max.message.bytes", limits[name]))
    return min(limits.values())


async def write_config(admin: AIOKafkaAdminClient, name: str, own: Mapping[str, str]) -> None:
    """Replace all of the topic's own settings."""
    (reply,) = await admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, name, own)])
    if refusal := reply.resources[0][1]:
        log.warning("%s should have %s, but Kafka refuses: %s", name, own, refusal)
