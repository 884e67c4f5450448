"""The CRF at serving time: each distinct word's weights are summed once and kept."""

import math
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, count, islice, pairwise, repeat
from typing import NamedTuple

import numpy as np

from meshstream.malignancy_tagger import decoding
from meshstream.malignancy_tagger.features import BIAS, MARKS, OFFSETS, Features
from meshstream.malignancy_tagger.model import TAGS, WEIGHT_TYPE, TaggerModel
from meshstream.malignancy_tagger.ngrams import NgramTable

# The cache starts afresh at either size, so a worker's memory stays flat.
CACHED_WORDS = 200_000
CACHED_CHARACTERS = 2_000_000
_CONTINUES = {TAGS.index("I"), TAGS.index("E")}
_CLOSES = {TAGS.index("E"), TAGS.index("S")}


class TaggedSpan(NamedTuple):
    """Tokens from `first` up to `stop`, and the probability that just these are a mention."""

    first: int
    stop: int
    score: float


class Crf:
    """Decodes with a table that has a row for each word seen: its weights by offset and tag."""

    def __init__(self, model: TaggerModel) -> None:
        self._features = Features(model.lexicon)
        self._transitions = np.array(model.transitions)
        weights = np.frombuffer(model.weights, WEIGHT_TYPE).reshape(-1, len(OFFSETS) * len(TAGS))
        # Row 0 stays empty, for features that training did not keep.
        self._weights = np.pad(weights, ((1, 0), (0, 0)))
        self._feature_row = {name: row for row, name in enumerate(model.features, 1)}
        self._ngrams = NgramTable(self._feature_row)
        self._lock = threading.Lock()
        self._clear_cache()

    def spans(self, texts: Sequence[Sequence[str]]) -> list[list[TaggedSpan]]:
        """For each text's words, the mentions on the most probable path."""
        with self._lock:
            rows = self._rows(chain.from_iterable(texts))
            edges = pairwise(accumulate(map(len, texts), initial=0))
            return [self._best_spans(self._scores(rows[first:stop])) for first, stop in edges]

    def _best_spans(self, scores: decoding.Floats) -> list[TaggedSpan]:
        path = decoding.viterbi(scores, self._transitions)
        tagged = path.nonzero()[0].tolist()
        if not tagged:
            return []
        marginal, conditional = decoding.path_probabilities(scores, self._transitions, path).T
        return [
            TaggedSpan(
                first,
                stop,
                marginal.item(first) * math.prod(conditional[first + 1 : stop].tolist()),
            )
            for first, stop in _spans(tagged, path.tolist())
        ]

    def _scores(self, rows: decoding.Integers) -> decoding.Floats:
        length = len(rows)
        places = np.arange(length)
        if keywords_at := self._is_keyword[rows].nonzero()[0].tolist():
            forms = [*map(self._forms.__getitem__, rows.tolist())]
            if marks := dict(self._features.marks(forms, keywords_at)):
                rows = np.concatenate((rows, [*marks.values()]))
                places = np.concatenate((places, [*marks]))
        return decoding.emission_scores(self._table, rows, places, length, len(TAGS))

    def _clear_cache(self) -> None:
        # The table's first rows are the marks', so a mark's number is its row.
        self._table = self._weights[[self._feature_row.get(mark, 0) for mark in MARKS]]
        self._is_keyword = np.zeros(len(MARKS), bool)
        self._forms = list(MARKS)
        self._row: defaultdict[str, int] = defaultdict(count(len(MARKS)).__next__)
        self._characters = 0

    def _rows(self, words: Iterable[str]) -> decoding.Integers:
        """Each word's row in the table. Looking a new word up gives it the next one."""
        interrupted = len(MARKS) + len(self._row) != len(self._forms)
        if interrupted or len(self._row) > CACHED_WORDS or self._characters > CACHED_CHARACTERS:
            self._clear_cache()
        known = len(self._row)
        rows = np.fromiter(map(self._row.__getitem__, words), np.int64)
        if new := [*islice(reversed(self._row), len(self._row) - known)]:
            self._fill_rows(new[::-1])
        return rows

    def _fill_rows(self, words: list[str]) -> None:
        first, stop = len(self._forms), len(self._forms) + len(words)
        if stop > len(self._table):
            self._table = np.pad(self._table, ((0, stop), (0, 0)))
            self._is_keyword = np.pad(self._is_keyword, (0, stop))
        features, spellings, forms = zip(*map(self._features.of_word, words), strict=True)
        rows = map(self._feature_row.get, chain.from_iterable(features), repeat(0))
        sums = self._table[first:stop]
        sums[:] = self._weights[self._feature_row[BIAS]]
        sizes = np.fromiter(map(len, features), np.int64)
        decoding.add_rows(self._weights, np.fromiter(rows, np.int64), sizes, sums)
        self._ngrams.add(spellings, self._weights, sums)
        self._is_keyword[first:stop] = [*map(self._features.keywords.__contains__, forms)]
        self._forms += forms
        self._characters += sum(map(len, words))


def _spans(tagged: list[int], path: list[int]) -> Iterator[tuple[int, int]]:
    first = tagged[0]
    for at, following in zip(tagged, [*tagged[1:], -1], strict=True):
        if following != at + 1 or path[at] in _CLOSES or path[following] not in _CONTINUES:
            yield first, at + 1
            first = following
