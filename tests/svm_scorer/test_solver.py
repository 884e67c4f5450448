"""The working-set solver, held to scikit-learn's LinearSVC."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from meshstream.svm_scorer.priors import Prior, variances_of
from meshstream.svm_scorer.solver import Solver
from meshstream.svm_scorer.training import SvmOptions, SvmTrainer
from meshstream.svm_scorer.weights import UNTRAINED, WEIGHT_STEP
from meshstream_shared.arrays.sparse import Sparse
from tests.support.matrices import from_scipy

DOCUMENTS, FEATURES = 4_000, 3_000
PLAIN = Prior()


def topical(positives, seed=0):
    """Zipfian documents. The first `positives` favour a few words, and so do some others."""
    rng = np.random.default_rng(seed)
    odds = 1 / np.arange(1, FEATURES + 1)
    words = rng.choice(FEATURES, (DOCUMENTS, 40), p=odds / odds.sum())
    words[:positives, :6] = rng.integers(1_000, 1_020, (positives, 6))
    words[-60:, :3] = rng.integers(1_000, 1_020, (60, 3))
    rows = np.repeat(np.arange(DOCUMENTS), 40)
    counts = sparse.csr_matrix((np.ones(words.size), (rows, words.ravel())), (DOCUMENTS, FEATURES))
    idf = np.log(DOCUMENTS / (1 + counts.getnnz(axis=0)))
    return normalize(counts.multiply(idf).tocsr()), np.arange(DOCUMENTS) < positives


def solve(vectors, labels, prior=PLAIN):
    trainer = SvmTrainer(SvmOptions(prior=prior, tolerance=1e-4))
    problem = trainer.problem(lambda: [from_scipy(vectors)], FEATURES)
    solver = Solver(problem)
    solver.fit(np.arange(50, 60, dtype=np.uint32), 0)  # an earlier heading leaves no trace
    features, found, bias = solver.fit(np.flatnonzero(labels).astype(np.uint32), 0)
    return np.bincount(problem.original[features], found, FEATURES), bias


def reference_solution(vectors, labels):
    svm = LinearSVC(dual=True, tol=1e-6, max_iter=10_000, random_state=0).fit(vectors, labels)
    return svm.coef_[0], svm.intercept_[0]


def objective(vectors, labels, weights, bias):
    losses = np.maximum(0, 1 - np.where(labels, 1, -1) * (vectors @ weights + bias))
    return 0.5 * (weights @ weights + bias**2) + losses @ losses


def test_a_common_heading_gets_the_exact_solution():
    vectors, labels = topical(400)
    weights, bias = solve(vectors, labels)
    expected_weights, expected_bias = reference_solution(vectors, labels)
    np.testing.assert_allclose(weights, expected_weights, atol=1e-3)
    assert bias == pytest.approx(expected_bias, abs=1e-3)


def test_priors_are_a_rescaling_that_favours_the_headings_own_words():
    vectors, labels = topical(400)
    prior = Prior(variance=0.3, gain=0.3)
    expected = 400 * vectors.getnnz(axis=0) / DOCUMENTS
    variances = variances_of(prior, vectors[labels].getnnz(axis=0), expected)
    assert set(np.argsort(variances)[-20:]) == set(range(1_000, 1_020))
    weights, _ = solve(vectors, labels, prior)
    rescaled, _ = reference_solution(vectors @ sparse.diags(np.sqrt(variances)), labels)
    np.testing.assert_allclose(weights, rescaled * np.sqrt(variances), atol=2e-3)


@pytest.mark.parametrize("positives", [3, 20, 70])
def test_a_rare_heading_comes_close_on_a_part_of_the_negatives(positives):
    vectors, labels = topical(positives)
    ours, theirs = solve(vectors, labels), reference_solution(vectors, labels)
    assert objective(vectors, labels, *ours) < 1.2 * objective(vectors, labels, *theirs)
    unseen, _ = topical(100, seed=1)
    assert np.corrcoef(unseen @ ours[0], unseen @ theirs[0])[0, 1] > 0.95


def test_pruning_keeps_the_mean_score_and_marks_headings_without_examples():
    vectors, labels = topical(400)
    examples = Sparse.of_lists([np.flatnonzero(labels), []])
    options = SvmOptions(tolerance=1e-4, smallest_effect=0.03)
    trainer = SvmTrainer(options, threads=2)
    problem = trainer.problem(lambda: [from_scipy(vectors)], FEATURES)
    by_label, biases = trainer.svms(problem, examples)
    pruned = by_label.to_scipy(FEATURES).toarray()[0] * WEIGHT_STEP
    weights, bias = reference_solution(vectors, labels)
    assert 0 < np.count_nonzero(pruned) < np.count_nonzero(weights) / 2
    assert (vectors @ pruned).mean() + biases[0] == pytest.approx(
        (vectors @ weights).mean() + bias, abs=1e-2
    )
    assert biases[1] == UNTRAINED
