"""Started aiokafka clients, configured so that they lose nothing and fail with a clear cause."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaError

from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.runtime.tls import client_context
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.empty_markers import skip_empty_markers
from meshstream_shared.streaming.fetched_batches import mend_batch_reading

CONNECT_SECONDS = 8
REQUEST_SECONDS = 40
CLOSE_SECONDS = 3
RETRY_SECONDS = 1
LARGEST_MESSAGE = 8 << 20
USUAL_BATCH_BYTES = 512 << 10
_ASK_AGAIN_SECONDS = 0.1

_Answer = TypeVar("_Answer")

# With no handler, Python would print aiokafka's every retry over a command's own message.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())
skip_empty_markers()
mend_batch_reading()


def broker_of(settings: Settings) -> str:
    if not settings.broker:
        raise MeshstreamError(
            "No broker was given. Pass --broker HOST:PORT or set MESHSTREAM_BROKER."
        )
    return settings.broker


def security_options(settings: Settings) -> dict[str, Any]:
    """aiokafka's keywords for TLS and SASL."""
    user, password = settings.kafka_username, settings.kafka_password
    if (user is None) != (password is None):
        raise MeshstreamError("Set both MESHSTREAM_KAFKA_USERNAME and MESHSTREAM_KAFKA_PASSWORD.")
    tls = settings.kafka_tls
    if tls is None:
        tls = bool(user or settings.kafka_ca_file or settings.kafka_cert_file)
    options: dict[str, Any] = {
        "security_protocol": ("SASL_" if user else "") + ("SSL" if tls else "PLAINTEXT"),
        "ssl_context": _tls_context(settings) if tls else None,
    }
    if password:
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = user
        options["sasl_plain_password"] = password.get_secret_value()
    return options


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = client_context(settings.kafka_ca_file)
        if settings.kafka_cert_file:
            # Without a password here, OpenSSL would stop a service to ask for one.
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file, password="")
    except ssl.SSLError as error:
        raise MeshstreamError(
            f"Cannot read Kafka's TLS files ({error}). They must be PEM, and the key unencrypted."
        ) from error
    return context


@contextmanager
def outages(settings: Settings) -> Iterator[None]:
    """Turn aiokafka's errors and expired timeouts into an OutageError."""
    try:
        yield
    except (KafkaError, TimeoutError) as error:
        raise OutageError(f"Kafka at {settings.broker} failed: {_cause(error)}.") from error


async def with_retries(request: Callable[[], Awaitable[_Answer]]) -> _Answer:
    """Ask again while the error is a passing one, as when a coordinator is new or has moved."""
    async with asyncio.timeout(REQUEST_SECONDS):
        while True:
            try:
                return await request()
            except KafkaError as error:
                if not error.retriable:
                    raise
            await asyncio.sleep(_ASK_AGAIN_SECONDS)


def _cause(error: BaseException) -> str:
    return str(error).rstrip(".") or "no answer in time"


async def _connection_options(settings: Settings) -> dict[str, Any]:
    """Find a server that lets us in. aiokafka would try them in turn and hide the cause."""
    security = security_options(settings)

    async def greet(host: str, port: int) -> str:
        connection = await create_conn(host, port, **security)
        connection.close()
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

    hosts = collect_hosts(broker_of(settings))
    greetings = [asyncio.create_task(greet(host, port)) for host, port, _ in hosts]
    try:
        for greeting in asyncio.as_completed(greetings, timeout=CONNECT_SECONDS):
            try:
                server = await greeting
            except (OSError, KafkaError) as error:
                cause = _cause(error)
            else:
                timeout = REQUEST_SECONDS * 1000
                return {**security, "bootstrap_servers": server, "request_timeout_ms": timeout}
    finally:
        abandon(greetings)
    raise OutageError(
        f"Cannot reach Kafka at {settings.broker} over {security['security_protocol']}: {cause}. "
        "Check that it is running, and the MESHSTREAM_KAFKA_* settings if it needs TLS or SASL."
    )


@asynccontextmanager
async def _started(
    settings: Settings, start: Callable[[], Awaitable[None]], *stops: Callable[[], Awaitable[None]]
) -> AsyncIterator[None]:
    with outages(settings):
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                await start()
            yield
        finally:
            for stop in stops:
                # A polite stop waits for the broker, which may never come back.
                stopping = asyncio.ensure_future(stop())
                await asyncio.wait([stopping], timeout=CLOSE_SECONDS)
                abandon([stopping])


def abandon(futures: Iterable["asyncio.Future[Any]"]) -> None:
    """Stop waiting for these, and keep asyncio from reporting how each of them failed."""
    for future in futures:
        future.cancel()
        future.add_done_callback(lambda ended: ended.cancelled() or ended.exception())


@asynccontextmanager
async def open_producer(settings: Settings, **options: Any) -> AsyncIterator[AIOKafkaProducer]:
    """An idempotent producer. Await each delivery: `send` only enqueues."""
    defaults = {
        "enable_idempotence": True,
        "compression_type": "zstd",
        "max_batch_size": USUAL_BATCH_BYTES,
        "max_request_size": LARGEST_MESSAGE,
    }
    producer = AIOKafkaProducer(**await _connection_options(settings) | defaults | options)
    async with _started(settings, producer.start, producer.stop, producer.client.close):
        yield producer


@asynccontextmanager
async def open_consumer(
    settings: Settings, *topics: str, **options: Any
) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer of committed records that starts at the beginning and commits only when told."""
    session_ms = int(settings.session_seconds * 1000)
    defaults = {
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
        "session_timeout_ms": session_ms,
        "heartbeat_interval_ms": min(3000, session_ms // 3),
        # A join waits this long for the others' batches, and must end before its request does.
        "rebalance_timeout_ms": (REQUEST_SECONDS - 10) * 1000,
    }
    consumer = AIOKafkaConsumer(*topics, **await _connection_options(settings) | defaults | options)
    async with _started(settings, consumer.start, consumer.stop):
        yield consumer


@asynccontextmanager
async def open_admin(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**await _connection_options(settings))
    async with _started(settings, admin.start, admin.close):
        yield admin
