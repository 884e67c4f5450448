import lightgbm
import numpy as np
import pytest

from meshstream.ranker.forest import MAX_LEAVES, Forest


@pytest.mark.parametrize("rows", [10, 3_001], ids=["no splits", "full trees"])
def test_the_kernel_gives_lightgbms_own_scores(rows):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(6, rows)).astype(np.float32)
    table[1] = table[1].round()
    # Neighboring floats, whose midpoint is no 32-bit float.
    table[2] = 1 + np.spacing(np.float32(1)) * rng.integers(0, 4, rows)
    labels = (table[0] * table[1] + rng.normal(size=rows) > 0) ^ (table[2] == table[2, 0])
    options = {"objective": "binary", "num_leaves": MAX_LEAVES, "use_missing": False}
    quiet = {"verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(options | quiet, lightgbm.Dataset(table.T, labels), 20)
    expected = booster.predict(table.T, raw_score=True, num_threads=1)
    forest = Forest.of(booster.dump_model()["tree_info"])
    np.testing.assert_allclose(forest.scores(table), expected, atol=1e-5)
