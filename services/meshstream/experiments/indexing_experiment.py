"""Tables II to VI of Rios and Kavuluru (2015), on the user's corpus.

Candidate recall is the share of gold headings that a row had to choose from. Table V follows the
test citations' `batch`, or else five random parts. The last table takes each gap that the paper
draws a conclusion from, and resamples both rows on the same citations.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from meshstream.experiments import published
from meshstream.experiments.indexing_results import Experiment, Gap, Row, Score
from meshstream.experiments.indexing_trials import Trial, Trials
from meshstream.training.corpus import Corpus, own_validation, report_skipped
from meshstream.training.mti import with_mti
from meshstream.training.recipes import PAPER
from meshstream_shared.errors import InputError
from meshstream_shared.formats.mti import attach
from meshstream_shared.formats.revisions import current_citations
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation, InputRecord
from meshstream_shared.runtime.progress import say

_WEEKS = len(published.WEEKS["Paper"])


def run_experiment(
    records: Iterable[InputRecord],
    vocabulary: Vocabulary,
    test: Iterable[InputRecord],
    validation: Iterable[InputRecord] | None = None,
    mti: Mapping[str, list[str]] | None = None,
    max_citations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Experiment:
    corpus, tested = split(records, vocabulary, test, validation, max_citations, seed)
    report_skipped(corpus.counts())
    recipe = PAPER
    if mti:
        corpus, recipe = with_mti(corpus, recipe, mti)
        tested = [each for each in attach(tested, mti) if each.mti]
        if not tested:
            raise InputError("No test citation has MTI output. They are matched by PMID.")
        say(f"Testing on the {len(tested):,} test citations that have MTI output.")
    trials = Trials(corpus, tested, vocabulary, recipe, seed, threads or os.cpu_count() or 1)
    tables = _run(trials, recipe.cut)
    return Experiment(
        citations={
            "training": len(corpus.training),
            "indexed": len(corpus.training) + len(corpus.searchable),
            "validation": len(corpus.validation),
            "test": len(tested),
        },
        real_mti=recipe.reads_mti,
        tables={
            table.number: {
                name: Row.of(tables[table.number][name], figures)
                for name, figures in table.rows.items()
            }
            for table in published.TABLES
        },
        weeks={
            name: Score.of(tables[published.ABLATIONS.number]["all"].tallies[places])
            for name, places in weeks_of(tested).items()
        },
        gaps=[
            Gap.of(table, first, second, tables[table.number])
            for table, first, second in published.COMPARISONS
        ],
    )


def split(
    records: Iterable[InputRecord],
    vocabulary: Vocabulary,
    test: Iterable[InputRecord],
    validation: Iterable[InputRecord] | None,
    max_citations: int | None,
    seed: int,
) -> tuple[Corpus, list[Citation]]:
    """The corpus and the test citations, which share no id and no text."""
    tests, checks = current_citations(test), current_citations(validation or ())
    if not any(each.mesh for each in tests):
        raise InputError("No test citation has MeSH headings to compare with.")
    ids = {each.id for each in tests}
    # A corpus keeps its validation citations out of the rest, so the test ones go in with them.
    corpus = Corpus.of(records, vocabulary, chain(checks, tests), (), max_citations, seed)
    tested = corpus.validation.where(lambda each: each.id in ids)
    checked, training = corpus.validation.without(tested), corpus.training
    if validation is None:
        checked, training = own_validation(training)
    if not checked or not tested:
        raise InputError("Validation and test each need labelled citations that the other lacks.")
    return replace(corpus, training=training, validation=checked), list(tested)


def weeks_of(test: Sequence[Citation]) -> dict[str, list[int]]:
    """The places of each `batch`; where any citation has none, of five random parts."""
    batched = all(each.batch for each in test)
    places = defaultdict(list)
    for place, citation in enumerate(test):  # a corpus is already shuffled
        places[str(citation.batch) if batched else f"part {place % _WEEKS + 1}"].append(place)
    return {name: places[name] for name in sorted(places, key=lambda name: (len(name), name))}


def _run(trials: Trials, cut: str) -> dict[str, dict[str, Trial]]:
    cuts = trials.ranker(trials.features)
    ablations = {
        f"without {left}": trials.ranker([each for each in trials.features if each != left])[cut]
        for left in trials.features
    }
    return {
        published.TOKENIZERS.number: {
            scheme: trials.tokenizer(scheme) for scheme in published.TOKENIZERS.rows
        },
        published.CLASSIFIERS.number: {name: trials.classifier(name) for name in trials.features},
        published.CALIBRATORS.number: cuts,
        published.ABLATIONS.number: {
            "all": cuts[cut],
            **ablations,
            "without threshold": cuts["metalabeler"],
            "without metalabeler": cuts["threshold"],
        },
    }
