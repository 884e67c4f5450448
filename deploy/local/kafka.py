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
JAVA = ["java", "-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
PATIENCE_SECONDS = 180
ONE_SMALL_NODE = {
    "process.roles": "broker,controller",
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
    # Trimmed segments leave the disk within seconds, where the defaults take six minutes.
    "log.initial.task.delay.ms": 1000,
    "log.retention.check.interval.ms": 1000,
    "log.segment.delete.delay.ms": 1000,
    "num.network.threads": 1,
    "num.io.threads": 2,
    # After a kill, the controller turns the new process away until the old one's session ends.
    "broker.session.timeout.ms": 6000,
    "broker.heartbeat.interval.ms": 500,
}


class BrokerError(Exception):
    """The broker cannot be fetched, started or stopped."""


def missing_tool() -> str | None:
    """The program that this machine lacks for running a broker, if any."""
    needed = ["java"] if _jar_folder().is_dir() else ["java", "mvn"]
    return next((tool for tool in needed if not shutil.which(tool)), None)


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def new_cluster_id() -> str:
    return base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")


class Broker:
    """One node, both broker and controller. It keeps its ports and data from start to start.

    `ports` has one for each listener: PLAINTEXT, CONTROLLER and any other protocol's name.
    """

    def __init__(
        self,
        folder: Path,
        node_id: int,
        ports: Mapping[str, int],
        properties: Mapping[str, object],
    ) -> None:
        self.node_id = node_id
        self.addresses = {name: f"127.0.0.1:{port}" for name, port in ports.items()}
        self.address = self.addresses["PLAINTEXT"]
        self.data = folder / "data"
        self._log = folder / "broker.log"
        self._config = folder / "server.properties"
        self._java = [*JAVA, "-cp", str(_fetch_jars() / "*")]
        self.process: subprocess.Popen[bytes] | None = None
        protocols = {name: name for name in ports} | {"CONTROLLER": "PLAINTEXT"}
        config = {
            **ONE_SMALL_NODE,
            "node.id": node_id,
            "log.dirs": self.data.as_posix(),
            "listeners": ",".join(f"{name}://{at}" for name, at in self.addresses.items()),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "controller.quorum.voters": f"{node_id}@{self.addresses['CONTROLLER']}",
            **properties,
        }
        folder.mkdir(exist_ok=True)
        self._config.write_text("".join(f"{name}={value}\n" for name, value in config.items()))

    def format_storage(self, cluster_id: str) -> None:
        tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}"]
        _run([*self._java, *tool, "--config", str(self._config)])

    def start(self) -> None:
        self.launch()
        self.wait_until_started()

    def launch(self) -> None:
        """Start without waiting. No node finishes starting until most of its cluster runs."""
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*self._java, "kafka.Kafka", str(self._config)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Ctrl-C reaches the clients first, so that they can say goodbye.
                start_new_session=True,
            )

    def wait_until_started(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while b"Kafka Server started" not in self._log.read_bytes():
            if not self.process or self.process.poll() is not None or time.monotonic() > deadline:
                raise self._give_up("start")
            time.sleep(0.1)

    def stop(self) -> None:
        """Shut down cleanly, which hands its partitions to the other nodes first."""
        if self.process:
            self.process.terminate()
            self.resume()
            try:
                self.process.wait(PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                raise self._give_up("stop") from None

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def pause(self) -> None:
        """Freeze it, which looks like a cut network to its clients and peers."""
        if self.process:
            self.process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        if self.process:
            self.process.send_signal(signal.SIGCONT)

    def _give_up(self, action: str) -> BrokerError:
        self.kill()
        tail = self._log.read_text(errors="replace")[-3000:]
        return BrokerError(f"Kafka did not {action}:\n{tail}")


@contextmanager
def local_broker(
    secure: Sequence[str] = (), properties: Mapping[str, object] | None = None
) -> Iterator[Broker]:
    """A started broker, whose data goes when it does.

    `secure` names further listeners by protocol, such as SASL_SSL; `properties` sets them up.
    """
    listeners = ["PLAINTEXT", "CONTROLLER", *secure]
    ports = dict(zip(listeners, free_ports(len(listeners)), strict=True))
    with tempfile.TemporaryDirectory(prefix="meshstream-kafka-") as folder:
        broker = Broker(Path(folder), 1, ports, properties or {})
        broker.format_storage(new_cluster_id())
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
