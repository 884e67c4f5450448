"""The short form of `python -m benchmarks.faults`."""

import json
from signal import SIGKILL, SIGTERM

import msgspec
import pytest

from benchmarks.faults.trial import run_trial
from benchmarks.faults.verifier import breaches
from benchmarks.faults.workload import Input
from tests.support import corpus
from tests.support.kafka_fixtures import require_kafka
from tests.support.other_client import Message


def test_every_input_is_accounted_for_under_faults(tmp_path, bundle, paper_bundle):
    require_kafka()
    faults = [
        ("end_worker", "svm-scorer", SIGKILL),
        ("add_replica", "malignancy-tagger"),
        ("pause_worker", "malignancy-tagger"),
        ("roll_out", paper_bundle),
        ("remove_replica", "malignancy-tagger", SIGTERM),
        ("kill_broker", 1),
    ]
    verdict = run_trial(tmp_path, bundle, 2_000, faults)
    assert verdict["breaches"] == []
    assert verdict["results"] + verdict["dead_letters"] == verdict["inputs"] > 2_000
    assert verdict["tombstones"] > 0
    assert verdict["dead_letters"] > 0
    assert len(verdict["by_bundle"]) == 2


def _message(offset, key, value):
    return Message(key, value, {"origin": b"0:%d" % offset}, partition=0)


@pytest.mark.parametrize(
    ("damage", "breach"),
    [
        (lambda out, dead: (out, dead), None),
        (lambda out, dead: (out[1:], dead), "no result for (0, 0)"),
        (lambda out, dead: (out, []), "no dead letter for (0, 2)"),
        (lambda out, dead: (out + out[1:], dead), "is repeated"),
        (lambda out, dead: (out[::-1], dead), "out of order"),
        (lambda out, dead: (out, dead + out[:1]), "dead letter for (0, 0) is unwanted"),
        (lambda out, dead: ([out[0]._replace(value=None), out[1]], dead), "wrong key or kind"),
        (
            lambda out, dead: ([out[0]._replace(value=out[0].value + b" "), out[1]], dead),
            "not what bundle",
        ),
    ],
)
def test_the_verifier_notices_each_kind_of_breach(pipeline, damage, breach):
    (record,) = corpus.records(1, first_pmid=9)
    ledger = {
        (0, 0): Input(None, json.dumps(record).encode(), "9"),
        (0, 1): Input(b"9", None, "9", deletion=True),
        (0, 2): Input(None, b"bad", None),
    }
    out = [
        _message(0, b"9", msgspec.json.encode(pipeline.annotate(record))),
        _message(1, b"9", None),
    ]
    damaged = damage(out, [_message(2, None, b"bad")])
    found = breaches(ledger, *damaged, {pipeline.bundle.id: pipeline})
    assert any(breach in each for each in found) if breach else found == []
