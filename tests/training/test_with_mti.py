import json
import random

import pytest
from msgspec.structs import replace

from meshstream import Pipeline
from meshstream.evaluation.cases import Pairing
from meshstream.experiments.model_run import predict
from meshstream.training.corpus import Corpus
from meshstream.training.mti import with_mti
from meshstream.training.recipes import PAPER
from meshstream.training.trainer import train
from meshstream_shared.errors import InputError
from tests.support.commands import meshstream
from tests.support.corpus import GOUT, VOCABULARY, citations, records, write_jsonl


def with_unguessable_gout(plain):
    """Nothing in the text tells which citations have Gout."""
    rng = random.Random(0)
    return [replace(x, mesh=[*x.mesh, GOUT]) if rng.random() < 0.4 else x for x in plain]


def test_a_ranker_learns_what_only_mti_knows(tmp_path):
    labelled = with_unguessable_gout(citations(640))
    training, test = labelled[:600], labelled[600:]
    mti = {each.id: each.mesh for each in labelled[200:]}
    uncovered_validation = Corpus.of(training, VOCABULARY, citations(60, first_pmid=5_001))
    corpus, recipe = with_mti(uncovered_validation, PAPER, mti)
    assert len(corpus.validation) == 80
    assert not {x.id for x in corpus.validation} & {x.id for x in corpus.training}

    model = train(corpus, VOCABULARY, tmp_path / "model", replace(recipe, cut="threshold"))
    predicted = predict(Pipeline.load(model.path), Pairing(test), mti)
    assert [GOUT in predicted[x.id].heading_scores() for x in test] == [
        GOUT in x.mesh for x in test
    ]


def test_output_for_other_citations_is_refused():
    with pytest.raises(InputError, match="0 training citations have MTI output"):
        with_mti(Corpus.of(citations(100), VOCABULARY), PAPER, {"999": ["Gout"]})


def test_train_and_annotate_take_the_same_file(tmp_path, vocabulary_file):
    rows = records(420)
    for row in rows[::3]:
        row["mesh"].append(GOUT)
    lines = (f"{r['pmid']}|{VOCABULARY[ui].name}|C1|9|MH|||MM\n" for r in rows for ui in r["mesh"])
    (tmp_path / "mti.txt").write_text("".join(lines))
    mti, model = ("--mti", tmp_path / "mti.txt"), tmp_path / "model"
    training = write_jsonl(tmp_path / "training.jsonl", rows[:400])
    meshstream("train", training, "--vocabulary", vocabulary_file, "--out", model, *mti)
    new = write_jsonl(tmp_path / "new.jsonl", rows[400:])
    results = meshstream("annotate", new, "--model", model, *mti).stdout.splitlines()
    found = [any(each["ui"] == GOUT for each in json.loads(line)["headings"]) for line in results]
    assert found == [GOUT in row["mesh"] for row in rows[400:]]
