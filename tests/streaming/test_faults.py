"""The short form of `python -m benchmarks.faults`."""

import json
import sys
from signal import SIGKILL, SIGTERM

import msgspec
import pytest

from benchmarks.faults import disruptions
from benchmarks.faults.trial import run_trial
from benchmarks.faults.verifier import Output, breaches, wrong_totals
from benchmarks.faults.workload import Input
from tests.support import corpus
from tests.support.kafka_fixtures import require_kafka
from tests.support.other_client import Message


def test_every_input_is_accounted_for_under_faults(tmp_path, bundle, paper_bundle):
    require_kafka()
    plan = [
        (disruptions.bounce_worker, "svm-scorer", SIGKILL),
        (disruptions.bounce_broker, 0, SIGTERM),
        (disruptions.roll_out, paper_bundle),
        (disruptions.freeze_worker, "malignancy-tagger"),
        (disruptions.bounce_broker, 1, SIGKILL),
    ]
    verdict = run_trial(tmp_path, bundle, 2_000, plan, sys.stderr)
    assert verdict["breaches"] == []
    assert verdict["results"] + verdict["dead_letters"] == verdict["inputs"] == 2_000
    assert verdict["tombstones"] > 0
    assert verdict["dead_letters"] > 0
    assert len(verdict["by_bundle"]) == 2


def _message(offset, key, value):
    return Message(key, value, {"origin": b"0:%d" % offset}, partition=0)


@pytest.fixture
def verify(pipeline):
    """The breaches in a small, right output, after a change to each read of it."""
    (record,) = corpus.records(1, first_pmid=9)
    inputs = {
        (0, 0): Input(None, json.dumps(record).encode(), "9"),
        (0, 1): Input(b"9", None, "9", deletion=True),
        (0, 2): Input(None, b"bad", None),
    }
    result = msgspec.json.encode(pipeline.annotate(record))
    right = [_message(0, b"9", result), _message(1, b"9", None)], [_message(2, None, b"bad")]

    def verify(live=Output, final=Output):
        reads = Output(*live(*right)), Output(*final(*right))
        return "\n".join(breaches(inputs, *reads, {pipeline.bundle.id: pipeline}))

    return verify


def test_the_verifier_passes_a_right_output(verify):
    assert verify() == ""


@pytest.mark.parametrize("read", ["live", "final"])
@pytest.mark.parametrize(
    ("damage", "breach"),
    [
        (lambda out, dead: (out[1:], dead), "no result for (0, 0)"),
        (lambda out, dead: (out, []), "no dead letter for (0, 2)"),
        (lambda out, dead: (out + out[1:], dead), "the result for (0, 1) is repeated"),
        (lambda out, dead: (out[::-1], dead), "the results for b'9' are out of order"),
        (lambda out, dead: (out, dead + out[:1]), "a dead letter for (0, 0) is unwanted"),
        (lambda out, dead: (out + dead, dead), "a result for (0, 2) is unwanted"),
    ],
)
def test_the_verifier_notices_a_wrong_delivery_in_either_read(verify, read, damage, breach):
    assert f"{read} read: {breach}" in verify(**{read: damage})


@pytest.mark.parametrize(
    ("damage", "breach"),
    [
        (lambda out, dead: ([out[0]._replace(value=None), out[1]], dead), "wrong key or kind"),
        (lambda out, dead: (out, [dead[0]._replace(value=b"")]), "does not hold its input"),
        (
            lambda out, dead: ([out[0]._replace(value=out[0].value + b" "), out[1]], dead),
            "not what bundle",
        ),
    ],
)
def test_the_verifier_notices_wrong_contents_in_either_read(verify, damage, breach):
    assert breach in verify(final=damage)
    assert "differ" in verify(live=damage)


@pytest.mark.parametrize("total", ["taken", "deletions", "dead_letters"])
def test_the_verifier_sums_the_latest_entry_of_each_partition_of_a_ledger(total):
    def entry(partition, **totals):
        totals = {"taken": 0, "deletions": 0, "dead_letters": 0} | totals
        return Message(b"entry", json.dumps(totals).encode(), {}, partition)

    inputs = {
        (0, 0): Input(None, b"{}", "8"),
        (0, 1): Input(b"9", None, "9", deletion=True),
        (0, 2): Input(None, b"bad", None),
    }
    ledgers = {
        "first": [entry(0, taken=1), entry(0, taken=3, deletions=1, dead_letters=1)],
        "second": [entry(0, taken=1), entry(1, taken=1, deletions=1)],
    }
    assert list(wrong_totals(inputs, ledgers)) == []
    ledgers["second"].append(entry(2, **{total: 1}))
    (breach,) = wrong_totals(inputs, ledgers)
    assert f"the ledger of second has {total}" in breach
