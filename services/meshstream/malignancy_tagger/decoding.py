"""The linear-chain CRF's arithmetic, compiled. A test holds it to CRFsuite's results."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.kernels import kernel

Floats: TypeAlias = NDArray[np.float64]
Weights: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]


@kernel
def add_rows(weights: Weights, rows: Integers, sizes: Integers, sums: Weights) -> None:
    """Add to `sums[i]` the next `sizes[i]` of the `rows` of `weights`."""
    used = 0
    for word in range(len(sizes)):
        for row in rows[used : used + sizes[word]]:
            for column in range(sums.shape[1]):
                sums[word, column] += weights[row, column]
        used += sizes[word]


@kernel
def emission_scores(
    table: Weights, rows: Integers, places: Integers, length: int, tags: int
) -> Floats:
    """Each token's score for each tag. Row `rows[i]` bears on the window around `places[i]`."""
    width = table.shape[1] // tags
    scores = np.zeros((length, tags))
    for item in range(len(rows)):
        for slot in range(width):
            token = places[item] - (slot - width // 2)
            if 0 <= token < length:
                for tag in range(tags):
                    scores[token, tag] += table[rows[item], slot * tags + tag]
    return scores


@kernel
def viterbi(scores: Floats, transitions: Floats) -> Integers:
    """The most probable tag of each token, from scores of shape (tokens, tags)."""
    length, tags = scores.shape
    totals = np.zeros((length + 1, tags))
    backpointers = np.zeros((length + 1, tags), np.int64)
    for token in range(length + 1):
        for tag in range(tags):
            best = -np.inf if token else 0.0
            for before in range(tags if token else 0):
                # One step past the end, with no transition, picks the last tag.
                total = totals[token - 1, before]
                total += transitions[before, tag] if token < length else 0.0
                if total > best:
                    best, backpointers[token, tag] = total, before
            totals[token, tag] = best + (scores[token, tag] if token < length else 0.0)
    path = np.zeros(length, np.int64)
    tag = 0
    for token in range(length, 0, -1):
        tag = path[token - 1] = backpointers[token, tag]
    return path


@kernel
def path_probabilities(scores: Floats, transitions: Floats, path: Integers) -> Floats:
    """For each tag on `path`, its marginal probability and its probability given the tag before.

    The posterior is a Markov chain, so a run of tags is as probable as the first number at its
    start times the second at each later token.
    """
    length, tags = scores.shape
    potentials = np.exp(transitions)
    # `backward[t, k]` weighs tag k at t with all that follows it, scaled to sum to one.
    backward = np.zeros((length, tags))
    for token in range(length - 1, -1, -1):
        total = 0.0
        for tag in range(tags):
            following = 1.0 if token == length - 1 else 0.0
            for after in range(tags if token < length - 1 else 0):
                following += potentials[tag, after] * backward[token + 1, after]
            backward[token, tag] = (
                np.exp(scores[token, tag] - scores[token, path[token]]) * following
            )
            total += backward[token, tag]
        for tag in range(tags):
            backward[token, tag] /= total
    marginals = np.zeros((length, tags))
    probabilities = np.zeros((length, 2))
    for token in range(length):
        for before in range(tags):
            if token == 0:
                marginals[0, before] = backward[0, before]
                continue
            total = 0.0
            for tag in range(tags):
                total += potentials[before, tag] * backward[token, tag]
            for tag in range(tags):
                conditional = potentials[before, tag] * backward[token, tag] / total
                marginals[token, tag] += marginals[token - 1, before] * conditional
                if before == path[token - 1] and tag == path[token]:
                    probabilities[token, 1] = conditional
        probabilities[token, 0] = marginals[token, path[token]]
    return probabilities
