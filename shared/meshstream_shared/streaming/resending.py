"""Earlier inputs into the input topic again, and never behind a later one for their id."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import AsyncExitStack
from typing import NamedTuple

from aiokafka import AIOKafkaProducer

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import abandon
from meshstream_shared.streaming.latest_inputs import LatestInputs, input_id
from meshstream_shared.streaming.messages import Origin
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import NEW, topic_name
from meshstream_shared.streaming.transactions import (
    RECORDS_PER_TRANSACTION,
    open_sole_producer,
    transaction,
)

_BYTES_PER_TRANSACTION = 8 << 20
_RETRY_SECONDS = 0.2


class Resend(NamedTuple):
    id: str
    origin: Origin
    key: bytes | None
    value: bytes | None


class _OvertakenError(Exception):
    """Another input for one of a batch's ids has arrived since the search."""


async def resend(
    settings: Settings,
    name: str,
    records: AsyncIterable[Resend],
    inputs: LatestInputs,
    dry_run: bool = False,
) -> AsyncIterator[Resend]:
    """Send each record that is still the last input for its id, and yield it once committed.

    What is sent is itself a later input, so a second run passes it over.
    """
    async with AsyncExitStack() as stack:
        # Opened first, which aborts any transaction that a killed run left in the way.
        producer = (
            None if dry_run else await stack.enter_async_context(open_sole_producer(settings, name))
        )
        async for batch in _batches(records):
            while True:
                await inputs.catch_up()
                current = [each for each in batch if not inputs.has_later(each.id, each.origin)]
                if not (producer and current) or await _send(settings, producer, current, inputs):
                    break
                await asyncio.sleep(_RETRY_SECONDS)
            for record in current:
                yield record


async def _batches(records: AsyncIterable[Resend]) -> AsyncIterator[list[Resend]]:
    batch: list[Resend] = []
    size = 0
    async for record in records:
        batch.append(record)
        size += len(record.value or b"")
        if len(batch) == RECORDS_PER_TRANSACTION or size >= _BYTES_PER_TRANSACTION:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


async def _send(
    settings: Settings, producer: AIOKafkaProducer, batch: Sequence[Resend], inputs: LatestInputs
) -> bool:
    """A revision may arrive between the search and the send. So send, look, then commit."""
    topic, identifiers = topic_name(settings, NEW), {record.id for record in batch}
    deliveries = []
    try:
        async with transaction(producer):
            # 1. Each goes to its own partition again, where its client will send any revision.
            for each in batch:
                sent = await producer.send(topic, each.value, each.key, each.origin.partition)
                deliveries.append(sent)
            own = {(sent.partition, sent.offset) for sent in await asyncio.gather(*deliveries)}
            # 2. All that precedes them is in the log now, though it may not be committed yet.
            async for message in Scan(settings, NEW, inputs.searched, committed_only=False):
                place = (message.partition, message.offset)
                if place not in own and input_id(message) in identifiers:
                    raise _OvertakenError
    except _OvertakenError:
        return False
    finally:
        abandon(deliveries)
    return True
