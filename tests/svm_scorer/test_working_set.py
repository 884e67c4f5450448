"""The solver's shortcuts for rare headings, held to LinearSVC on all of a real corpus."""

from unittest.mock import Mock

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score
from sklearn.svm import LinearSVC

from meshstream.svm_scorer import solver
from meshstream.svm_scorer.priors import variances_of
from meshstream.svm_scorer.training import SvmTrainer
from meshstream.svm_scorer.vectorizer import Vectorizer
from meshstream.training.recipes import BEST, PAPER
from meshstream_shared.arrays.sparse import Sparse
from tests.support.matrices import from_scipy

TRAINING, HEADINGS = 8_000, 16


def most_in_working_set(positives):
    mined = solver.MINED_AT_LEAST + solver.MINED_PER_POSITIVE * positives
    return 2 * positives + 30 + solver.MINING_ROUNDS * mined


def objective(vectors, labels, variances, weights, bias):
    losses = np.maximum(0, 1 - np.where(labels, 1, -1) * (vectors @ weights + bias))
    return 0.5 * (weights @ (weights / variances) + bias**2) + losses @ losses


@pytest.mark.parametrize("options", [BEST.svm, PAPER.svm], ids=["best", "paper"])
def test_rare_headings_get_nearly_the_exact_svm(tokenized_medline, mesh_2024, options, monkeypatch):
    vectorizer, packed = Vectorizer.fit(tokenized_medline, mesh_2024, options.features)
    width = vectorizer.lexicon.size
    vectors = vectorizer.weighted(packed).to_scipy(width)
    # The solver takes the features numbered from the commonest.
    vectors = vectors[:, np.argsort(-vectors[:TRAINING].getnnz(axis=0), kind="stable")]
    training, unseen = vectors[:TRAINING], vectors[TRAINING:]
    rows = [mesh_2024.rows(work.citation.mesh) for work in tokenized_medline]
    labels = Sparse.of_lists(rows).to_scipy(len(mesh_2024)).tocsc()
    sizes = labels[:TRAINING].getnnz(axis=0)
    rare = np.flatnonzero((sizes >= 20) & (sizes <= solver.COMMON_HEADING * TRAINING))
    problem = SvmTrainer(options).problem(lambda: [from_scipy(training)], width)
    assert len(problem.postings.columns) < 0.7 * training.nnz  # common features are not probed

    on_working_set = Mock(wraps=solver._fit_on_some)
    monkeypatch.setattr(solver, "_fit_on_some", on_working_set)

    excess, correlations, ours, exact, gold = [], [], [], [], []
    for heading in np.random.default_rng(0).choice(rare, HEADINGS, replace=False):
        is_positive, unseen_positive = np.split(labels[:, heading].toarray()[:, 0] > 0, [TRAINING])
        positives = np.flatnonzero(is_positive).astype(np.uint32)
        features, found, bias = solver.Solver(problem).fit(positives, seed=0)
        assert most_in_working_set(len(positives)) < 0.6 * TRAINING
        assert len(features) < width / 3
        weights = np.bincount(features, found, width)

        counts = training[positives].getnnz(axis=0)
        variances = variances_of(options.prior, counts, len(positives) * problem.shares)
        svm = LinearSVC(C=options.cost, dual=True, tol=1e-2, random_state=0)
        svm.fit(training @ sparse.diags(np.sqrt(variances)), is_positive)
        true_weights, true_bias = svm.coef_[0] * np.sqrt(variances), svm.intercept_[0]

        given = (training, is_positive, variances)
        excess.append(objective(*given, weights, bias) / objective(*given, true_weights, true_bias))
        ours.append(unseen @ weights + bias)
        exact.append(unseen @ true_weights + true_bias)
        correlations.append(np.corrcoef(ours[-1], exact[-1])[0, 1])
        gold.append(unseen_positive)

    assert on_working_set.call_count == HEADINGS
    assert max(excess) < 1.25
    assert min(correlations) > 0.95
    approximately, exactly = (
        average_precision_score(np.concatenate(gold), np.concatenate(scores))
        for scores in (ours, exact)
    )
    assert approximately > exactly - 0.01
