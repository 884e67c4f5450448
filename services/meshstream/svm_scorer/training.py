"""Fits every heading's SVM, and MetaLabeler."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from meshstream.svm_scorer.aspects import LabelSet
from meshstream.svm_scorer.priors import Prior
from meshstream.svm_scorer.solver import Problem, Solver
from meshstream.svm_scorer.stage import SvmScorer
from meshstream.svm_scorer.vectorizer import FeatureOptions, Vectorizer
from meshstream.svm_scorer.weights import UNTRAINED, WEIGHT_STEP, Weights
from meshstream_shared.arrays.sparse import Sparse, starts_of
from meshstream_shared.errors import InputError
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.batching import batched
from meshstream_shared.runtime.progress import progress
from meshstream_shared.work import Work

MAX_HEADINGS = 1 << 16
_HEADINGS_PER_TASK = 64


class SvmOptions(Struct, frozen=True):
    features: FeatureOptions = FeatureOptions()
    prior: Prior = Prior()
    cost: float = 1.0
    tolerance: float = 0.5
    smallest_effect: float = 0.003
    """A weight is dropped if it typically moves a score by less. Common words' values are small,
    so theirs go first, and those are the ones that every citation would pay for."""
    emitted: int = 200
    """How many of the best scores the stage hands on."""
    checks_readability: bool = False


def fit_scorer(
    corpus: Sequence[Work],
    vocabulary: Vocabulary,
    options: SvmOptions,
    seed: int,
    threads: int,
    aspects: Sequence[LabelSet] = (),
) -> SvmScorer:
    if len(vocabulary) > MAX_HEADINGS:
        raise InputError(f"The vocabulary has over {MAX_HEADINGS:,} headings, which is the limit.")
    vectorizer, vectors = Vectorizer.fit_transform(corpus, vocabulary, options.features)
    features = vectorizer.lexicon.size
    if not features:
        raise InputError("No word is frequent enough to learn from. Train on more citations.")
    labels = Sparse.of_lists([vocabulary.rows(work.citation.mesh or ()) for work in corpus])
    by_feature, biases = fit_svms(
        vectors, features, labels.transposed(len(vocabulary)), options, seed, threads
    )
    counter = Ridge(alpha=3, solver="sparse_cg", tol=1e-2)
    counter.fit(vectors.to_scipy(features), labels.sizes().astype(np.float32))
    count_weights = np.append(counter.coef_, counter.intercept_).astype(np.float32)
    weights, aspect_weights = Weights(by_feature, biases, count_weights), None
    if aspects:
        fitted = [
            _fit_set(each, corpus, vectors, features, options, seed, threads) for each in aspects
        ]
        by_label = Sparse.stack([by_label for by_label, _ in fitted])
        aspect_biases = np.concatenate([biases for _, biases in fitted])
        aspect_weights = Weights(_by_feature(by_label, features), aspect_biases, np.empty(0, "f4"))
    return SvmScorer(
        vectorizer, weights, options.emitted, options.checks_readability, aspect_weights
    )


def _fit_set(
    label_set: LabelSet,
    corpus: Sequence[Work],
    vectors: Sparse,
    features: int,
    options: SvmOptions,
    seed: int,
    threads: int,
) -> tuple[Sparse, NDArray[np.float32]]:
    """The weights by label, and the biases. A citation with no answer is no negative example."""
    answers = [label_set.labels_of(work.citation) for work in corpus]
    known = vectors.take(np.flatnonzero([each is not None for each in answers]))
    examples = Sparse.of_lists([each for each in answers if each is not None])
    by_feature, biases = fit_svms(
        known, features, examples.transposed(label_set.size), options, seed, threads
    )
    return by_feature.transposed(label_set.size), biases


def fit_svms(
    vectors: Sparse, features: int, examples: Sparse, options: SvmOptions, seed: int, threads: int
) -> tuple[Sparse, NDArray[np.float32]]:
    """The weights by feature, and the biases. Row h of `examples` lists heading h's citations."""
    document_frequency = np.bincount(vectors.columns, minlength=features)
    original = np.argsort(-document_frequency, kind="stable").astype(np.uint32)
    sums = np.bincount(vectors.columns, vectors.values, features)[original]
    means, typical = (
        sums / max(vectors.height, 1),
        sums / np.maximum(document_frequency[original], 1),
    )
    renumbered = vectors._replace(columns=np.argsort(original).astype(np.uint32)[vectors.columns])
    problem = Problem.of(renumbered, features, options.prior, options.cost, options.tolerance)
    biases = np.full(examples.height, UNTRAINED, np.float32)

    def fit(rows: list[int]) -> Sparse:
        solver = Solver(problem)
        columns, steps = ([np.empty(0, kind)] * len(rows) for kind in (np.uint32, np.int16))
        for place, row in enumerate(rows):
            if len(positives := examples.row(row)):
                used, weights, bias = solver.fit(positives, seed + row)
                kept = np.abs(weights) * typical[used] >= options.smallest_effect
                columns[place] = original[used[kept]]
                steps[place] = np.rint(weights[kept].clip(-31, 31) / WEIGHT_STEP).astype(np.int16)
                # The bias takes over what the dropped weights gave the average citation.
                biases[row] = bias + np.sum(weights[~kept] * means[used[~kept]])
        sizes = [len(each) for each in columns]
        return Sparse(starts_of(sizes), np.concatenate(columns), np.concatenate(steps))

    blocks = []
    per_task = min(_HEADINGS_PER_TASK, 1 + examples.height // (4 * threads))
    with progress("Fitting SVMs", examples.height) as advance:
        pool = ThreadPoolExecutor(threads)
        try:
            for block in pool.map(fit, batched(range(examples.height), per_task)):
                blocks.append(block)
                advance(block.height)
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C must not wait for the queue
    return _by_feature(Sparse.stack(blocks), features), biases


def _by_feature(by_label: Sparse, features: int) -> Sparse:
    weights = by_label.transposed(features)
    return weights._replace(columns=weights.columns.astype(np.uint16))
