"""LinearSVC's problem (L2, squared hinge, regularised bias), solved on a growing working set.

Nearly all of a rare heading's negatives lie beyond the margin and have no say in the solution.
The solver starts from a random few, and adds those that the weights so far would get wrong.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.kernels import kernel
from meshstream_shared.selection import top_places
from meshstream_shared.sparse import Sparse

MINING_ROUNDS = 3
PROBE_FEATURES = 200
# A heading on more than this share of the citations uses every negative.
COMMON_HEADING = 0.04
# A feature in more than this share of them is too costly to probe, and says little.
COMMON_FEATURE = 0.02
MAX_EPOCHS = 200


class Problem(NamedTuple):
    documents: Sparse
    postings: Sparse
    """The transpose of `documents`, without the common features."""
    squared_norms: NDArray[np.float32]

    @classmethod
    def of(cls, documents: Sparse, features: int) -> Self:
        postings = documents.transposed(features)
        sizes = postings.sizes()
        rare = sizes <= max(COMMON_FEATURE * documents.height, 100)
        kept = np.repeat(rare, sizes)
        starts = np.concatenate([[0], np.cumsum(sizes * rare)])
        postings = Sparse(starts, postings.columns[kept], postings.values[kept])
        return cls(documents, postings, _squared_norms(documents))


@kernel
def fit_heading(
    problem: Problem,
    positives: NDArray[Any],
    weights: NDArray[np.float32],
    cost: float,
    tolerance: float,
    seed: int,
) -> float:
    """Overwrite `weights` with one heading's, and return its bias."""
    np.random.seed(seed)
    total = len(problem.squared_norms)
    signs = np.zeros(total, np.int8)  # 0 outside the working set
    alphas = np.zeros(total, np.float32)
    members = np.empty(total, np.uint32)
    weights[:] = 0
    size = len(positives)
    for place in range(size):
        members[place] = positives[place]
        signs[positives[place]] = 1

    bias = 0.0
    if len(positives) > COMMON_HEADING * total or total < 500:
        size = _admit(np.arange(total), members, size, signs)
    else:
        size = _admit(np.random.randint(0, total, len(positives) + 30), members, size, signs)
        for _ in range(MINING_ROUNDS):
            bias = _descend(problem, members[:size], signs, alphas, weights, bias, cost, 0.0, 2)
            hardest = _hardest(problem.postings, weights, signs, 100 + 3 * len(positives))
            size = _admit(hardest, members, size, signs)
    return _descend(
        problem, members[:size], signs, alphas, weights, bias, cost, tolerance, MAX_EPOCHS
    )


@kernel
def _admit(negatives: NDArray[Any], members: NDArray[Any], size: int, signs: NDArray[Any]) -> int:
    for document in negatives:
        if signs[document] == 0:
            signs[document] = -1
            members[size] = document
            size += 1
    return size


@kernel
def _descend(
    problem: Problem,
    members: NDArray[Any],
    signs: NDArray[Any],
    alphas: NDArray[np.float32],
    weights: NDArray[np.float32],
    bias: float,
    cost: float,
    tolerance: float,
    epochs: int,
) -> float:
    """Dual coordinate descent with shrinking (Hsieh et al. 2008, algorithm 3)."""
    documents = problem.documents
    ridge = 0.5 / cost
    active, shrink_above = len(members), np.inf
    for _ in range(epochs):
        for place in range(active - 1, 0, -1):
            other = np.random.randint(0, place + 1)
            members[place], members[other] = members[other], members[place]
        highest, lowest, place = 0.0, 0.0, 0
        while place < active:
            document = members[place]
            start, end = documents.starts[document], documents.starts[document + 1]
            features, values = documents.columns[start:end], documents.values[start:end]
            alpha, sign = alphas[document], signs[document]
            gradient = sign * (_dot(features, values, weights) + bias) - 1 + ridge * alpha
            if alpha == 0 and gradient > shrink_above:
                active -= 1
                members[place], members[active] = members[active], document
                continue
            place += 1
            if alpha == 0 and gradient >= 0:
                continue
            highest, lowest = max(highest, gradient), min(lowest, gradient)
            curvature = problem.squared_norms[document] + 1 + ridge
            alphas[document] = max(alpha - gradient / curvature, 0)
            step = np.float32((alphas[document] - alpha) * sign)
            for entry in range(len(features)):
                weights[features[entry]] += step * values[entry]
            bias += float(step)
        if highest - lowest > tolerance:
            shrink_above = highest if highest > 0 else np.inf
        elif active == len(members):
            break
        else:
            active, shrink_above = len(members), np.inf  # check those that were set aside
    return bias


@kernel
def _dot(features: NDArray[Any], values: NDArray[Any], weights: NDArray[Any]) -> np.float32:
    # Four sums in flight hide the latency of each addition.
    a = b = c = d = np.float32(0)
    for block in range(len(features) // 4):
        entry = np.uint64(4 * block)
        a += weights[features[entry]] * values[entry]
        b += weights[features[entry + np.uint64(1)]] * values[entry + np.uint64(1)]
        c += weights[features[entry + np.uint64(2)]] * values[entry + np.uint64(2)]
        d += weights[features[entry + np.uint64(3)]] * values[entry + np.uint64(3)]
    for rest in range(len(features) // 4 * 4, len(features)):
        a += weights[features[rest]] * values[rest]
    return (a + b) + (c + d)


@kernel
def _hardest(
    postings: Sparse, weights: NDArray[np.float32], signs: NDArray[Any], count: int
) -> NDArray[np.int64]:
    """The documents outside the working set that the strongest positive weights score best."""
    scores = np.zeros(len(signs), np.float32)
    for feature in top_places(weights, PROBE_FEATURES):
        if weights[feature] > 0:
            start, end = postings.starts[feature], postings.starts[feature + 1]
            holders, values = postings.columns[start:end], postings.values[start:end]
            for entry in range(len(holders)):
                scores[holders[entry]] += weights[feature] * values[entry]
    for document in range(len(signs)):
        if signs[document] != 0:
            scores[document] = -1
    return top_places(scores, count)


@kernel
def _squared_norms(documents: Sparse) -> NDArray[np.float32]:
    norms = np.zeros(len(documents.starts) - 1, np.float32)
    for document in range(len(norms)):
        for value in documents.values[documents.starts[document] : documents.starts[document + 1]]:
            norms[document] += value * value
    return norms
