"""Kafka's transactions, bounded in time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

from aiokafka import AIOKafkaProducer
from aiokafka.errors import IllegalOperation, KafkaError

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import REQUEST_SECONDS, open_producer
from meshstream_shared.streaming.topics import group_name

RECORDS_PER_TRANSACTION = 1000
"""An open transaction holds up the readers of its topics, so each is kept short."""
ABORT_SECONDS = 10


def open_sole_producer(
    settings: Settings, name: str
) -> AbstractAsyncContextManager[AIOKafkaProducer]:
    """A transactional producer. Starting it fences the last one of that name, wherever it runs."""
    return open_producer(
        settings,
        transactional_id=group_name(settings, name),
        transaction_timeout_ms=REQUEST_SECONDS * 1000,
        linger_ms=5,
    )


@asynccontextmanager
async def transaction(
    producer: AIOKafkaProducer, seconds: float = REQUEST_SECONDS
) -> AsyncIterator[None]:
    """Commit on leaving, or abort on any exception. Await every delivery inside it."""
    try:
        async with asyncio.timeout(seconds):
            await producer.begin_transaction()
            yield
            await producer.commit_transaction()
    except BaseException as error:
        # If this fails as well, the broker aborts the transaction when it times out.
        with suppress(Exception):
            await asyncio.wait_for(producer.abort_transaction(), ABORT_SECONDS)
        if isinstance(error, AssertionError | IllegalOperation):
            # This is how aiokafka reports a producer that failed between two calls.
            raise KafkaError(f"the transaction was cut short ({error})") from error
        raise
