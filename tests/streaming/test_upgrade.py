"""A pipeline of release 0.1, as the repository's history has it, upgraded in place."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import msgspec
import pytest

from meshstream.steps import STEPS
from meshstream_shared.streaming.topics import ensure_topics, group_name
from tests.support import corpus
from tests.support.commands import MESHSTREAM, meshstream
from tests.support.kafka_fixtures import environment
from tests.support.other_client import forget_group, read, send, wait_for, wait_until_drained
from tests.support.reference import ROOT

RELEASE = "31e7114"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The variables under which the command is the release's."""
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(
        ["git", "archive", RELEASE, "services", "shared"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip(f"this clone lacks commit {RELEASE}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return {"PYTHONPATH": f"{folder / 'services'}{os.pathsep}{folder / 'shared'}"}


@pytest.fixture(scope="module")
def stored_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(ROOT / "tests/stored/format-1.tar.xz", folder)
    return folder / "best"


class Deployment(ExitStack):
    """A worker for each stage, of either release, and a count of what they were sent."""

    def __init__(self, settings, bundle):
        super().__init__()
        self.settings = settings
        self.variables = environment(settings) | {"MESHSTREAM_MODEL": str(bundle)}
        self.sent = 0
        self._workers = {}
        self.callback(lambda: self.stop(*STEPS))

    def start(self, *steps, release=None, model=None, log=None):
        variables = os.environ | self.variables | (release or {})
        variables |= {"MESHSTREAM_MODEL": str(model)} if model else {}
        for step in steps:
            command = [*MESHSTREAM, "serve", step.name]
            self._workers[step] = subprocess.Popen(command, env=variables, stderr=log)

    def stop(self, *steps):
        stopping = [self._workers.pop(step) for step in steps if step in self._workers]
        for worker in stopping:
            worker.terminate()
        for worker in stopping:
            worker.wait()

    def feed(self):
        """The same ids each time, so that order matters, with a deletion and a bad message."""
        records = [*corpus.records(12, seed=self.sent), {"pmid": "3", "deleted": True}, "bad"]
        send(self.settings, [(None, json.dumps(each)) for each in records])
        self.sent += len(records)

    def check_each_input_has_one_result_in_order(self):
        wait_until_drained(self.settings)
        results, letters = (read(self.settings, each) for each in ("enriched", "dead-letters"))
        assert sorted(each.origin[1] for each in results + letters) == list(range(self.sent))
        for key in {each.key for each in results}:
            origins = [each.origin for each in results if each.key == key]
            assert origins == sorted(origins)
        assert all(json.loads(each.value)["related"] for each in results if each.value)
        assert {each.value for each in letters} == {b'"bad"'}


def alert(deployment, release=None, *flags):
    variables = deployment.variables | (release or {})
    group = f"alert-{deployment.settings.topic_prefix}"
    return meshstream("subscribe", "--group", group, "--to-end", *flags, env=variables).stdout


def test_stages_are_upgraded_one_by_one_while_records_flow(kafka, released, stored_bundle):
    with Deployment(kafka, stored_bundle) as deployment:
        meshstream("feed", "-", stdin="", env=deployment.variables | released)
        deployment.start(*STEPS, release=released)
        deployment.feed()
        wait_until_drained(kafka)
        printed = alert(deployment, released, "--from-beginning")
        # This order has each release both read what the other wrote and write for it.
        for step in (*STEPS[1::2], *STEPS[::2]):
            deployment.feed()
            deployment.stop(step)
            deployment.feed()
            deployment.start(step)
            wait_until_drained(kafka)
        deployment.check_each_input_has_one_result_in_order()
        printed += alert(deployment)
        assert len(printed.splitlines()) == len(read(kafka, "enriched"))


def test_a_released_stage_leaves_a_newer_bundle_s_records_for_its_upgrade(
    kafka, released, stored_bundle, bundle, pipeline, tmp_path
):
    """The manual says to upgrade every stage first. An operator who does not must lose nothing."""
    old = shutil.copytree(stored_bundle, tmp_path / "old")
    new = shutil.copytree(bundle, tmp_path / "new")
    first, *later = STEPS
    logs = {step: tmp_path / f"{step.name}.log" for step in later}
    with Deployment(kafka, old) as deployment:
        asyncio.run(ensure_topics(kafka))
        deployment.start(first, release=released)
        for step, path in logs.items():
            deployment.start(step, release=released, log=deployment.enter_context(path.open("w")))
        deployment.feed()
        wait_until_drained(kafka)
        before = deployment.sent
        deployment.stop(first)
        deployment.start(first, model=new)
        deployment.feed()
        # Only in this order does each released stage meet the new form of its own topic.
        for step, path in logs.items():
            wait_for(lambda path=path: f"with bundle {pipeline.bundle.id}" in path.read_text())
            deployment.stop(step)
            deployment.start(step)
        deployment.check_each_input_has_one_result_in_order()
    inputs = read(kafka, "new")
    for result in read(kafka, "enriched"):
        if result.value and result.origin[1] >= before:
            record = json.loads(inputs[result.origin[1]].value)
            assert result.value == msgspec.json.encode(pipeline.annotate(record))


def test_stages_whose_groups_kafka_forgot_resume_by_their_results(kafka, released, stored_bundle):
    with Deployment(kafka, stored_bundle) as deployment:
        asyncio.run(ensure_topics(kafka))
        deployment.start(*STEPS, release=released)
        # Leave records waiting before every stage.
        for running in reversed(range(len(STEPS) + 1)):
            deployment.feed()
            wait_until_drained(kafka, STEPS[:running])
            deployment.stop(*STEPS[running - 1 : running])
        for step in STEPS:
            forget_group(kafka, group_name(kafka, step.name))
        deployment.start(*STEPS)
        deployment.check_each_input_has_one_result_in_order()
