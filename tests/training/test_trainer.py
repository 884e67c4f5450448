import json
from itertools import islice

import pytest

from meshstream import Pipeline
from meshstream.evaluation.flat import flat_measures
from meshstream.training.corpus import Corpus
from meshstream.training.trainer import train
from meshstream_shared.bundle import Bundle
from meshstream_shared.formats.mesh import read_vocabulary
from meshstream_shared.formats.reading import read_records
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.model_fixtures import train_small


@pytest.mark.parametrize(("recipe", "fixture"), [("best", "bundle"), ("paper", "paper_bundle")])
def test_the_same_corpus_and_seed_give_the_same_bundle(recipe, fixture, tmp_path, request):
    again = train_small(tmp_path / "again", recipe, threads=2)
    assert Bundle(again).manifest == Bundle(request.getfixturevalue(fixture)).manifest


def test_another_seed_gives_another_bundle(bundle, tmp_path):
    assert Bundle(train_small(tmp_path / "other", seed=1)).id != Bundle(bundle).id


def test_the_command_trains_counts_what_it_skips_and_indexes_more(tmp_path, vocabulary_file):
    rows = [*corpus.records(300), {"pmid": "999", "title": "Not indexed yet"}]
    more = corpus.records(300, first_pmid=2_001)
    done = meshstream(
        "train",
        corpus.write_jsonl(tmp_path / "train.jsonl", rows),
        "--neighbors",
        *(corpus.write_jsonl(tmp_path / f"more-{at}.jsonl", more[at::3]) for at in range(3)),
        *("--vocabulary", vocabulary_file, "--out", tmp_path / "model"),
        *("--recipe", "paper", "--calibrator", "rcut", "--jobs", 1),
    )
    assert "Skipped 1 unlabelled citations" in done.stderr
    manifest = json.loads((tmp_path / "model" / "manifest.json").read_text())
    assert (manifest["recipe"], manifest["mesh_edition"]) == ("paper", "2024")
    assert (manifest["corpus"]["training"], manifest["corpus"]["searchable_only"]) == (270, 300)
    result = Pipeline.load(tmp_path / "model").annotate(corpus.records(1, 9_000)[0])
    assert len(result.headings) == 4
    assert any(int(related.pmid) > 2_000 for related in result.related)


def test_real_citations_are_learnt_from(reference, tmp_path):
    data = reference / "data"
    vocabulary = read_vocabulary(data / "mesh/mesh-2024.tsv.gz")
    training = list(islice(read_records([data / "medline/train-1.jsonl.gz"]), 1_500))
    validation = list(read_records([data / "medline/validation.jsonl.gz"]))
    labelled = Corpus.of(training, vocabulary, validation[:300])
    pipeline = Pipeline.load(train(labelled, vocabulary, tmp_path / "model", threads=1).path)

    gold = [set(citation.mesh) for citation in validation[300:800]]
    found = [{h.ui for h in result.headings} for result in pipeline.stream(validation[300:800])]

    assert flat_measures(gold, found)["micro_f"] > 0.45
    trained = {ui for citation in training for ui in citation.mesh}
    assert sum(len((a & b) - trained) for a, b in zip(gold, found, strict=True)) > 100
