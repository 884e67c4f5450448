"""Adds an output field to a copy of the source, as the contributors' guide says to."""

import json
import os
import shutil
import subprocess
import sys

from tests.support.corpus import records, write_jsonl
from tests.support.reference import ROOT

PROBE = """
import json, sys
from types import SimpleNamespace
from fastapi import FastAPI
from meshstream import Pipeline, read_records
from meshstream.gateway.openapi import describe
from meshstream.parallel import stream_in_parallel
from meshstream.serving import wire
from meshstream.steps import STEPS
from meshstream_shared.schemas import output_record
from meshstream_shared.settings import load_settings

bundle, path = sys.argv[1:]
pipeline, value = Pipeline.load(bundle), open(path, "rb").read()
for step in STEPS:
    work = wire.decode(step.reads, SimpleNamespace(key=None, value=value))
    value = wire.encode(step.writes, pipeline.stages[step.name].process([work])[0], 2)
[result] = stream_in_parallel(read_records(path), load_settings(model=bundle), jobs=1)
print(json.dumps({
    "topic": json.loads(value),
    "parallel": result.best_margin,
    "schema": output_record()["$defs"]["Enriched"],
    "api": describe(FastAPI(), needs_token=False)["components"]["schemas"]["Enriched"],
}))
"""


def edit(path, old, new):
    source = path.read_text()
    assert source.count(old) == 1
    path.write_text(source.replace(old, new))


def test_a_field_declared_once_reaches_every_output(pipeline, tmp_path):
    shutil.copytree(ROOT / "services/meshstream", tmp_path / "meshstream")
    shutil.copytree(ROOT / "shared/meshstream_shared", tmp_path / "meshstream_shared")
    last = "    malignancies: list[Malignancy] = []\n"
    declared = f"{last}    best_margin: float | None = None\n"
    edit(tmp_path / "meshstream_shared/records.py", last, declared)
    edit(tmp_path / "meshstream/svm_scorer/stage.py", "svm=result,", "svm=result, best_margin=2.5,")
    path = write_jsonl(tmp_path / "one.jsonl", records(1))
    seen = json.loads(
        subprocess.check_output(
            [sys.executable, "-c", PROBE, pipeline.bundle.path, path],
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
        )
    )
    assert seen["topic"]["best_margin"] == seen["parallel"] == 2.5
    for description in (seen["schema"], seen["api"]):
        assert {"type": "number"} in description["properties"]["best_margin"]["anyOf"]
        assert "best_margin" not in description["required"]
