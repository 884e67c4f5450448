"""Grows a Forest with LightGBM."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import lightgbm
import numpy as np

from meshstream.ranker.examples import Examples
from meshstream.ranker.forest import MAX_LEAVES, Forest
from meshstream_shared.runtime.progress import progress

_COMMON = {
    "num_leaves": MAX_LEAVES,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    # LightGBM's threads spin while they wait, which on a busy machine is a hundred times slower
    # than one thread. Whole models are grown side by side instead.
    "num_threads": 1,
    "verbosity": -1,
}


def boost(
    examples: Examples,
    trees: int,
    options: Mapping[str, object],
    seed: int,
    members: int = 1,
    threads: int = 1,
) -> Forest:
    """The mean of `members` models of that many trees, each from a seed of its own."""
    sizes = np.diff(examples.candidates.starts)

    def grow(member: int) -> Any:
        data = lightgbm.Dataset(examples.table.T, examples.labels, group=sizes[sizes > 0])
        chosen = {**_COMMON, **options, "seed": seed + member}
        booster = lightgbm.train(chosen, data, trees, callbacks=[lambda _: advance(1)])
        return booster.dump_model()["tree_info"]

    with progress("Growing trees", members * trees) as advance, ThreadPoolExecutor(threads) as pool:
        forest = Forest.of([tree for grown in pool.map(grow, range(members)) for tree in grown])
    return forest._replace(leaf_values=forest.leaf_values / np.float32(members))
