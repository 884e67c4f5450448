"""The four stages before the ranker, fitted without the ranker's citations and then on all."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from meshstream.neighbor_finder import NeighborFinder
from meshstream.prc_fetcher import PrcFetcher
from meshstream.svm_scorer import SvmScorer
from meshstream.svm_scorer.training import fit_scorer
from meshstream.tokenizer import Tokenizer
from meshstream.training.aspects import Syllabus
from meshstream.training.corpus import Corpus
from meshstream.training.recipes import Recipe
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.errors import InputError
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation
from meshstream_shared.runtime.batching import batched
from meshstream_shared.runtime.progress import say, tracked
from meshstream_shared.stage import Stage
from meshstream_shared.work import Work

MAX_HELD_OUT_SHARE = 0.4
# With fewer held out, fitting the SVMs again would double the time and gain next to nothing.
MIN_SHARE_TO_REFIT = 0.05
_BATCH = 512


class CandidateSources(NamedTuple):
    scorer: SvmScorer
    finder: NeighborFinder
    fetcher: PrcFetcher


@dataclass(frozen=True)
class FittedSources:
    """The stages before the ranker, and the citations that it is trained and calibrated on."""

    tokenizer: Tokenizer
    sources: CandidateSources
    training: list[Work]
    """Tokenized; what `sources` were fitted on."""
    base: list[Work]
    """The part of `training` behind the scores in `held_out`."""
    held_out: list[Work]
    """The rest of it, with scores and neighbors from stages that were fitted on `base` alone."""
    validation: list[Work]
    """With scores and neighbors from `sources`."""
    concept_meanings: Sparse | None
    """The supplementary concepts that each of the tokenizer's phrases for them names."""


def fit_sources(
    corpus: Corpus,
    vocabulary: Vocabulary,
    recipe: Recipe,
    seed: int,
    threads: int,
    syllabus: Syllabus | None = None,
) -> FittedSources:
    tokenizer = Tokenizer.fit(vocabulary, recipe.tokenizer, recipe.terms)
    label_sets = syllabus.label_sets() if syllabus else []
    meanings = None
    if syllabus and syllabus.supplementary_concepts:
        say(f"Reading {len(syllabus.key.supplements.concepts):,} supplementary concepts")
        meanings = tokenizer.learn_concepts(syllabus.key.supplements.concepts)
    rng = random.Random(seed)

    def tokenized(citations: Sequence[Citation]) -> list[Work]:
        return run([tokenizer], [Work(each) for each in citations], "Tokenizing")

    def fit(works: list[Work], scorer: SvmScorer | None = None) -> CandidateSources:
        say(f"Fitting {'indexes' if scorer else 'SVMs and indexes'} on {len(works):,} citations")
        indexed = works + searchable
        return CandidateSources(
            scorer or fit_scorer(works, vocabulary, recipe.svm, seed, threads, label_sets),
            NeighborFinder.fit(indexed, vocabulary, recipe.neighbors, tokenizer.schemes.terms),
            PrcFetcher.fit(indexed, vocabulary, recipe.neighbors, tokenizer.schemes.terms),
        )

    # Always seeing the journal, the SVMs would learn what its absence meant in this corpus.
    training = tokenized([_hiding(each, rng, journal=0.3) for each in corpus.training])
    searchable = [
        Work(work.citation, title_terms=work.title_terms, abstract_terms=work.abstract_terms)
        for batch in batched(corpus.searchable, 100 * _BATCH)
        for work in tokenized(batch)
    ]
    withheld = _for_the_ranker(corpus.training, recipe)
    withheld_ids = {citation.id for citation in withheld}
    base = [work for work in training if work.citation.id not in withheld_ids]
    if recipe.cascade:
        withheld = [_hiding(each, rng, journal=0.4, year=0.4, abstract=0.1) for each in withheld]
    sources = fit(base)
    held_out = run(sources, tokenized(withheld), "Scoring held-out citations")
    reused = sources.scorer if len(withheld) < MIN_SHARE_TO_REFIT * len(training) else None
    del sources  # two sets of indexes need not be in memory at once
    sources = fit(training, reused)
    validation = run(sources, tokenized(corpus.validation), "Scoring validation citations")
    return FittedSources(tokenizer, sources, training, base, held_out, validation, meanings)


def run(stages: Sequence[Stage], works: Sequence[Work], description: str) -> list[Work]:
    done: list[Work] = []
    for batch in tracked(batched(works, _BATCH), description, -(-len(works) // _BATCH)):
        for stage in stages:
            batch = stage.process(batch)
        done += batch
    return done


def _for_the_ranker(training: list[Citation], recipe: Recipe) -> list[Citation]:
    eligible = [each for each in training if each.mti] if recipe.reads_mti else training
    if not eligible:
        raise InputError("No training citation has MTI output, so the ranker cannot learn from it.")
    return eligible[: min(recipe.ranker_citations, int(MAX_HELD_OUT_SHARE * len(training)))]


def _hiding(
    citation: Citation, rng: random.Random, journal: float, year: float = 0, abstract: float = 0
) -> Citation:
    """Hide each field with the given probability, since users' citations often lack them."""
    return replace(
        citation,
        journal=None if rng.random() < journal else citation.journal,
        year=None if rng.random() < year else citation.year,
        abstract="" if citation.title and rng.random() < abstract else citation.abstract,
    )
