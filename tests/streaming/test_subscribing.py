import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import pytest

from deploy.local.kafka import local_broker
from meshstream_shared.streaming.subscribing import subscribe
from meshstream_shared.streaming.topics import ensure_topics
from tests.support.commands import MESHSTREAM
from tests.support.compaction import leave_an_emptied_marker
from tests.support.kafka_fixtures import environment, fresh_settings, require_kafka
from tests.support.other_client import add_partitions, delete_topic, forget_group, send, wait_for


def tombstones(numbers):
    return [(b"%d" % number, None) for number in numbers]


async def ids(settings, **options):
    async with subscribe(settings, to_end=True, **options) as records:
        return [record.id async for record in records]


async def test_a_new_group_misses_nothing_from_its_first_run_on(kafka):
    await ensure_topics(kafka)
    send(kafka, [(b"before", None)], "enriched")
    assert await ids(kafka, group=kafka.topic_prefix) == []
    send(kafka, [(b"after", None), (b"junk", b"not a record")], "enriched")
    assert await ids(kafka, group=kafka.topic_prefix) == ["after"]


async def test_a_reader_that_fails_gets_its_record_again(kafka):
    await ensure_topics(kafka)
    send(kafka, [(b"1", None)], "enriched")

    async def fail_on_the_first():
        async with subscribe(kafka, group=kafka.topic_prefix, from_beginning=True) as records:
            raise LookupError((await anext(records)).id)

    with pytest.raises(LookupError, match="1"):
        await fail_on_the_first()
    assert await ids(kafka, group=kafka.topic_prefix) == ["1"]


async def test_a_topic_is_readable_after_compaction_has_emptied_its_transactions(kafka):
    await leave_an_emptied_marker(kafka)
    assert set(await ids(kafka, from_beginning=True)) == {"latest"}


async def test_a_group_that_kafka_has_forgotten_misses_and_repeats_nothing(kafka):
    await ensure_topics(kafka)
    send(kafka, tombstones(range(5)), "enriched")
    assert len(await ids(kafka, group="alert", from_beginning=True)) == 5
    for first in (100, 200):
        send(kafka, tombstones(range(first, first + 25)), "enriched")
        forget_group(kafka, f"{kafka.topic_prefix}.subscriber.alert")
        printed = await ids(kafka, group="alert", from_beginning=first == 200)
        assert sorted(map(int, printed)) == list(range(first, first + 25))


async def test_a_group_reads_all_of_a_topic_that_was_made_again(kafka):
    await ensure_topics(kafka)
    send(kafka, tombstones(range(5)), "enriched")
    await ids(kafka, group="alert")
    delete_topic(kafka, "enriched")
    await ensure_topics(kafka)
    send(kafka, tombstones(range(30)), "enriched")
    assert len(await ids(kafka, group="alert")) == 30


async def test_an_interrupted_reader_repeats_only_the_record_in_hand(kafka):
    await ensure_topics(kafka)
    send(kafka, tombstones(range(30)), "enriched")
    taken = []
    with suppress(LookupError):
        async with subscribe(kafka, group="alert", from_beginning=True) as records:
            taken = [(await anext(records)).id for _ in range(10)]
            raise LookupError
    assert sorted(map(int, taken[:-1] + await ids(kafka, group="alert"))) == list(range(30))


def test_a_frozen_broker_makes_a_group_repeat_nothing(tmp_path):
    require_kafka()
    with local_broker() as broker, (tmp_path / "out").open("w") as out:
        settings = fresh_settings(broker.address)
        variables = os.environ | environment(settings) | {"MESHSTREAM_SESSION_SECONDS": "2"}
        command = [*MESHSTREAM, "subscribe", "--group", "alert"]

        def printed():
            return [int(json.loads(line)["id"]) for line in Path(out.name).read_text().splitlines()]

        with subprocess.Popen(command, env=variables, stdout=out, stderr=PIPE, text=True) as reader:
            try:
                assert "Reading" in reader.stderr.readline()
                assert "is new" in reader.stderr.readline()
                send(settings, tombstones(range(20)), "enriched")
                wait_for(lambda: len(printed()) == 20)
                broker.pause()
                assert "does not answer" in reader.stderr.readline()
                broker.resume()
                for first in (20, 40):
                    send(settings, tombstones(range(first, first + 20)), "enriched")
                    wait_for(lambda first=first: set(printed()) == set(range(first + 20)))
            finally:
                reader.terminate()
        assert sorted(printed()) == list(range(60))


async def test_a_member_that_was_busy_does_not_undo_anothers_progress(kafka):
    await ensure_topics(kafka)
    send(kafka, tombstones(range(60)), "enriched")
    async with subscribe(kafka, group="alert", from_beginning=True) as slow:
        taken = [(await anext(slow)).id]
        taken += await ids(kafka, group="alert")
        send(kafka, tombstones(range(60, 90)), "enriched")
        while len(set(taken)) < 90:
            taken.append((await anext(slow)).id)
    # Only the record that was in hand when the other member joined may have gone to both.
    assert len(taken) - taken[1:].count(taken[0]) == 90
    assert await ids(kafka, group="alert") == []


async def test_a_group_reads_an_added_partition_from_its_start(kafka):
    assert await ids(kafka, group="alert") == []
    add_partitions(kafka, "enriched", 5)
    send(kafka, tombstones(range(40)), "enriched")
    assert len(await ids(kafka, group="alert")) == 40
