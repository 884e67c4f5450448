"""`feed --follow` between a loopback mirror and a real broker."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest

from meshstream.feeder import follow
from meshstream.nlm import mirror
from meshstream_shared.errors import OutageError
from meshstream_shared.runtime.metrics import ServiceMetrics
from tests.support import corpus
from tests.support.commands import MESHSTREAM
from tests.support.kafka_fixtures import environment, fresh_settings
from tests.support.nlm_fixtures import Reply, pubmed_xml
from tests.support.other_client import read, wait_for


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
