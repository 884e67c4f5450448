"""The gateway as a server."""

import asyncio
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from meshstream.canary import canary
from meshstream.gateway.annotator import Annotator
from meshstream.gateway.api import create_app
from meshstream.gateway.guard import Guard, is_loopback
from meshstream.gateway.kafka_live import KafkaLive
from meshstream.gateway.local_live import LocalLive
from meshstream.packing import open_model
from meshstream.pipeline import Pipeline
from meshstream.screening.syntax import MAX_QUERY_CHARACTERS
from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.runtime.health import readiness
from meshstream_shared.runtime.signals import cancel_on_signal
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import RETRY_SECONDS

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
# A query travels in the address, where a curly quote takes nine bytes.
_MAX_HEAD_BYTES = 9 * MAX_QUERY_CHARACTERS + 2**16


def serve(settings: Settings) -> None:
    with listening(settings) as listener, suppress(asyncio.CancelledError):
        asyncio.run(_serve(settings, listener))


def listening(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    if not is_loopback(host) and not settings.gateway_token:
        raise MeshstreamError(
            f"Listening on {host} opens the gateway to other machines, which needs a token. "
            "Set MESHSTREAM_GATEWAY_TOKEN, for example to what `openssl rand -hex 16` prints."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise MeshstreamError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another --port."
        ) from error


class Gateway:
    def __init__(self, settings: Settings, listener: socket.socket, pipeline: Pipeline) -> None:
        self.annotator = Annotator(pipeline)
        self.live = (
            LocalLive(self.annotator, settings.scoreboard_capacity)
            if not settings.broker
            else KafkaLive(settings)
        )
        host, port = listener.getsockname()[:2]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        token = settings.gateway_token.get_secret_value() if settings.gateway_token else None
        config = uvicorn.Config(
            Guard(create_app(settings, self.live, self.annotator), token),
            http="h11",
            h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        self._server = _Server(config)
        self._listener = listener

    async def run(self) -> None:
        """Serve until cancelled, and then finish the requests in hand."""
        serving = asyncio.create_task(self._server.serve([self._listener]))
        try:
            await asyncio.gather(self.live.run(), asyncio.shield(serving))
        finally:
            self.live.listeners.close()
            self._server.should_exit = True
            await asyncio.wait([serving])


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would raise the signal again, which ends the process before it has tidied up.
        yield


async def _serve(settings: Settings, listener: socket.socket) -> None:
    cancel_on_signal()
    gateway = Gateway(settings, listener, await _pipeline(settings))
    log.info("The page is at %s", gateway.url)
    readiness.ready()
    await gateway.run()


async def _pipeline(settings: Settings) -> Pipeline:
    bundle = open_model(settings)
    while True:
        try:
            pipeline = await asyncio.to_thread(Pipeline, bundle, settings)
            # Compiles the kernels, so that the first caller does not wait for that.
            await asyncio.to_thread(pipeline.enrich, [canary(bundle.id).citation], True)
        except OutageError as error:
            readiness.waiting(str(error))
            await asyncio.sleep(RETRY_SECONDS)
        else:
            return pipeline
