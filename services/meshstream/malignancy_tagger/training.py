"""Annotated documents to a tagger, by sklearn-crfsuite."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pycrfsuite
from sklearn_crfsuite import CRF

from meshstream.malignancy_tagger.features import BIAS, OFFSETS, WINDOW_RADIUS, Attributes, Features
from meshstream.malignancy_tagger.lexicon import Lexicon
from meshstream.malignancy_tagger.model import FORMAT_VERSION, TAGS, WEIGHT_TYPE, TaggerModel
from meshstream.malignancy_tagger.terminology import is_head
from meshstream.malignancy_tagger.words import Passage, stems
from meshstream_shared.errors import InputError
from meshstream_shared.formats.annotated_corpus import Annotation, Document
from meshstream_shared.records import TEXT_FIELDS
from meshstream_shared.runtime.progress import progress

ITERATIONS = 80
L1_PENALTY = 0.05
L2_PENALTY = 0.3
# Far enough below any learnt weight to rule out a tag that the corpus never used.
_FORBIDDEN_WEIGHT = -100.0


def train(
    documents: Sequence[Document], lexicon: Lexicon | None, iterations: int = ITERATIONS
) -> TaggerModel:
    """Train with the domain features or, given no lexicon, without them."""
    return to_model(fit(documents, lexicon, iterations), documents, lexicon)


def fit(documents: Sequence[Document], lexicon: Lexicon | None, iterations: int) -> CRF:
    if not any(document.annotations for document in documents):
        raise InputError("The documents hold no annotation to learn from.")
    examples = [
        (passage.words, _tags(passage, document.annotations_in(field)))
        for document in documents
        for field in TEXT_FIELDS
        if (passage := Passage(document.citation.text_of(field))).words
    ]
    attributes = Attributes(Features(lexicon))
    with progress("Training the tagger", iterations) as advance:
        crf = CRF(
            c1=L1_PENALTY,
            c2=L2_PENALTY,
            max_iterations=iterations,
            all_possible_transitions=True,
            trainer_cls=_reporting_trainer(advance),
        )
        return crf.fit(
            (attributes.of(words) for words, _ in examples), (tags for _, tags in examples)
        )


def to_model(crf: CRF, documents: Sequence[Document], lexicon: Lexicon | None) -> TaggerModel:
    """Rearrange CRFsuite's weights by feature, so that a word's can be summed."""
    features = sorted({BIAS} | {name.partition("|")[2] for name, _ in crf.state_features_})
    row_of = {feature: row for row, feature in enumerate(features)}
    weights = np.zeros((len(features), len(OFFSETS), len(TAGS)), WEIGHT_TYPE)
    for (name, tag), weight in crf.state_features_.items():
        offset, _, feature = name.partition("|")
        weights[row_of[feature], int(offset) + WINDOW_RADIUS, TAGS.index(tag)] = weight
    weights[row_of[BIAS], WINDOW_RADIUS, [tag not in crf.classes_ for tag in TAGS]] = (
        _FORBIDDEN_WEIGHT
    )
    annotations = [each for document in documents for each in document.annotations]
    neoplasms = sum(any(map(is_head, stems(each.text))) for each in annotations)
    return TaggerModel(
        tagger_format=FORMAT_VERSION,
        entity_type=annotations[0].type,
        finds_neoplasms=neoplasms > 2 / 3 * len(annotations),
        documents=sorted({document.citation.id for document in documents}),
        lexicon=lexicon,
        features=features,
        weights=weights.tobytes(),
        transitions=[[crf.transition_features_.get((a, b), 0.0) for b in TAGS] for a in TAGS],
    )


def _tags(passage: Passage, annotations: Iterable[Annotation]) -> list[str]:
    """Of annotations that overlap, the longest is learnt."""
    tags = ["O"] * len(passage.words)
    starts, ends = passage.starts, passage.ends
    for each in sorted(annotations, key=lambda each: each.start - each.end):
        first, stop = bisect_right(ends, each.start), bisect_left(starts, each.end)
        if set(tags[first:stop]) == {"O"}:
            tags[first:stop] = ["S"] if stop - first == 1 else ["B", *"I" * (stop - first - 2), "E"]
    return tags


def _reporting_trainer(advance: Callable[[int], None]) -> type[Any]:
    class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
        def message(self, message: str) -> None:
            if message.startswith("***** Iteration"):
                advance(1)

    return Trainer
