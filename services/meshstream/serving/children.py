"""`meshstream serve` as a child process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import httpx
from pydantic import SecretStr

from meshstream.serving.services import service_names
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.settings import Settings

# Processes share the cores already; a thread pool in each would only spin against the others.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
# glibc would hand a batch's memory back to the system, and fault it in again for the next.
_KEEPING_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_TOP_PAD_": str(64 << 20),
}
STOP_SECONDS = 25


def spawn(
    names: Sequence[str], settings: Settings, log: IO[bytes] | None = None
) -> "subprocess.Popen[bytes]":
    """Start services that stop when this process does, even if it is killed."""
    return subprocess.Popen(
        [sys.executable, "-m", "meshstream", "serve", *names, "--supervised"],
        stdin=subprocess.PIPE,
        stderr=log,
        env={**_ONE_THREAD, **_KEEPING_MEMORY, **os.environ, **_variables(settings)},
        # Ctrl-C goes to the parent alone, which then stops its children in good order.
        # A new session would do that too, but Linux compares priorities only within one.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # The same, on Windows.
    )


def stop(processes: Iterable["subprocess.Popen[bytes]"], seconds: float = STOP_SECONDS) -> None:
    """By closing their standard input, since on Windows `terminate` lets nothing tidy up."""
    processes = list(processes)
    for process in processes:
        assert process.stdin
        process.stdin.close()
    deadline = time.monotonic() + seconds
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _variables(settings: Settings) -> dict[str, str]:
    """Settings travel in the environment, since anyone can read a command line."""
    variables = {}
    for name in settings.model_fields_set:
        value = getattr(settings, name)
        if isinstance(value, SecretStr):
            value = value.get_secret_value()
        elif isinstance(value, list):
            value = "|".join(value)
        variables[f"MESHSTREAM_{name.upper()}"] = "" if value is None else str(value)
    return variables


class Services:
    """Services that `running` started."""

    def __init__(
        self, names: list[str], process: "subprocess.Popen[bytes]", targets: Path, log: Path
    ) -> None:
        self.names = names
        self.process = process
        self.targets = targets
        self._log = log

    def log(self) -> str:
        return self._log.read_text("utf-8", errors="replace")

    def addresses(self) -> dict[tuple[str, int], str]:
        """The URL that has /metrics, /healthz and /readyz, by service name and process id."""
        found = {}
        for path in self.targets.glob("*.json"):
            name, pid, _ = path.name.split(".")
            try:
                found[name, int(pid)] = f"http://{json.loads(path.read_bytes())[0]['targets'][0]}"
            except FileNotFoundError:
                continue
        return found

    def wait_until_ready(self, seconds: float = 300) -> None:
        deadline = time.monotonic() + seconds
        with httpx.Client(trust_env=False, verify=False) as client:  # Plain HTTP: skip loading CAs.
            while waiting := self._unready(client):
                if self.process.poll() is not None or time.monotonic() > deadline:
                    said = "\n".join(self.log().splitlines()[-20:])
                    raise MeshstreamError(f"{', '.join(waiting)} did not get ready:\n{said}")
                time.sleep(0.2)

    def _unready(self, client: httpx.Client) -> list[str]:
        waiting = list(self.names)
        for (name, _), url in self.addresses().items():
            try:
                if name in waiting and client.get(f"{url}/readyz").is_success:
                    waiting.remove(name)
            except httpx.TransportError:
                continue
        return waiting


@contextmanager
def running(settings: Settings, *names: str, wait: bool = True) -> Iterator[Services]:
    """Run `meshstream serve NAME...` (`all` if none) from when it is ready until the block ends."""
    services = service_names(names or ["all"])
    with tempfile.TemporaryDirectory(prefix="meshstream-serve-") as scratch:
        targets = settings.metrics_targets or Path(scratch, "targets")
        log = Path(scratch, "log")
        with log.open("ab") as file:
            process = spawn(
                services, settings.model_copy(update={"metrics_targets": targets}), file
            )
        try:
            started = Services(services, process, targets, log)
            if wait:
                started.wait_until_ready()
            yield started
        finally:
            stop([process], STOP_SECONDS + 5)
