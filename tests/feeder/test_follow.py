"""`feed --follow` between a loopback mirror and a real broker."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from confluent_kafka.admin import AdminClient

from meshstream.feeder import follow
from meshstream.feeder.feeding import Feeder, feed_files, open_feeder
from meshstream.feeder.places import feed_folder
from meshstream.nlm import mirror
from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.streaming.topics import topic_name
from tests.support import corpus
from tests.support.commands import MESHSTREAM
from tests.support.kafka_fixtures import environment, fresh_settings
from tests.support.nlm_fixtures import Reply, pubmed_xml, write_pubmed
from tests.support.other_client import client_config, read, wait_for
from tests.support.reference import ROOT


def paper(pmid, **fields):
    return {"pmid": str(pmid), "title": f"Paper {pmid}", **fields}


@pytest.fixture
def settings(nlm, broker):
    return fresh_settings(broker)


def catch_up(settings, **changed):
    follow.catch_up(settings.model_copy(update=changed), ServiceMetrics("feeder"))


def fed(settings, topic="new"):
    return [int(message.key) for message in read(settings, topic)]


def test_files_are_fed_in_order_and_once(nlm, settings):
    nlm.publish("updatefiles", "26n1336", [paper(3), {"pmid": "1", "deleted": True}])
    nlm.publish("updatefiles", "26n1335", [paper(1), paper(2, mesh=[corpus.GOUT])])
    catch_up(settings)
    nlm.publish("updatefiles", "26n1337", [paper(4)])
    catch_up(settings)
    catch_up(settings, broker=settings.broker.replace("127.0.0.1", "localhost"))
    assert (fed(settings), fed(settings, "indexed")) == ([1, 2, 3, 1, 4], [2, 1])
    assert not list(settings.home.rglob("*.gz"))


def test_other_topics_have_a_place_of_their_own(nlm, settings, broker):
    nlm.publish("updatefiles", "26n1335", [paper(1)])
    for each in (settings, fresh_settings(broker)):
        catch_up(each)
        assert fed(each) == [1]


def test_the_starting_point_is_chosen_once(nlm, settings, monkeypatch):
    monkeypatch.setattr(mirror, "PAUSES_SECONDS", ())
    nlm.publish("updatefiles", "26n1335", [paper(1)])
    nlm.faults[nlm.publish("updatefiles", "26n1336", [paper(2)])] = [Reply(status=503)]
    with pytest.raises(OutageError):
        catch_up(settings, follow_last=1)
    nlm.publish("updatefiles", "26n1337", [paper(3)])
    catch_up(settings, follow_last=1)
    assert fed(settings) == [2, 3]


def test_no_file_overtakes_one_that_is_missing_or_damaged(nlm, settings):
    nlm.publish("updatefiles", "26n1335", [paper(1)])
    nlm.publish("updatefiles", "26n1337", [paper(3)])
    with pytest.raises(OutageError, match="lacks pubmed26n1336"):
        catch_up(settings)
    nlm.publish("updatefiles", "26n1336", pubmed_xml([paper(2)])[:60])
    with pytest.raises(OutageError, match=r"pubmed26n1336.*cut short"):
        catch_up(settings)
    nlm.publish("updatefiles", "26n1336", [paper("not a PMID"), paper(2)])
    catch_up(settings)
    assert fed(settings) == [1, 2, 3]


def test_a_revised_old_version_does_not_replace_a_newer_one(nlm, settings):
    nlm.publish("updatefiles", "26n1335", [paper(1, version=2)])
    catch_up(settings)
    nlm.publish("updatefiles", "26n1336", [paper(1, version=1), paper(2)])
    catch_up(settings)
    assert [json.loads(each.value)["version"] for each in read(settings, "new")] == [2, 1]
    assert fed(settings) == [1, 2]


def test_it_goes_on_into_a_new_year_and_says_so(nlm, settings, caplog):
    nlm.publish("updatefiles", "26n1700", [paper(1)])
    catch_up(settings)
    nlm.publish("updatefiles", "27n1401", [paper(2)])
    catch_up(settings)
    assert fed(settings) == [1, 2]
    assert "new baseline, for 2027" in caplog.text


def by_hand(settings, *paths, to=("new", "indexed")):
    faults = []
    feed_files(settings, paths, to, faults.append)
    return faults


def test_another_machine_goes_on_from_the_same_place(nlm, settings, tmp_path):
    nlm.publish("updatefiles", "26n1335", [paper(1, version=3)])
    catch_up(settings)
    nlm.publish("updatefiles", "26n1336", [paper(2), paper(1, version=2, deleted=True)])
    catch_up(settings, home=tmp_path / "elsewhere")
    assert (fed(settings), fed(settings, "indexed")) == ([1, 2], [])


def test_it_carries_on_from_files_fed_by_hand_and_passes_over_none(nlm, settings, tmp_path):
    def publish(number):
        records = [paper(number, mesh=[corpus.GOUT])]
        nlm.publish("updatefiles", f"26n000{number}", records)
        return write_pubmed(tmp_path, f"26n000{number}", records)

    by_hand(settings, publish(2), to=["new"])
    publish(3), publish(4)
    catch_up(settings, follow_last=1)
    assert fed(settings) == fed(settings, "indexed") == [2, 3, 4]
    publish(5)
    by_hand(settings, publish(6))
    catch_up(settings)
    assert fed(settings) == [2, 3, 4, 6, 5, 6]


def test_the_baseline_can_follow_the_follower(nlm, settings, tmp_path):
    baseline = write_pubmed(tmp_path, "26n0001", [paper(1)])
    nlm.publish("updatefiles", "26n0002", [paper(1, deleted=True)])
    catch_up(settings)
    with pytest.raises(MeshstreamError, match="has had pubmed26n0002"):
        by_hand(settings, baseline)
    by_hand(settings, baseline, write_pubmed(tmp_path, "26n0002", [paper(1, deleted=True)]))
    nlm.publish("updatefiles", "26n0003", [paper(3)])
    catch_up(settings)
    assert fed(settings) == [1, 1, 1, 3]


def test_it_mends_an_unfinished_feed_or_says_what_it_cannot_fetch(nlm, settings, tmp_path):
    files = [write_pubmed(tmp_path, f"26n000{number}", [paper(number)]) for number in (1, 2, 3)]
    nlm.publish("updatefiles", "26n0003", [paper(3)])
    by_hand(settings, *files)
    gone = tmp_path / "gone"
    with pytest.raises(FileNotFoundError):
        by_hand(settings, files[0], gone / files[1].name, files[2])
    with pytest.raises(OutageError, match=r"stopped short.*26n0002.xml.gz to pubmed26n0003"):
        catch_up(settings)
    with pytest.raises(FileNotFoundError):
        by_hand(settings, files[1], gone / files[2].name)
    catch_up(settings)
    assert fed(settings) == [1, 2, 3, 1, 2, 3]


def test_a_new_year_s_baseline_is_not_followed_by_last_year_s_updates(
    nlm, settings, tmp_path, caplog
):
    nlm.publish("updatefiles", "26n1700", [paper(1)])
    catch_up(settings)
    nlm.publish("updatefiles", "26n1701", [paper(2)])
    by_hand(settings, write_pubmed(tmp_path, "27n0001", [paper(3)]))
    catch_up(settings)
    nlm.publish("updatefiles", "27n0002", [paper(4)])
    catch_up(settings)
    assert fed(settings) == [1, 3, 4]
    assert "new baseline" not in caplog.text


def test_the_released_feeder_s_place_is_taken_over(nlm, settings, tmp_path):
    """It had fed up to 26n1336, and version 3 of paper 1."""
    folder = asyncio.run(feed_folder(settings))
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/place-1.json", folder / "place.json")
    with pytest.raises(MeshstreamError, match="has had pubmed26n1336"):
        by_hand(settings, write_pubmed(tmp_path, "26n1335", [paper(5)]))
    for number in (6, 7, 8):
        nlm.publish("updatefiles", f"26n133{number}", [paper(number), paper(1, version=2)])
    catch_up(settings, follow_last=1)
    nlm.publish("updatefiles", "26n1339", [paper(1, version=3, deleted=True)])
    catch_up(settings)
    nlm.publish("updatefiles", "26n1340", [paper(1, version=2)])
    catch_up(settings)
    assert fed(settings) == [7, 8, 1, 1]


def test_a_place_is_retired_once_committed_and_a_fresh_start_ignores_it(settings, monkeypatch):
    def had():
        with open_feeder(settings, pytest.fail, lambda _: None) as feeder:
            return len(feeder.history.topics["new"].files)

    def fail(_):
        raise OutageError("away")

    folder = asyncio.run(feed_folder(settings))
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/place-1.json", folder / "place.json")
    with monkeypatch.context() as patch:
        patch.setattr(Feeder, "commit", fail)
        with pytest.raises(OutageError):
            had()
    assert had() == 1336
    assert [each.name for each in folder.iterdir()] == ["place.adopted.json"]
    admin = AdminClient(client_config(settings))
    (deleted,) = admin.delete_topics([topic_name(settings, "feeds")]).values()
    deleted.result()
    wait_for(lambda: topic_name(settings, "feeds") not in admin.list_topics(timeout=10).topics)
    assert had() == 0


@contextmanager
def following(settings):
    variables = os.environ | environment(settings) | {"MESHSTREAM_FOLLOW_SECONDS": "0.2"}
    with subprocess.Popen([*MESHSTREAM, "feed", "--follow"], env=variables) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_command_waits_for_new_files_and_survives_a_kill(nlm, settings):
    def wait_until_done(path):
        wait_for(lambda: path in [each.path for each in nlm.downloads()], 90)
        asked = len(nlm.requests)
        wait_for(lambda: any(each.path.endswith("/") for each in nlm.requests[asked:]), 90)

    with following(settings):
        wait_for(lambda: nlm.requests, 90)
        wait_until_done(nlm.publish("updatefiles", "26n1335", [paper(1)]))
    with following(settings) as process:
        wait_until_done(nlm.publish("updatefiles", "26n1336", [paper(2)]))
        process.terminate()
        assert process.wait() == 0
    assert fed(settings) == [1, 2]
