"""A throwaway cluster of three Kafka brokers on loopback, which outlives the loss of any one."""

import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from deploy.local.kafka import Broker, free_ports, new_cluster_id

NODE_IDS = (1, 2, 3)
THREE_COPIES = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    "offsets.topic.replication.factor": 3,
    "transaction.state.log.replication.factor": 3,
    "transaction.state.log.min.isr": 2,
    # With three partitions, every node coordinates some groups and some transactions.
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    # A node that returns leads its partitions again within seconds, not five minutes.
    "leader.imbalance.check.interval.seconds": 5,
}


@dataclass(frozen=True)
class Cluster:
    brokers: list[Broker]

    @property
    def address(self) -> str:
        """Every node's HOST:PORT, separated by commas."""
        return ",".join(broker.address for broker in self.brokers)


@contextmanager
def local_cluster(properties: Mapping[str, object] | None = None) -> Iterator[Cluster]:
    """Three started nodes, whose data goes when they do. `properties` apply to each."""
    free = iter(free_ports(2 * len(NODE_IDS)))
    ports = {node: {"PLAINTEXT": next(free), "CONTROLLER": next(free)} for node in NODE_IDS}
    voters = ",".join(f"{node}@127.0.0.1:{ports[node]['CONTROLLER']}" for node in NODE_IDS)
    config = {**THREE_COPIES, "controller.quorum.voters": voters, **(properties or {})}
    cluster_id = new_cluster_id()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="meshstream-kafka-"))
        brokers = [Broker(Path(folder, str(node)), node, ports[node], config) for node in NODE_IDS]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda broker: broker.format_storage(cluster_id), brokers))
        for broker in brokers:
            stack.callback(broker.kill)
            broker.launch()
        for broker in brokers:
            broker.wait_until_started()
        yield Cluster(brokers)
