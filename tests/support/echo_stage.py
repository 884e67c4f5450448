"""The real relay around a stage that only copies, so that a test of delivery needs no model.

As a program, it is a worker that dies without a word on a message that says `poison`.
"""

import asyncio
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.settings import load_settings
from meshstream_shared.streaming.dead_letters import dead_letter
from meshstream_shared.streaming.messages import Origin, Outgoing
from meshstream_shared.streaming.relay import Relay
from meshstream_shared.streaming.routes import Link

FIRST = Link("first", "new", "copied")
SECOND = Link("second", "copied", "enriched", upstream="first")


class Echo:
    def __init__(self, link, on_batch=len):
        self._link = link
        self._on_batch = on_batch

    def __call__(self, messages):
        self._on_batch(messages)
        return [Outgoing(self._link.writes, m.key, m.value, [], self._origin(m)) for m in messages]

    def prepare(self, messages):
        if os.environ.get("DIE_IN_LOADING"):
            os.kill(os.getpid(), signal.SIGKILL)

    def set_aside(self, message, error):
        return dead_letter(self._link.service, message, self._origin(message), message.value, error)

    def _origin(self, message):
        return Origin.carried_by(message) if self._link.upstream else Origin.at(message)


def echo_relay(settings, link, on_batch=len):
    return Relay(settings, link, Echo(link, on_batch), ServiceMetrics(link.service))


@contextmanager
def echoing(settings, link, on_batch=len):
    """Runs in an event loop of its own, as a relay must."""
    stopping = False

    async def run():
        task = asyncio.create_task(echo_relay(settings, link, on_batch).run())
        while not (stopping or task.done()):
            await asyncio.sleep(0.02)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(asyncio.run, run())
        try:
            yield
        finally:
            stopping = True
            running.result()


def _die_on_poison(messages):
    if any(message.value == b"poison" for message in messages):
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    asyncio.run(echo_relay(load_settings(), FIRST, _die_on_poison).run())
