"""New topics, with as many copies as suit the whole cluster, even while a broker is down."""

from collections.abc import Sequence
from typing import NamedTuple

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import InvalidReplicationFactorError, TopicAlreadyExistsError, for_code

from meshstream_shared.errors import MeshstreamError, OutageError

_DURABLE_COPIES = 3
_DEFAULT_COPIES = "default.replication.factor"
_OFFSETS_COPIES = "offsets.topic.replication.factor"


class WantedTopic(NamedTuple):
    name: str
    partitions: int
    config: dict[str, str]


class _TooFewBrokersError(MeshstreamError):
    pass


async def create_topics(
    admin: AIOKafkaAdminClient, topics: Sequence[WantedTopic], copies: int | None
) -> None:
    """Unless `copies` is given, make three, or the cluster's default if that is more.

    Kafka also places copies on a broker that is down, so fewer are tried only when it refuses. They
    are never fewer than the cluster's own settings imply: its other brokers are still to start.
    """
    if copies:
        await _create(admin, topics, copies)
        return
    fewest = await _fewest_copies(admin)
    for copies in range(max(fewest, _DURABLE_COPIES), fewest - 1, -1):
        try:
            await _create(admin, topics, copies)
        except _TooFewBrokersError as error:
            if copies == fewest:
                raise OutageError(
                    f"{error} Start the other brokers, or set MESHSTREAM_REPLICATION."
                ) from None
        else:
            return


async def _fewest_copies(admin: AIOKafkaAdminClient) -> int:
    node = (await admin.describe_cluster())["brokers"][0]["node_id"]
    wanted = dict.fromkeys([_DEFAULT_COPIES, _OFFSETS_COPIES])
    (reply,) = await admin.describe_configs(
        [ConfigResource(ConfigResourceType.BROKER, str(node), wanted)]
    )
    # There are no entries for a user who may not read the broker's settings.
    entries = reply.to_object()["resources"][0]["config_entries"]
    copies = {entry["config_names"]: int(entry["config_value"]) for entry in entries}
    return max(copies.get(_DEFAULT_COPIES, 1), min(copies.get(_OFFSETS_COPIES, 1), _DURABLE_COPIES))


async def _create(admin: AIOKafkaAdminClient, topics: Sequence[WantedTopic], copies: int) -> None:
    durable = {"min.insync.replicas": "2"} if copies >= _DURABLE_COPIES else {}
    reply = await admin.create_topics(
        [NewTopic(name, count, copies, None, config | durable) for name, count, config in topics]
    )
    for name, code, message in reply.topic_errors:
        error = for_code(code)
        if not code or error is TopicAlreadyExistsError:
            continue
        refusal = f"Kafka refuses to create {name}: {message or error.__name__}"
        if error is InvalidReplicationFactorError:
            raise _TooFewBrokersError(refusal)
        raise OutageError(refusal) if error.retriable else MeshstreamError(refusal)
