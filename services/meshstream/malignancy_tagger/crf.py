"""The CRF at serving time: each distinct word's weights are summed once and kept."""

import math
import threading
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from meshstream.malignancy_tagger import decoding
from meshstream.malignancy_tagger.features import MARKS, OFFSETS, Features
from meshstream.malignancy_tagger.lexicon import loose
from meshstream.malignancy_tagger.model import TAGS, WEIGHT_TYPE, TaggerModel

# The cache starts afresh at this size, about 200,000 words, so a worker's memory stays flat.
CACHED_CHARACTERS = 2_000_000
_CONTINUES = {TAGS.index("I"), TAGS.index("E")}
_CLOSES = {TAGS.index("E"), TAGS.index("S")}


class Run(NamedTuple):
    """Tokens from `first` up to `stop`, and the probability that just these are a mention."""

    first: int
    stop: int
    score: float


class Crf:
    def __init__(self, model: TaggerModel) -> None:
        self._features = Features(model.lexicon)
        self._transitions = np.array(model.transitions)
        weights = np.frombuffer(model.weights, WEIGHT_TYPE).reshape(-1, len(OFFSETS) * len(TAGS))
        # Row 0 stays empty, for features that training did not keep.
        self._weights = np.pad(weights, ((1, 0), (0, 0)))
        self._feature_row = {name: row for row, name in enumerate(model.features, 1)}
        self._lock = threading.Lock()
        self._forget()

    def runs(self, words: Sequence[str]) -> list[Run]:
        """The mentions on the most probable path."""
        scores = self.scores(words)
        path = decoding.best_path(scores, self._transitions)
        tagged = path.nonzero()[0].tolist()
        if not tagged:
            return []
        odds = decoding.path_odds(scores, self._transitions, path)
        return [
            Run(first, stop, float(odds[first, 0] * math.prod(odds[first + 1 : stop, 1].tolist())))
            for first, stop in _runs(tagged, path.tolist())
        ]

    def tags(self, words: Sequence[str]) -> list[str]:
        return [TAGS[tag] for tag in decoding.best_path(self.scores(words), self._transitions)]

    def scores(self, words: Sequence[str]) -> decoding.Floats:
        with self._lock:
            if self._characters > CACHED_CHARACTERS:
                self._forget()
            if new := list(dict.fromkeys(filterfalse(self._row.__contains__, words))):
                self._learn(new)
            rows = list(map(self._row.__getitem__, words))
            places = np.arange(len(rows))
            if marks := dict(self._features.marks([self._forms[row] for row in rows])):
                rows += marks.values()
                places = np.concatenate((places, list(marks)))
            return decoding.tag_scores(
                self._table, np.array(rows, np.int64), places, len(words), len(TAGS)
            )

    def _forget(self) -> None:
        # The table's first rows are the marks', so a mark's number is its row.
        self._table = self._weights[[self._feature_row.get(mark, 0) for mark in MARKS]]
        self._forms = list(MARKS)
        self._row: dict[str, int] = {}
        self._characters = 0

    def _learn(self, words: list[str]) -> None:
        first, stop = len(self._forms), len(self._forms) + len(words)
        if stop > len(self._table):
            self._table = np.pad(self._table, ((0, stop), (0, 0)))
        rows: list[int] = []
        sizes = []
        for word in words:
            whole, grams = self._features.of_word(word)
            known = list(filter(None, map(self._feature_row.get, ["bias:all", *whole, *grams])))
            rows += known
            sizes.append(len(known))
        sums = self._table[first:stop]
        decoding.sum_rows(self._weights, np.array(rows, np.int64), np.array(sizes), sums)
        self._row.update(zip(words, range(first, stop), strict=True))
        self._forms += map(loose, words)
        self._characters += sum(map(len, words))


def _runs(tagged: list[int], path: list[int]) -> Iterator[tuple[int, int]]:
    first = tagged[0]
    for at, following in zip(tagged, [*tagged[1:], -1], strict=True):
        if following != at + 1 or path[at] in _CLOSES or path[following] not in _CONTINUES:
            yield first, at + 1
            first = following
