import json

import msgspec
import pytest

from meshstream import Pipeline
from meshstream.evaluation.cases import Pairing
from meshstream.evaluation.predictions import cut, read_predictions
from meshstream.evaluation.scores import scores_of
from meshstream.experiments.model_run import predict
from meshstream_shared.errors import MeshstreamError
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.corpus import ASTHMA, GOUT, write_jsonl


def test_irregular_gold_is_scored_and_counted_aloud(tmp_path, vocabulary_file):
    gold = [
        {"pmid": 1, "mesh": [GOUT]},
        {"pmid": 1, "mesh": ["*Asthma/therapy", "Podagra", "Withdrawn Heading"]},
        {"pmid": 2, "mesh": [ASTHMA]},
        {"pmid": 3},
        {"pmid": 4, "mesh": [GOUT]},
        {"pmid": 4, "deleted": True},
    ]
    answers = [
        {"pmid": 1, "labels": [ASTHMA, GOUT]},
        {"pmid": 2, "labels": 7},
        {"pmid": 4, "labels": [ASTHMA]},
    ]
    done = meshstream(
        *("evaluate", write_jsonl(tmp_path / "gold.jsonl", gold), "--per-heading"),
        *("--predictions", write_jsonl(tmp_path / "answers.jsonl", answers)),
        *("--vocabulary", vocabulary_file),
        status=1,
    )
    assert done.stdout.startswith("Micro-F 0.6667 ")  # 2 right, of 2 predicted and 4 gold
    assert f"| {ASTHMA} " in done.stdout
    for message in ("line 2", "no headings: 1", "so missed: 1", "gold citation: 1", "'Withdrawn"):
        assert message in done.stderr


def test_a_model_scores_as_its_written_predictions_do(tmp_path, bundle, pipeline):
    records = corpus.records(3) + corpus.records(40, first_pmid=9_001)
    done = meshstream(
        *("evaluate", write_jsonl(tmp_path / "gold.jsonl", records), "--model", bundle),
        *("--limit", 3, "--json"),
    )
    scores = json.loads(done.stdout)
    assert scores["counts"]["seen_in_training"] == 3
    assert "trained on or has indexed: 3" in done.stderr
    assert scores["micro_precision"] > 0.9 > scores["micro_recall"]

    out = tmp_path / "out.jsonl"
    out.write_bytes(msgspec.json.Encoder().encode_lines(pipeline.stream(records)))
    written = {key: cut(x, None, 3) for key, x in read_predictions(out, pytest.fail).items()}
    pairing = Pairing(corpus.citations(3) + corpus.citations(40, first_pmid=9_001))
    expected = scores_of(pairing.cases(written, corpus.VOCABULARY), corpus.VOCABULARY)
    for measure in ("micro_f", "lca_f", "calibration_error"):
        assert scores[measure] == expected[measure]


def test_ncbi_stays_off_whatever_the_settings_say(tmp_path, bundle, monkeypatch):
    from meshstream.cli.commands.evaluate import evaluate

    def stop_before_any_stage_loads(self, bundle, settings):
        raise MeshstreamError(f"ncbi is {settings.ncbi}")

    monkeypatch.setenv("MESHSTREAM_NCBI", "true")
    monkeypatch.setattr(Pipeline, "__init__", stop_before_any_stage_loads)
    with pytest.raises(MeshstreamError, match="ncbi is False"):
        evaluate(write_jsonl(tmp_path / "gold.jsonl", corpus.records(1)), str(bundle))


def test_mti_output_is_refused_for_a_model_that_would_ignore_it(pipeline):
    with pytest.raises(MeshstreamError, match="train --mti"):
        predict(pipeline, Pairing(corpus.citations(1)), {"1": ["Gout"]})


def test_predictions_need_a_vocabulary():
    assert (
        "needs --vocabulary" in meshstream("evaluate", "a", "--predictions", "b", status=2).stderr
    )
