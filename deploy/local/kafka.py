"""A throwaway Apache Kafka broker on loopback, for tests and demos. Needs Java 17 and Maven.

`python -m deploy.local.kafka -- COMMAND...` runs COMMAND with MESHSTREAM_BROKER set to it.
"""

import base64
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

POM = Path(__file__).with_name("kafka-pom.xml")
CACHE = Path(__file__).resolve().parents[2] / ".cache"
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
# A short-lived broker that shares its cores is better off without the optimizing compiler.
JAVA = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
START_SECONDS = 180
ONE_SMALL_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.cleaner.backoff.ms": 1000,
    "log.index.size.max.bytes": 1 << 20,
    "num.network.threads": 1,
    "num.io.threads": 2,
    # After a kill, the controller turns the new process away until the old one's session ends.
    "broker.session.timeout.ms": 6000,
    "broker.heartbeat.interval.ms": 500,
}


class BrokerError(Exception):
    """The broker cannot be fetched or started."""


def missing_tool() -> str | None:
    """The program that this machine lacks for running a broker, if any."""
    needed = ["java"] if _jar_folder().is_dir() else ["java", "mvn"]
    return next((tool for tool in needed if not shutil.which(tool)), None)


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Broker:
    """One node. It keeps its ports and data across `kill` and `start`.

    `secure` names further listeners by protocol, such as SASL_SSL; `properties` sets them up.
    """

    def __init__(
        self,
        folder: Path,
        secure: Sequence[str] = (),
        properties: Mapping[str, object] | None = None,
    ) -> None:
        names = ["PLAINTEXT", "CONTROLLER", *secure]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.addresses = {name: f"127.0.0.1:{port}" for name, port in ports.items()}
        self.address = self.addresses["PLAINTEXT"]
        self.process: subprocess.Popen[bytes] | None = None
        self.data = folder / "data"
        self._log = folder / "broker.log"
        self._config = folder / "server.properties"
        config = {
            **ONE_SMALL_NODE,
            "log.dirs": self.data.as_posix(),
            "listeners": ",".join(f"{name}://{at}" for name, at in self.addresses.items()),
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{name}:{name}" for name in ["PLAINTEXT", *secure])]
            ),
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            **(properties or {}),
        }
        self._config.write_text("".join(f"{name}={value}\n" for name, value in config.items()))
        self._java = [*JAVA, "-cp", str(_fetch_jars() / "*")]
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        format_storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
        _run([*self._java, *format_storage, "--config", str(self._config)])

    def start(self) -> None:
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*self._java, "kafka.Kafka", str(self._config)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Ctrl-C reaches the clients first, so that they can say goodbye.
                start_new_session=True,
            )
        deadline = time.monotonic() + START_SECONDS
        while b"Kafka Server started" not in (said := self._log.read_bytes()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise BrokerError(f"Kafka did not start:\n{said[-3000:].decode(errors='replace')}")
            time.sleep(0.1)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()


@contextmanager
def local_broker(
    secure: Sequence[str] = (), properties: Mapping[str, object] | None = None
) -> Iterator[Broker]:
    """A started broker, whose data goes when it does."""
    with tempfile.TemporaryDirectory(prefix="meshstream-kafka-") as folder:
        broker = Broker(Path(folder), secure, properties)
        try:
            broker.start()
            yield broker
        finally:
            broker.kill()


def _jar_folder() -> Path:
    return CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"


def _fetch_jars() -> Path:
    if tool := missing_tool():
        raise BrokerError(f"A local broker needs Java 17 and Maven, and `{tool}` is not on PATH.")
    jars = _jar_folder()
    if not jars.is_dir():
        print("Fetching Apache Kafka with Maven (45 MB, once)", file=sys.stderr)
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fetched = Path(scratch, "jars")
            _run(["mvn", "-q", "-B", "-f", str(POM), COPY_JARS, f"-DoutputDirectory={fetched}"])
            try:
                fetched.rename(jars)
            except OSError:
                if not jars.is_dir():  # Otherwise a parallel run got there first.
                    raise
    return jars


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BrokerError(f"{command[0]} failed:\n{(done.stdout + done.stderr)[-3000:]}")


def main(command: list[str]) -> int:
    if not command:
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with local_broker() as broker:
            print(f"Kafka is listening on {broker.address}", file=sys.stderr)
            environment = {**os.environ, "MESHSTREAM_BROKER": broker.address}
            with subprocess.Popen(command, env=environment) as child:
                try:
                    return child.wait()
                finally:
                    child.terminate()
                    child.wait()
    except KeyboardInterrupt:
        return 130
    except (BrokerError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    sys.exit(main(sys.argv[2:] if sys.argv[1:2] == ["--"] else sys.argv[1:]))
