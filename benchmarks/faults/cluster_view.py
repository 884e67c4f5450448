"""The cluster's state, as its metadata gives it."""

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource

from tests.support.other_client import PATIENCE_SECONDS, client_config, wait_for


def wait_until_dropped(cluster, broker):
    """Return once the other nodes have given this one up, and lead its partitions."""
    witness = next(each for each in cluster.brokers if each is not broker)
    _wait_for_metadata(witness, lambda metadata: broker.node_id not in metadata.brokers)


def wait_until_in_sync(cluster):
    """Return once each partition has three copies in sync, so that any node can be spared."""

    def in_sync(metadata):
        partitions = (
            each for topic in metadata.topics.values() for each in topic.partitions.values()
        )
        return all(len(partition.isrs) == len(cluster.brokers) for partition in partitions)

    for broker in cluster.brokers:
        _wait_for_metadata(broker, in_sync)


def _wait_for_metadata(broker, condition):
    def holds():
        # A new client asks the node that it is given, where an old one might ask a frozen node.
        admin = AdminClient({"bootstrap.servers": broker.address, "log_level": 0})
        try:
            return condition(admin.list_topics(timeout=5))
        except KafkaException:
            return False

    wait_for(holds)


def postpone_compaction(settings, topic):
    """Keep the topic's superseded revisions for a day, so that they can be counted."""
    entry = ConfigEntry(
        "min.compaction.lag.ms", str(24 * 3600 * 1000), incremental_operation=AlterConfigOpType.SET
    )
    resource = ConfigResource(ConfigResource.Type.TOPIC, topic, incremental_configs=[entry])
    admin = AdminClient(client_config(settings))
    admin.incremental_alter_configs([resource])[resource].result(PATIENCE_SECONDS)
