"""docker-compose.yml as Compose itself reads it, and its services as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import MESHSTREAM
from tests.support.other_client import wait_for
from tests.support.quick import skip_if_quick
from tests.support.reference import ROOT

SECRETS = {
    "ELASTIC_PASSWORD": "an-elastic-password",
    "GRAFANA_PASSWORD": "a-grafana-password",
    "MESHSTREAM_GATEWAY_TOKEN": "a-gateway-token",
}
_VERSION = "5.5.1"


def _compose_program():
    skip_if_quick("Compose")
    prefix = ROOT / ".cache" / f"docker-compose-{_VERSION}"
    if not list(prefix.rglob("docker-compose")):
        if not shutil.which("micromamba"):
            pytest.skip("fetching Compose needs `micromamba`")
        package = ["-c", "conda-forge", f"docker-compose={_VERSION}"]
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, *package], check=True)
    return next(path for path in prefix.rglob("docker-compose") if path.is_file())


def compose_config(variables):
    """Compose's verdict on the file under these variables alone. It needs no engine."""
    command = [_compose_program(), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def services_under(variables):
    done = compose_config(variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.replace("$$", "$"))["services"]


class Container:
    """A service's command, environment and health check, with only the addresses moved.

    `moved` maps its folders and ports to this machine's. A port that it lacks is an error.
    """

    def __init__(self, service, moved, log):
        self._service = service
        self._log = log
        self.moved = moved
        given = service.get("environment", {}).items()
        self.environment = {name: self._here(value) for name, value in given if value is not None}

    def _here(self, text):
        text = re.sub(r"\b(kafka|elasticsearch)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        return self.moved.get(text) or re.sub(
            r"(?<=127\.0\.0\.1[:/])\d+", lambda port: self.moved[port[0]], text
        )

    def start(self, stack, program=MESHSTREAM, **further):
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*program, *self._service["command"]],
                env={"PATH": os.defpath, "HOME": str(self._log.parent)}
                | self.environment
                | further,
                stdout=log,
                stderr=log,
            )
        stack.callback(self.process.wait)
        stack.callback(self.process.kill)
        return self

    def log(self):
        return self._log.read_text()

    def wait_until_healthy(self):
        # The log first, as each health check costs a Python's start.
        wait_for(lambda: self.process.poll() is not None or '"Ready"' in self.log())
        assert self.process.poll() is None, self.log()
        wait_for(self.is_healthy)

    def is_healthy(self):
        kind, *command = map(self._here, self._service["healthcheck"]["test"])
        command = [sys.executable if word == "python" else word for word in command]
        environment = {"PATH": os.environ["PATH"]} | self.environment
        done = subprocess.run(
            command, shell=kind == "CMD-SHELL", env=environment, capture_output=True
        )
        return done.returncode == 0
