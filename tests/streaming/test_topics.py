import pytest
from confluent_kafka.admin import AdminClient, ConfigResource

from meshstream.feeder.feeding import feed
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.streaming import topics
from meshstream_shared.streaming.topics import PUBLIC, SCOREBOARDS, ensure_topics, topic_name
from tests.support.other_client import client_config, create_topic, wait_for

THIRTY_DAYS = str(30 * 86_400_000)
AGES = str(1000 * 365 * 86_400_000)


def config_of(settings, topic):
    admin = AdminClient(client_config(settings))
    (found,) = admin.describe_configs(
        [ConfigResource("topic", topic_name(settings, topic))]
    ).values()
    return {name: entry.value for name, entry in found.result().items()}


async def test_missing_topics_are_created_so_that_nothing_expires_early(kafka):
    counts = await ensure_topics(kafka, [*PUBLIC, "scored"])
    assert counts == {"new": 1, "indexed": 1, "enriched": 3, "dead-letters": 1, "scored": 3}
    config = {topic: config_of(kafka, topic) for topic in counts}
    for topic in ("new", "indexed", "scored"):
        assert (config[topic]["retention.ms"], config[topic]["retention.bytes"]) == (AGES, "-1")
        assert config[topic]["cleanup.policy"] == "delete"
    assert config["new"]["message.timestamp.type"] == "LogAppendTime"
    assert config["enriched"]["cleanup.policy"] == "compact"
    assert config["enriched"]["delete.retention.ms"] == AGES
    assert config["dead-letters"]["retention.ms"] == "-1"
    assert int(config["dead-letters"]["max.message.bytes"]) > int(
        config["new"]["max.message.bytes"]
    )


async def test_partitions_are_settings_that_cannot_change(kafka):
    chosen = kafka.model_copy(update={"partitions": 5, "input_partitions": 2})
    counts = await ensure_topics(chosen)
    assert (counts["enriched"], counts["new"]) == (5, 2)
    assert await ensure_topics(kafka) == counts
    with pytest.raises(MeshstreamError, match="has 5 partitions and the settings ask for 6"):
        await ensure_topics(kafka.model_copy(update={"partitions": 6}))


async def test_feeding_first_leaves_the_stages_partitions_to_the_stages(kafka):
    feed(kafka, [])
    assert (await ensure_topics(kafka.model_copy(update={"partitions": 5})))["enriched"] == 5


async def test_the_scoreboards_topics_have_one_partition_and_its_table_is_compacted(kafka):
    counts = await ensure_topics(kafka.model_copy(update={"partitions": 5}), SCOREBOARDS)
    assert set(counts.values()) == {1}
    assert {topic: config_of(kafka, topic)["cleanup.policy"] for topic in counts} == {
        "scoreboard": "compact",
        "scoreboard-changelog": "compact",
        "scoreboard-events": "delete",
    }


async def test_more_copies_than_brokers_is_refused_with_kafkas_reason(kafka):
    with pytest.raises(MeshstreamError, match=r"refuses to create .* replication factor of 3"):
        await ensure_topics(kafka.model_copy(update={"replication": 3}))


async def test_another_clients_topic_gains_the_settings_that_it_lacks(kafka):
    own = {"delete.retention.ms": "9999999999", "segment.ms": "3600000"}
    create_topic(kafka, "enriched", 2, **own)
    assert await ensure_topics(kafka, ["enriched"]) == {"enriched": 2}
    wait_for(lambda: config_of(kafka, "enriched")["cleanup.policy"] == "compact")
    assert own.items() <= config_of(kafka, "enriched").items()


async def test_a_longer_retention_that_a_topic_has_from_its_broker_is_kept(kafka, monkeypatch):
    # The shared broker keeps a week, so wanting a day stands for a broker that keeps a year.
    monkeypatch.setattr(topics, "INPUT_DAYS", 1)
    create_topic(kafka, "new")
    await ensure_topics(kafka, ["new"])
    wait_for(lambda: config_of(kafka, "new")["message.timestamp.type"] == "LogAppendTime")
    assert config_of(kafka, "new")["retention.ms"] == str(7 * 86_400_000)


@pytest.mark.parametrize(
    ("topic", "setting"),
    [("new", "retention.ms"), ("scored", "retention.ms"), ("enriched", "delete.retention.ms")],
)
@pytest.mark.parametrize(("had", "has"), [(THIRTY_DAYS, AGES), ("7200000", "7200000")])
async def test_the_released_retention_is_lifted_and_an_operators_is_not(
    kafka, topic, setting, had, has
):
    create_topic(kafka, topic, **{setting: had})
    await ensure_topics(kafka, [topic])
    wait_for(lambda: int(config_of(kafka, topic)["max.message.bytes"]) >= 2 << 20)
    assert config_of(kafka, topic)[setting] == has
