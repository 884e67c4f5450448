"""Our measures beside what BioASQ's own evaluator printed for one fixed submission."""

import json

import pytest

from tests.support.commands import meshstream

TOLERANCES = {"hierarchical": 0.01, "lca": 0.02}


def test_the_measures_equal_the_official_evaluators(reference):
    case = reference / "data/measures"
    done = meshstream(
        *("evaluate", case / "gold.jsonl", "--predictions", case / "submission.json"),
        *("--vocabulary", reference / "data/mesh/mesh-2024.tsv.gz", "--json"),
    )
    ours = json.loads(done.stdout)
    for name, value in json.loads((case / "expected.json").read_text()).items():
        assert ours[name] == pytest.approx(value, abs=TOLERANCES.get(name.split("_")[0], 1e-6))
