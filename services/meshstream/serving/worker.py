"""One stage as a process between two topics."""

import asyncio
import logging
import os
import sys
from contextlib import suppress
from typing import Any

from aiokafka.errors import KafkaError

from meshstream.serving.bundle_cache import BundleCache
from meshstream.serving.handler import StageHandler
from meshstream.steps import STEPS, Step
from meshstream_shared.errors import OutageError
from meshstream_shared.runtime.health import KAFKA, readiness
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.runtime.signals import cancel_on_signal
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import RETRY_SECONDS, broker_of
from meshstream_shared.streaming.relay import Relay
from meshstream_shared.streaming.routes import Link
from meshstream_shared.streaming.topics import NEW

# Where the stages share cores, the later ones finish their work before the first lets more in.
# Otherwise a backlog builds up before the ranker, which ends by clearing it on one core.
_FIRST_STAGES_NICENESS = 5


def serve(step: Step, settings: Settings) -> None:
    broker_of(settings)
    if step.reads == NEW and sys.platform != "win32":
        os.nice(_FIRST_STAGES_NICENESS)
    with suppress(asyncio.CancelledError):
        asyncio.run(_serve(step, settings))


def _report_unless_kafkas(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A failed producer repeats its error in futures of its own; the relay has reported it."""
    if not isinstance(context.get("exception"), KafkaError):
        loop.default_exception_handler(context)


async def _serve(step: Step, settings: Settings) -> None:
    cancel_on_signal()
    asyncio.get_running_loop().set_exception_handler(_report_unless_kafkas)
    metrics = ServiceMetrics(step.name)
    while True:
        try:
            bundles = await asyncio.to_thread(BundleCache, step, settings)
            break
        except OutageError as error:
            readiness.waiting(str(error), "stage")
            await asyncio.sleep(RETRY_SECONDS)
    metrics.use_model(bundles.own_id)
    readiness.waiting("Joining the consumer group.", KAFKA, logging.INFO)
    readiness.ready("stage")
    handler = StageHandler(step, bundles, metrics)
    await Relay(settings, link_of(step), handler, metrics).run()


def link_of(step: Step) -> Link:
    upstream = next((each.name for each in STEPS if each.writes == step.reads), None)
    return Link(step.name, step.reads, step.writes, upstream)
