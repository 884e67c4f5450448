"""One feeder of NLM's files at a time, across machines."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import for_code

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_admin, open_consumer, with_retries
from meshstream_shared.streaming.topics import FEEDS, ensure_topics, group_name, topic_name

NAME = "feeder"
_LONGEST_POLL_INTERVAL_MS = 2**31 - 1


@asynccontextmanager
async def take_turn(settings: Settings, on_wait: Callable[[str], None]) -> AsyncIterator[None]:
    """Wait to be the only member of the feeders' group, which Kafka drops a dead feeder from.

    One that froze may wake after losing its turn, so its writes must be fenced as well.
    """
    await ensure_topics(settings, [FEEDS])
    group = group_name(settings, NAME)
    waiting = False
    while True:
        if not await _count_members(settings, group):
            async with open_consumer(
                settings,
                topic_name(settings, FEEDS),
                group_id=group,
                auto_offset_reset="latest",
                max_poll_interval_ms=_LONGEST_POLL_INTERVAL_MS,
            ):
                if await _count_members(settings, group) == 1:
                    yield
                    return
        if not waiting:
            on_wait("Another feeder is sending NLM's files to these topics; waiting for it.")
            waiting = True
        # Uneven, so that two that joined together do not do so again.
        await asyncio.sleep(random.uniform(0.2, 1))


async def _count_members(settings: Settings, group: str) -> int:
    async with open_admin(settings) as admin:
        return await with_retries(lambda: _ask_member_count(admin, group))


async def _ask_member_count(admin: AIOKafkaAdminClient, group: str) -> int:
    (reply,) = await admin.describe_consumer_groups([group])
    (described,) = reply.to_object()["groups"]
    if code := described["error_code"]:
        raise for_code(code)(group)
    return len(described["members"])
