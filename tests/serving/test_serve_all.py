"""The six workers on a real broker, driven by the commands and by another Kafka client."""

import json
import os
import re
import signal
import subprocess

import httpx
import msgspec
import pytest
from prometheus_client.parser import text_string_to_metric_families
from typer.testing import CliRunner

from benchmarks.faults.workload import BAD_VALUES
from meshstream.cli import app
from meshstream.serving.children import running
from meshstream.serving.services import STAGES
from meshstream_shared.intake import to_record
from tests.support import corpus
from tests.support.commands import MESHSTREAM, meshstream
from tests.support.kafka_fixtures import environment, fresh_settings
from tests.support.other_client import read, send, wait_for, wait_until_drained
from tests.support.worst_texts import WORST_TEXTS

RECORDS = [
    *corpus.records(150, first_pmid=10_000),
    *(each | {"mesh": None} for each in corpus.records(150, first_pmid=10_150)),
    {"doi": "10.1/β", "title": "Lung cancer 😷 in mice", "metadata": {"ward": [1, 2.5, None]}},
    {"title": "Asthma with no identifier", "added": "2031-01-02"},
    {"pmid": "77"},
]


@pytest.fixture(scope="module")
def settings(broker, bundle):
    return fresh_settings(broker, model=str(bundle), log_format="json")


@pytest.fixture(scope="module")
def services(settings):
    with running(settings, "all") as started:
        yield started


@pytest.fixture(scope="module")
def fed(services, settings, tmp_path_factory):
    path = corpus.write_jsonl(tmp_path_factory.mktemp("fed") / "citations.jsonl", RECORDS)
    done = meshstream("feed", path, env=environment(settings))
    assert f"Sent {len(RECORDS)} records" in done.stderr
    wait_until_drained(settings)
    return path


def subscribe(settings, *flags):
    done = meshstream("subscribe", *flags, env=environment(settings))
    return [json.loads(line) for line in done.stdout.splitlines()]


def results_for(settings, identifier):
    wait_until_drained(settings)
    found = [each for each in read(settings, "enriched") if each.key == identifier.encode()]
    return [each.value and json.loads(each.value) for each in found]


def test_the_stream_gives_what_annotate_gives(fed, settings, bundle):
    annotated = meshstream("annotate", fed, "--model", bundle).stdout.splitlines()
    streamed = {each["id"]: each for each in subscribe(settings, "--from-beginning", "--to-end")}
    assert len(annotated) == len(RECORDS)
    for wanted in map(json.loads, annotated):
        assert streamed[wanted["id"]] == wanted


@pytest.mark.parametrize(
    ("pmid", "key"), [("501", None), ("502", b"someone-else"), ("503", b"\xff")]
)
def test_the_records_id_counts_and_not_its_key(services, settings, pipeline, pmid, key):
    record = {"pmid": pmid, "title": "Tamoxifen for breast cancer"}
    send(settings, [(key, json.dumps(record))])
    (result,) = results_for(settings, pmid)
    wanted = pipeline.annotate(record).headings
    assert [each["ui"] for each in result["headings"]] == [each.ui for each in wanted] != []


def test_the_worst_valid_texts_each_get_their_result(services, settings, pipeline):
    texts = [*WORST_TEXTS.values(), "0-99y age " * 9900]
    records = [{"id": f"worst-{at}", "abstract": text} for at, text in enumerate(texts)]
    send(settings, [(None, json.dumps(each)) for each in records])
    wait_until_drained(settings)
    results = {each.key.decode(): each.value for each in read(settings, "enriched")}
    for record in records:
        assert results[record["id"]] == msgspec.json.encode(pipeline.annotate(record))


def test_every_codec_of_another_client_is_read(services, settings):
    record = json.dumps({"pmid": 551, "title": "Asthma " * 50})
    for codec in ("none", "gzip", "snappy", "lz4", "zstd"):
        send(settings, [(None, record)], **{"compression.type": codec})
    assert len(results_for(settings, "551")) == 5


def test_both_kinds_of_deletion_come_out_as_tombstones(services, settings):
    citation, deletion = '{"pmid": 601, "title": "Gout"}', '{"pmid": 601, "deleted": true}'
    send(settings, [(None, citation), (None, deletion), (None, citation), (b"601", None)])
    assert [each and each["title"] for each in results_for(settings, "601")] == ["Gout", None] * 2


def test_bad_messages_are_set_aside_alone_with_their_cause(services, settings):
    good = (None, '{"pmid": 701, "title": "Malaria"}')
    bomb = b" " * 20_000_000  # Compression gets it past the broker's limit.
    bad = [*((b"k", value) for value in [*BAD_VALUES, bomb]), (None, None), (b"\xff", None)]
    send(settings, [message for each in bad for message in (each, good)])
    assert len(results_for(settings, "701")) == len(bad)

    letters = read(settings, "dead-letters")
    assert [each.value for each in letters[: len(BAD_VALUES)]] == BAD_VALUES
    assert letters[0].headers["__connect.errors.topic"].decode() == f"{settings.topic_prefix}.new"
    listed = meshstream("dead-letters", "list", env=environment(settings)).stdout.splitlines()
    causes = [
        *("not JSON", "not JSON", "not JSON", "not a list", "needs a title", "`title`", "nested"),
        *("characters of text", "1,500,028 bytes", "only its first", "needs the record's", "UTF-8"),
    ]
    for letter, cause in zip(map(json.loads, listed), causes, strict=True):
        assert cause in letter["cause"]
        assert letter["stage"] == "tokenizer"
    replayed = meshstream("dead-letters", "replay", env=environment(settings))
    assert f"Replayed 0 of {len(bad)}" in replayed.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ("--query", "(neoplasms/therapy[majr] OR wheez*[tiab]) NOT (animals[mh] NOT humans[mh])"),
        ("--query", "randomized controlled trial[pt] OR biguanide[nm]", "--min-match", "0.2"),
        ("--heading", "Neoplasms by Site", "--malignancy", "--since", "2031-02-01"),
    ],
    ids=["compound", "type and concept", "short forms"],
)
def test_subscribe_keeps_what_annotate_keeps(fed, settings, bundle, flags, monkeypatch):
    # The command would otherwise leave its handler of SIGTERM in this process.
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments):
        command = [*map(str, arguments), *flags, "--model", str(bundle)]
        done = CliRunner().invoke(app, command, env=environment(settings), catch_exceptions=False)
        return {each["id"]: each for each in map(json.loads, done.stdout.splitlines())}, done.stderr

    send(settings, [(b"801", None)])
    wait_until_drained(settings)
    annotated, _ = run("annotate", fed)
    streamed, messages = run("subscribe", "--from-beginning", "--to-end")
    assert streamed["801"] == {"id": "801", "deleted": True}
    assert re.search(r"Read \d+ citations: kept \d+, rejected \d+", messages)
    # Other tests have sent citations of their own.
    ours = {to_record(each).id for each in RECORDS}
    assert {key: each for key, each in streamed.items() if key in ours} == annotated
    assert 10 < len(annotated) < len(RECORDS)


def test_a_group_resumes_with_no_gap_and_no_repeat(fed, settings):
    everything = sorted(map(json.dumps, subscribe(settings, "--from-beginning", "--to-end")))
    first = subscribe(settings, "--from-beginning", "--group", "resumes", "--count", 7)
    rest = subscribe(settings, "--group", "resumes", "--to-end")
    assert len(first) == 7
    assert sorted(map(json.dumps, first + rest)) == everything


def test_a_record_goes_from_pipe_to_pipe_while_both_stay_open(services, settings, monkeypatch):
    for name, value in environment(settings).items():
        monkeypatch.setenv(name, value)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with (
        subprocess.Popen([*MESHSTREAM, "subscribe"], text=True, **pipes) as reader,
        subprocess.Popen([*MESHSTREAM, "feed", "-"], text=True, **pipes) as feeder,
    ):
        try:
            assert "Reading" in reader.stderr.readline()
            print('{"pmid": 901, "title": "Aspirin"}', file=feeder.stdin, flush=True)
            assert json.loads(reader.stdout.readline())["id"] == "901"
            feeder.communicate()
        finally:
            reader.terminate()
    assert (reader.returncode, feeder.returncode) == (0, 0)


def test_every_worker_reports_on_its_own_loopback_port(fed, services, pipeline):
    addresses = {name: url for (name, _), url in services.addresses().items()}
    assert addresses.keys() == STAGES.keys()
    for name, url in addresses.items():
        assert url.startswith("http://127.0.0.1:")
        assert httpx.get(f"{url}/healthz").status_code == 200
        samples = {
            sample.name: sample
            for family in text_string_to_metric_families(httpx.get(f"{url}/metrics").text)
            for sample in family.samples
            if sample.name.startswith("meshstream_")
        }
        assert {each.labels["service"] for each in samples.values()} == {name}
        assert samples["meshstream_records_out_total"].value >= len(RECORDS)
        assert samples["meshstream_latency_seconds_count"].value >= len(RECORDS)
        assert samples["meshstream_batch_duration_seconds_count"].value > 0
        assert samples["meshstream_model_info"].labels["model"] == pipeline.bundle.id
        no_lag = re.compile(r"^meshstream_consumer_lag_records\S+ 0\.0$", re.MULTILINE)
        wait_for(lambda url=url, no_lag=no_lag: no_lag.search(httpx.get(f"{url}/metrics").text))


def test_the_first_stage_gives_way_to_the_others_and_ctrl_c_reaches_none(services):
    pids = dict(services.addresses().keys())
    niceness = {name: os.getpriority(os.PRIO_PROCESS, pid) for name, pid in pids.items()}
    assert niceness.pop("tokenizer") > max(niceness.values())
    assert len(set(map(os.getsid, pids.values()))) == 1
    assert all(os.getpgid(pid) == pid for pid in pids.values())


def test_the_log_is_json(services):
    entries = [json.loads(line) for line in services.log().splitlines()]
    assert {each["service"] for each in entries if each["message"] == "Ready"} == STAGES.keys()
