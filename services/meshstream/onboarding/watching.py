"""The demo at a pace that can be followed in a browser."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from meshstream.gateway.local_live import LocalLive
from meshstream.gateway.server import Gateway
from meshstream.onboarding.isolation import workers
from meshstream.onboarding.tour import show_score, show_week
from meshstream.pipeline import Pipeline
from meshstream.simulation.kafka import kafka_stream
from meshstream.simulation.local import LocalStream
from meshstream.simulation.schedule import Stream, run_weeks
from meshstream.simulation.weeks import Week
from meshstream_shared.records import Citation, Enriched
from meshstream_shared.runtime.signals import cancel_on_signal
from meshstream_shared.settings import Settings


def watch(
    settings: Settings,
    listener: socket.socket,
    pipeline: Pipeline,
    weeks: Sequence[Week],
    week_seconds: float,
) -> None:
    services = workers(settings, "all", "scoreboard") if settings.broker else nullcontext()
    with services, suppress(asyncio.CancelledError):
        gateway = Gateway(settings, listener, pipeline)
        asyncio.run(_watch(settings, gateway, weeks, week_seconds))


async def _watch(
    settings: Settings, gateway: Gateway, weeks: Sequence[Week], week_seconds: float
) -> None:
    cancel_on_signal()

    async def play() -> None:
        print(f"\nOpen {gateway.url} to watch. Ctrl-C stops.\n", flush=True)
        await gateway.live.following.wait()
        async with _stream(settings, gateway) as stream:
            show_score(await run_weeks(weeks, stream, week_seconds, show_week))
        print(f"The page stays up at {gateway.url} until Ctrl-C.", flush=True)

    await asyncio.gather(gateway.run(), play())


def _stream(settings: Settings, gateway: Gateway) -> AbstractAsyncContextManager[Stream]:
    live = gateway.live
    if not isinstance(live, LocalLive):
        return kafka_stream(settings)

    async def enrich(citations: Sequence[Citation]) -> list[Enriched]:
        annotated = await live.annotator.annotate(citations)
        live.add(annotated)
        return [record for record in annotated.records if isinstance(record, Enriched)]

    return nullcontext(LocalStream(enrich, live.answer))
