"""Trains either ranker on citations that the SVMs and the indexes have not seen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from meshstream.ranker.aspects.concepts import Concepts
from meshstream.ranker.aspects.shortlist import Shortlist
from meshstream.ranker.aspects.training import RankedSet
from meshstream.ranker.boosting import boost
from meshstream.ranker.calibration import fit_calibrator
from meshstream.ranker.calibrator import CutMethod
from meshstream.ranker.examples import Examples
from meshstream.ranker.features.best import FirstPass
from meshstream.ranker.features.paper import mti_headings
from meshstream.ranker.forest import Forest
from meshstream.ranker.knowledge import Knowledge
from meshstream.ranker.models import CascadeModel, Layout, PaperModel, paper_examples, table_of
from meshstream.ranker.signals import Pairs, Signals
from meshstream.ranker.stage import Ranker
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.batching import batched
from meshstream_shared.work import Work

_BATCH = 512
FIRST_PASS_CITATIONS = 3_000
_FIRST_PASS = {"objective": "binary", "lambda_l2": 20, "learning_rate": 0.25, "num_leaves": 16}
_SECOND_PASS = {
    "objective": "binary",
    "lambda_l2": 30,
    "learning_rate": 0.08,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.35,
    "max_bin": 63,
}


class HeldOutSet(NamedTuple):
    """Citations scored by stages fitted without them, and tables gathered without them too."""

    batch: Sequence[Work]
    knowledge: Knowledge
    concepts: Concepts | None = None


class Cascade(NamedTuple):
    model: CascadeModel
    layout: Layout
    ranked: tuple[RankedSet, RankedSet]
    """The held-out and the validation citations, for the rest of the record to be learned from."""


@dataclass(frozen=True)
class RankerTrainer:
    vocabulary: Vocabulary
    sources: list[str]
    cut: CutMethod
    reads_mti: bool
    seed: int
    threads: int

    def paper(self, held_out: Sequence[Work], validation: Sequence[Work]) -> Ranker:
        examples, checks = self.paper_examples(held_out), self.paper_examples(validation)
        forest = self.lambdamart(examples)
        calibrator = fit_calibrator(checks, forest.scores(checks.table), self.cut)
        layout = Layout([examples.names], self.sources, self.reads_mti, calibrator)
        return Ranker(PaperModel(forest), layout, self.vocabulary)

    def paper_examples(self, batch: Sequence[Work]) -> Examples:
        return Examples.joined(
            Examples.of(signals, *paper_examples(signals, mti), self.vocabulary)
            for signals, mti in self._batches(batch)
        )

    def lambdamart(self, examples: Examples) -> Forest:
        """LightGBM optimises NDCG where the paper used ERR."""
        # More support is never a reason against a heading, which few examples might not show.
        rising = [1] * len(examples.names)
        options = {"objective": "lambdarank", "num_leaves": 16, "monotone_constraints": rising}
        return boost(examples, 100, options, self.seed)

    def cascade(self, held_out: HeldOutSet, validation: HeldOutSet) -> Cascade:
        sample = held_out._replace(batch=held_out.batch[:FIRST_PASS_CITATIONS])
        proposed = Examples.joined(
            Examples.of(signals, first.candidates, first.features, self.vocabulary)
            for signals, first in self._first_passes(sample)
        )
        first = boost(proposed, 40, _FIRST_PASS, self.seed)
        examples, checks = (
            self.shortlisted(each, first, proposed.names) for each in (held_out, validation)
        )
        # More examples bear more trees: 30,000 citations get 606.
        trees = max(100, round(3.5 * math.sqrt(len(held_out.batch))))
        second = boost(examples, trees, _SECOND_PASS, self.seed, members=2, threads=self.threads)
        calibrator = fit_calibrator(checks, second.scores(checks.table), self.cut)
        layout = Layout([proposed.names, examples.names], self.sources, self.reads_mti, calibrator)
        ranked = (
            _ranked(held_out, examples, second, layout),
            _ranked(validation, checks, second, layout),
        )
        return Cascade(CascadeModel(validation.knowledge, first, second), layout, ranked)

    def shortlisted(self, held_out: HeldOutSet, forest: Forest, names: list[str]) -> Examples:
        return Examples.joined(
            Examples.of(
                signals,
                *first.shortlist(forest.scores(table_of(first.features, names))),
                self.vocabulary,
            )
            for signals, first in self._first_passes(held_out)
        )

    def _first_passes(self, held_out: HeldOutSet) -> Iterator[tuple[Signals, FirstPass]]:
        for signals, mti in self._batches(held_out.batch):
            mapped = held_out.concepts.mapped_headings(signals.batch) if held_out.concepts else None
            yield signals, FirstPass(signals, held_out.knowledge, mti, mapped)

    def _batches(self, works: Sequence[Work]) -> Iterator[tuple[Signals, Pairs | None]]:
        for batch in batched(works, _BATCH):
            signals = Signals(batch, self.sources)
            yield signals, mti_headings(signals, self.vocabulary) if self.reads_mti else None


def _ranked(held_out: HeldOutSet, examples: Examples, forest: Forest, layout: Layout) -> RankedSet:
    candidates, features = (
        examples.candidates,
        dict(zip(examples.names, examples.table, strict=True)),
    )
    probabilities = layout.calibrator.probabilities(forest.scores(examples.table))
    chosen = layout.calibrator.chosen(candidates, probabilities, examples.heading_counts)
    shortlist = Shortlist(held_out.batch, candidates, features)
    return RankedSet(shortlist, examples.labels, probabilities, chosen)
