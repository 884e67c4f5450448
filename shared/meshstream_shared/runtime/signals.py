"""Ending a service in good order."""

import asyncio
import signal


def cancel_on_signal() -> None:
    """Have Ctrl-C and SIGTERM cancel the running task, once, so that it can tidy up."""
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: task.cancelling() or task.cancel()
        )
