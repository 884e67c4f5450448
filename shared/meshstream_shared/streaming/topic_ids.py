"""A topic's id, which tells it from an earlier topic of the same name.

Kafka drops a group's offsets with their topic. A position that is kept elsewhere needs the id, or
it would pass over the first records of a topic that was deleted and made again.
"""

from io import BytesIO
from typing import Any

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import for_code
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Schema,
    TaggedFields,
)

_METADATA = 3
# The first version of the request that has ids, from Kafka 2.8. aiokafka stops at version 5.
_VERSION = 10
_TEXT = CompactString("utf-8")
_TAGS = ("tags", TaggedFields)


class _Uuid:
    @staticmethod
    def encode(value: bytes) -> bytes:
        return value

    @staticmethod
    def decode(data: BytesIO) -> bytes:
        return data.read(16)


class _Reply(Response):  # type: ignore[misc]
    API_KEY = _METADATA
    API_VERSION = _VERSION
    _BROKERS = CompactArray(("id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS)
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("brokers", _BROKERS),
        ("cluster_id", _TEXT),
        ("controller_id", Int32),
        # What follows the one topic's id is left unread.
        ("topics", CompactArray(("error_code", Int16), ("name", _TEXT), ("id", _Uuid))),
    )


class _Body(RequestStruct):  # type: ignore[misc]
    API_KEY = _METADATA
    API_VERSION = _VERSION
    FLEXIBLE_VERSION = True
    RESPONSE_TYPE = _Reply
    SCHEMA = Schema(
        ("topics", CompactArray(("id", _Uuid), ("name", _TEXT), _TAGS)),
        ("allow_auto_topic_creation", Boolean),
        ("include_cluster_authorized_operations", Boolean),
        ("include_topic_authorized_operations", Boolean),
        _TAGS,
    )


class _Request(Request[_Body]):  # type: ignore[misc]
    API_KEY = _METADATA

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def build(self, body: type[_Body]) -> Any:
        return body([(bytes(16), self._topic, {})], False, False, False, {})


async def topic_id(admin: AIOKafkaAdminClient, name: str) -> str:
    """Empty on a cluster that is too old to say."""
    try:
        reply = await admin._send_request(_Request(name))
    except NotImplementedError:
        return ""
    ((code, _, identifier),) = reply.topics
    if code:
        raise for_code(code)(name)
    return str(identifier.hex())
