"""Corpus to bundle."""

import os
from pathlib import Path

from meshstream.evaluation.flat import flat_measures
from meshstream.malignancy_tagger import add_to_bundle
from meshstream.ranker import Ranker
from meshstream.ranker.knowledge_building import build_knowledge
from meshstream.ranker.training import HeldOutSet
from meshstream.training.corpus import Corpus
from meshstream.training.recipes import BEST, Recipe
from meshstream.training.sources import FittedSources, fit_sources, run
from meshstream_shared.bundle import Bundle, writing_bundle
from meshstream_shared.mesh.supplements import Supplements
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.progress import say


def train(
    corpus: Corpus,
    vocabulary: Vocabulary,
    out: Path,
    recipe: Recipe = BEST,
    seed: int = 0,
    threads: int | None = None,
    tagger: Path | None = None,
    supplements: Supplements | None = None,
) -> Bundle:
    """The same corpus and seed give the same bundle, on any number of threads."""
    threads = threads or os.cpu_count() or 1
    with writing_bundle(out, vocabulary, recipe.name) as bundle:
        add_to_bundle(bundle, vocabulary, tagger)
        fitted = fit_sources(corpus, vocabulary, recipe, seed, threads)
        say(f"Training the ranker on {len(fitted.held_out):,} held-out citations")
        trainer = recipe.ranker_trainer(vocabulary, seed, threads)
        if recipe.cascade:
            ranker = trainer.cascade(*_with_knowledge(fitted, vocabulary))
        else:
            ranker = trainer.paper(fitted.held_out, fitted.validation)
        for stage in (fitted.tokenizer, *fitted.sources, ranker):
            stage.save(bundle)
        bundle.corpus = corpus.counts()
        bundle.validation = _validation_scores(ranker, fitted)
    return Bundle(out)


def _with_knowledge(fitted: FittedSources, vocabulary: Vocabulary) -> tuple[HeldOutSet, HeldOutSet]:
    names = [fitted.tokenizer.name_terms(descriptor) for descriptor in vocabulary]
    phrases = fitted.tokenizer.phrases.lexicon.size
    return (
        HeldOutSet(fitted.held_out, build_knowledge(fitted.base, vocabulary, names, phrases)),
        HeldOutSet(fitted.validation, build_knowledge(fitted.training, vocabulary, names, phrases)),
    )


def _validation_scores(ranker: Ranker, fitted: FittedSources) -> dict[str, float]:
    ranked = run([ranker], fitted.validation, "Validating")
    measures = flat_measures(
        [set(work.citation.mesh or ()) for work in ranked],
        [{heading.ui for heading in work.headings} for work in ranked],
    )
    return {name: round(value, 4) for name, value in measures.items()}
