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
from meshstream.training.corpus import Corpus
from meshstream.training.recipes import Recipe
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


class Sources(NamedTuple):
    scorer: SvmScorer
    finder: NeighborFinder
    fetcher: PrcFetcher


@dataclass(frozen=True)
class Prepared:
    """All that a ranker is trained from."""

    tokenizer: Tokenizer
    sources: Sources
    training: list[Work]
    """Tokenized; what `sources` were fitted on."""
    base: list[Work]
    """The part of `training` behind the scores in `held_out`."""
    held_out: list[Work]
    validation: list[Work]


def prepare(
    corpus: Corpus, vocabulary: Vocabulary, recipe: Recipe, seed: int, threads: int
) -> Prepared:
    tokenizer = Tokenizer.fit(vocabulary, recipe.tokenizer)
    chance = random.Random(seed)

    def tokenized(citations: Sequence[Citation]) -> list[Work]:
        return run([tokenizer], [Work(each) for each in citations], "Tokenizing")

    def fit(works: list[Work], scorer: SvmScorer | None = None) -> Sources:
        say(f"Fitting {'indexes' if scorer else 'SVMs and indexes'} on {len(works):,} citations")
        indexed = works + searchable
        return Sources(
            scorer or fit_scorer(works, vocabulary, recipe.svm, seed, threads),
            NeighborFinder.fit(indexed, vocabulary, recipe.bm25_neighbors),
            PrcFetcher.fit(indexed, vocabulary, recipe.prc_neighbors),
        )

    # Always seeing the journal, the SVMs would learn what its absence meant in this corpus.
    training = tokenized([_hiding(each, chance, journal=0.3) for each in corpus.training])
    searchable = [
        Work(work.citation, title_terms=work.title_terms, abstract_terms=work.abstract_terms)
        for batch in batched(corpus.searchable, 100 * _BATCH)
        for work in tokenized(batch)
    ]
    unseen = _for_the_ranker(corpus.training, recipe)
    unseen_ids = {citation.id for citation in unseen}
    base = [work for work in training if work.citation.id not in unseen_ids]
    if recipe.cascade:
        unseen = [_hiding(each, chance, journal=0.4, year=0.4, abstract=0.1) for each in unseen]
    sources = fit(base)
    held_out = run(sources, tokenized(unseen), "Scoring held-out citations")
    reused = sources.scorer if len(unseen) < MIN_SHARE_TO_REFIT * len(training) else None
    del sources  # two sets of indexes need not be in memory at once
    sources = fit(training, reused)
    validation = run(sources, tokenized(corpus.validation), "Scoring validation citations")
    return Prepared(tokenizer, sources, training, base, held_out, validation)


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
    citation: Citation, chance: random.Random, journal: float, year: float = 0, abstract: float = 0
) -> Citation:
    """The citation with each of these fields missing at the given odds, as users' often are."""
    return replace(
        citation,
        journal=None if chance.random() < journal else citation.journal,
        year=None if chance.random() < year else citation.year,
        abstract="" if citation.title and chance.random() < abstract else citation.abstract,
    )
