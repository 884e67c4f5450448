"""What the Kafka commands do when something is amiss, and which topics `feed` fills."""

import json
import os
import socket
import subprocess
import sys

import httpx
import pytest

from meshstream.serving.children import running
from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.settings import load_settings
from meshstream_shared.streaming import clients
from meshstream_shared.streaming.topics import ensure_topics
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.kafka_fixtures import environment
from tests.support.other_client import read, wait_for


@pytest.fixture
def closed_port():
    """Bound and not listening, so that it refuses and nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize("command", ["feed -", "subscribe", "dead-letters list"])
def test_commands_say_that_the_broker_is_unreachable(command, closed_port):
    done = meshstream(*command.split(), "--broker", closed_port, stdin='{"pmid": 1}', status=1)
    assert done.stderr.startswith(f"meshstream: Cannot reach Kafka at {closed_port}")


async def test_a_server_that_never_answers_is_given_up_on_or_passed_over(kafka, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert await ensure_topics(kafka.model_copy(update={"broker": f"{address},{kafka.broker}"}))
        monkeypatch.setattr(clients, "CONNECT_SECONDS", 0.2)
        with pytest.raises(OutageError, match="no answer in time"):
            await ensure_topics(load_settings(broker=address))


@pytest.mark.parametrize("broker", ["kafka://host:9092", "host:port", "host:99999", "a:1,"])
def test_a_mistyped_broker_is_refused(broker):
    with pytest.raises(MeshstreamError, match="HOST:PORT"):
        load_settings(broker=broker)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["scorer"], "Choose from: all, tokenizer"), (["all"], "No broker was given")],
)
def test_serve_explains_a_bad_start(arguments, cause):
    assert cause in meshstream("serve", *arguments, status=1).stderr


def test_services_keep_retrying_unready_and_end_with_their_supervisor(bundle, closed_port):
    settings = load_settings(broker=closed_port, model=str(bundle))
    with running(settings, "tokenizer", "tokenizer", wait=False) as services:
        wait_for(lambda: len(services.addresses()) == 2)
        for url in services.addresses().values():
            wait_for(lambda url=url: "Cannot reach Kafka" in httpx.get(f"{url}/readyz").text)
            assert httpx.get(f"{url}/readyz").status_code == 503
            assert httpx.get(f"{url}/healthz").status_code == 200
        services.process.kill()
        wait_for(lambda: not services.addresses())


async def test_a_fault_that_no_restart_mends_stops_the_supervisor(kafka, serve, bundle):
    await ensure_topics(kafka, ["tokenized"])
    with pytest.raises(MeshstreamError, match="has 3 partitions and the settings ask for 4"):
        serve("tokenizer", "tokenizer", model=bundle, partitions=4)


@pytest.mark.parametrize(
    ("flags", "new", "indexed"),
    [([], "123", ""), (["--indexed"], "", "13"), (["--also-indexed"], "123", "13")],
)
def test_feed_sends_answers_to_the_indexed_topic_only_when_asked(kafka, flags, new, indexed):
    records = [*corpus.records(1), {"pmid": 2, "title": "Gout"}, {"pmid": 3, "deleted": True}]
    meshstream(
        "feed", "-", *flags, stdin="\n".join(map(json.dumps, records)), env=environment(kafka)
    )
    for topic, ids in {"new": new, "indexed": indexed}.items():
        assert b"".join(message.key for message in read(kafka, topic)).decode() == ids


def test_feed_names_an_unreadable_record_and_delivers_the_rest(kafka):
    lines = '{"pmid": 1}\n{"pmid": 2, "title": []}\n{"pmid": 3}\n'
    done = meshstream("feed", "-", stdin=lines, env=environment(kafka), status=1)
    assert "line 2" in done.stderr
    assert [message.key for message in read(kafka, "new")] == [b"1", b"3"]


def test_feed_keeps_a_papers_highest_version_across_files(kafka, tmp_path):
    corpus.write_jsonl(tmp_path / "1.jsonl", [{"pmid": 1, "version": 2}])
    corpus.write_jsonl(tmp_path / "2.jsonl", [{"pmid": 1, "version": 1}, {"pmid": 2}])
    meshstream("feed", tmp_path, env=environment(kafka))
    assert [json.loads(message.value).get("version") for message in read(kafka, "new")] == [2, None]


def test_a_supervised_service_may_write_to_a_terminal_that_stops_background_jobs():
    worker = "from meshstream.serving.services import *; stop_with_parent(); print('Ready')"
    shell = f"""
import fcntl, os, subprocess, sys, termios
fcntl.ioctl(1, termios.TIOCSCTTY)
subprocess.run(["stty", "tostop"], stdin=1, check=True)
job = subprocess.Popen([sys.executable, "-c", {worker!r}], stdin=subprocess.PIPE, process_group=0)
sys.exit(os.waitpid(job.pid, os.WUNTRACED)[1] != 0)
"""
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as output:
        command = [sys.executable, "-c", shell]
        subprocess.run(command, stdout=output, start_new_session=True, check=True, timeout=60)
        assert shown.read(5) == b"Ready"
