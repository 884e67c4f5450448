"""What each word of a citation did to a heading's SVM score."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from meshstream.svm_scorer.features import Group, in_group, pair_keys
from meshstream.svm_scorer.stage import SvmScorer
from meshstream_shared.arrays.lexicon import Tokens
from meshstream_shared.work import Work


def contributions(
    scorer: SvmScorer, tokenized: Work, rows: Sequence[int]
) -> list[dict[str, float]]:
    """For each heading, what each word and pair adds to its score, by the tokenizer's spelling."""
    words_of = _words_of_features(scorer, tokenized)
    vector = scorer.vectorizer.transform([tokenized])
    weights = scorer.weights.by_feature.take(vector.columns.astype(np.int64))
    wanted = np.isin(weights.columns, rows)
    places = weights.owners()[wanted]
    added: dict[int, dict[str, float]] = {row: defaultdict(float) for row in rows}
    for row, feature, contribution in zip(
        weights.columns[wanted].tolist(),
        vector.columns[places].tolist(),
        (weights.values[wanted] * vector.values[places]).tolist(),
        strict=True,
    ):
        if feature in words_of:
            added[row][words_of[feature]] += contribution
    return [added[row] for row in rows]


def _words_of_features(scorer: SvmScorer, work: Work) -> dict[int, str]:
    words_of: dict[int, str] = {}
    for text in (work.title_words, work.abstract_words):
        tokens, words = Tokens.of([text]), text.split(" ")
        for keys, group, names in (
            (tokens.keys, Group.WORD, words),
            (tokens.keys, Group.TITLE_WORD, words),
            (pair_keys(tokens), Group.PAIR, list(map(" ".join, pairwise(words)))),
        ):
            features = scorer.vectorizer.lexicon.numbers(in_group(keys, group))
            words_of.update(zip(features.tolist(), names, strict=False))
    return words_of
