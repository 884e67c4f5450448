"""Corpus to bundle."""

import os
from pathlib import Path

from meshstream.evaluation.flat import flat_measures
from meshstream.malignancy_tagger import add_to_bundle
from meshstream.ranker import Ranker
from meshstream.ranker.aspects.answers import AnswerKey
from meshstream.ranker.aspects.tables import concept_tables, with_counts
from meshstream.ranker.knowledge_building import build_knowledge
from meshstream.ranker.training import HeldOutSet, RankerTrainer
from meshstream.training.aspects import Syllabus
from meshstream.training.corpus import Corpus
from meshstream.training.recipes import BEST, Recipe
from meshstream.training.sources import FittedSources, fit_sources, run
from meshstream_shared.bundle import Bundle, writing_bundle
from meshstream_shared.mesh.supplements import Supplements
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.progress import say
from meshstream_shared.work import Work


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
        key = AnswerKey(vocabulary, supplements or Supplements())
        syllabus = Syllabus.of(corpus.training, key) if recipe.cascade else None
        fitted = fit_sources(corpus, vocabulary, recipe, seed, threads, syllabus)
        say(f"Training the ranker on {len(fitted.held_out):,} held-out citations")
        trainer = recipe.ranker_trainer(vocabulary, seed, threads)
        if syllabus:
            ranker, aspect_scores = _cascade(fitted, trainer, syllabus)
        else:
            ranker, aspect_scores = trainer.paper(fitted.held_out, fitted.validation), {}
        for stage in (fitted.tokenizer, *fitted.sources, ranker):
            stage.save(bundle)
        bundle.corpus = corpus.counts()
        scores = _validation_scores(ranker, fitted) | aspect_scores
        bundle.validation = {name: round(value, 4) for name, value in scores.items()}
    return Bundle(out)


def _cascade(
    fitted: FittedSources, trainer: RankerTrainer, syllabus: Syllabus
) -> tuple[Ranker, dict[str, float]]:
    held_out, validation = _with_knowledge(fitted, syllabus.key)
    model, layout, ranked = trainer.cascade(held_out, validation)
    concepts = None
    if held_out.concepts and validation.concepts:
        concepts = held_out.concepts, validation.concepts
    aspects, scores = syllabus.train(
        (fitted.base, fitted.training),
        ranked,
        model.knowledge.hierarchy,
        concepts,
        trainer.seed,
        trainer.threads,
    )
    return Ranker(model, layout, trainer.vocabulary, aspects), scores


def _with_knowledge(fitted: FittedSources, key: AnswerKey) -> tuple[HeldOutSet, HeldOutSet]:
    vocabulary, meanings = key.vocabulary, fitted.concept_meanings
    names = [fitted.tokenizer.name_terms(descriptor) for descriptor in vocabulary]
    phrases = fitted.tokenizer.phrases.lexicon.size
    concepts = concept_tables(key, meanings) if meanings else None

    def knowing(batch: list[Work], corpus: list[Work]) -> HeldOutSet:
        knowledge = build_knowledge(corpus, vocabulary, names, phrases, key.supplements.frequencies)
        return HeldOutSet(
            batch, knowledge, with_counts(concepts, corpus, key) if concepts else None
        )

    return knowing(fitted.held_out, fitted.base), knowing(fitted.validation, fitted.training)


def _validation_scores(ranker: Ranker, fitted: FittedSources) -> dict[str, float]:
    ranked = run([ranker], fitted.validation, "Validating")
    return flat_measures(
        [set(work.citation.mesh or ()) for work in ranked],
        [{heading.ui for heading in work.headings} for work in ranked],
    )
