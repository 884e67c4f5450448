"""The services by name, and the running of one in this process."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name

from meshstream.steps import OTHER_SERVICES, STEPS
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.runtime.health import monitored
from meshstream_shared.runtime.logs import configure_logs
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.heartbeats import beating

log = logging.getLogger(__name__)

STAGES = {step.name: step for step in STEPS}
REFUSED = 78
"""A supervised service's exit status for a fault that no restart mends (sysexits' EX_CONFIG)."""


def service_names(names: Iterable[str]) -> list[str]:
    """Spell out `all`. A name given twice is two replicas."""
    services = [each for name in names for each in (STAGES if name == "all" else [name])]
    for name in services:
        if name not in STAGES and name not in OTHER_SERVICES:
            choices = ", ".join(["all", *STAGES, *OTHER_SERVICES])
            raise MeshstreamError(f"There is no service named {name!r}. Choose from: {choices}.")
    return services


def needs_supervisor(names: Sequence[str]) -> bool:
    """Several do. So does a scoreboard on Windows, where it cannot start itself afresh."""
    return len(names) > 1 or (sys.platform == "win32" and "scoreboard" in names)


def run_service(name: str, settings: Settings, supervised: bool = False) -> None:
    """Serve until a signal. Failures go to the log, so that a JSON log stays JSON."""
    configure_logs(name, settings)
    try:
        with monitored(name, settings), beating(name, settings):
            if name in STAGES:
                resolve_name("meshstream.serving.worker:serve")(STAGES[name], settings)
            else:
                resolve_name(f"meshstream.{name}:serve")(settings)
    except KeyboardInterrupt:
        pass
    except MeshstreamError as error:
        log.error("%s", error)
        sys.exit(REFUSED if supervised else 1)
    except Exception:
        log.exception("Stopped by an error")
        sys.exit(1)
    log.info("Stopped")


def stop_with_parent() -> None:
    """Stop when standard input closes, as it does however the parent process ends."""
    pipe = 0
    if sys.platform == "win32":
        # There, loading NumPy or SciPy hangs while a thread reads standard input itself.
        pipe = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    else:
        # After `stty tostop`, the terminal would freeze this background job at its first message.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)

    def watch() -> None:
        while os.read(pipe, 1024):
            pass
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
