"""What only a cluster of several brokers shows."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from aiokafka.cluster import ClusterMetadata
from confluent_kafka import ElectionType, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from benchmarks.faults.cluster_view import wait_until_in_sync
from deploy.local.kafka_cluster import local_cluster
from meshstream_shared.streaming.subscribing import subscribe
from meshstream_shared.streaming.topics import ensure_topics, topic_name
from tests.support.echo_stage import FIRST, SECOND, echoing
from tests.support.kafka_fixtures import fresh_settings, require_kafka
from tests.support.other_client import client_config, read, send, wait_for


@pytest.fixture(scope="module")
def cluster():
    require_kafka()
    # Kafka's own default, so that the number of copies is ours to get right.
    with local_cluster({"default.replication.factor": 1, "min.insync.replicas": 1}) as started:
        yield started


def described(settings):
    return AdminClient(client_config(settings)).list_topics(timeout=30)


def test_stages_that_make_their_own_topics_get_all_their_partitions(cluster):
    for _ in range(4):
        settings = fresh_settings(cluster.address)
        with ExitStack() as stack:
            for link in (FIRST, SECOND):
                stack.enter_context(echoing(settings, link))
            asyncio.run(ensure_topics(settings))
            send(settings, [(b"%d" % number, b"input") for number in range(20)])
            wait_for(lambda settings=settings: len(read(settings, "enriched")) == 20)


def test_a_group_is_dealt_its_partitions_by_a_leader_that_has_not_heard_of_them(
    cluster, monkeypatch
):
    known = ClusterMetadata.partitions_for_topic
    monkeypatch.setattr(
        ClusterMetadata,
        "partitions_for_topic",
        lambda self, topic: None if topic.endswith(".new") else known(self, topic),
    )
    settings = fresh_settings(cluster.address)
    asyncio.run(ensure_topics(settings, ["new", FIRST.writes]))
    send(settings, [(b"key", b"input")])
    with echoing(settings, FIRST):
        wait_for(lambda: read(settings, FIRST.writes))


def test_topics_made_while_a_broker_is_down_get_three_copies(cluster):
    settings = fresh_settings(cluster.address)
    cluster.brokers[2].stop()
    wait_for(lambda: len(described(settings).brokers) == 2)
    for topic in asyncio.run(ensure_topics(settings)):
        name = topic_name(settings, topic)
        partitions = wait_for(lambda name=name: described(settings).topics.get(name)).partitions
        assert {len(each.replicas) for each in partitions.values()} == {3}


def test_a_topic_is_read_to_its_end_from_a_leader_that_has_just_taken_over():
    """A follower hears only with its next fetch that a write is committed, which here is slow."""
    require_kafka()
    slow_news = {"replica.fetch.wait.max.ms": 5000, "auto.leader.rebalance.enable": "false"}
    with local_cluster(slow_news) as cluster, ThreadPoolExecutor() as threads:
        settings = fresh_settings(cluster.address)
        admin, name = AdminClient(client_config(settings)), topic_name(settings, "enriched")
        admin.create_topics([NewTopic(name, 2, replica_assignment=[[1, 2, 3]] * 2)])[name].result()
        cluster.brokers[0].stop()
        cluster.brokers[0].start()
        wait_until_in_sync(cluster)

        async def subscribed():
            async with subscribe(settings, from_beginning=True, to_end=True) as records:
                return [record async for record in records]

        def hand_back(number):
            admin.elect_leaders(ElectionType.PREFERRED, [TopicPartition(name, number)]).result()
            wait_for(lambda: described(settings).topics[name].partitions[number].leader == 1)

        # The followers' fetches now wait at that broker, which delays their asking for more.
        hand_back(1)
        deletions = [(b"%d" % number, None) for number in range(1, 21)]
        send(settings, deletions, "enriched")
        hand_back(0)
        others = threads.submit(read, settings, "enriched")
        assert len(asyncio.run(subscribed())) == len(others.result()) == len(deletions)
