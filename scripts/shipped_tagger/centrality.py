"""Fit or measure `central` against NLM's headings.

python -m scripts.shipped_tagger.centrality fit $DATA
python -m scripts.shipped_tagger.centrality measure $DATA $DATA/medline/test.jsonl.gz
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product, starmap
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import typer
from sklearn.linear_model import LogisticRegression

from meshstream.evaluation.tagger_scores import share
from meshstream.malignancy_tagger import MalignancyTagger
from meshstream.malignancy_tagger.concepts.centrality import (
    RULE,
    Centrality,
    Evidence,
    PaperFeatures,
    Rule,
    TumorFeatures,
)
from meshstream.malignancy_tagger.lexicon_sources import is_neoplasm
from meshstream_shared.formats.mesh import read_vocabulary
from meshstream_shared.formats.reading import read_records
from meshstream_shared.formats.revisions import current_citations
from meshstream_shared.formats.tagged import Tagged

app = typer.Typer()
THRESHOLDS = [*product((0.88, 0.9), (0.8, 0.85), (0.64, 0.66, 0.68, 0.7))]


class Paper(NamedTuple):
    """Tumor types are given by their rows in the table."""

    evidence: Evidence | None
    """None if it has no mention."""
    agreeing: set[int]
    """Those for which NLM gave one of their descriptors, or a broader or narrower one."""
    prominent: list[int]
    """Those in the title, or named twice."""
    has_a_neoplasm: bool
    """Whether any of its headings is under Neoplasms, or agrees with one of its tumors."""
    is_about_cancer: bool
    """Whether a neoplasm, as the corpora count them, is among its major topics."""


@app.command()
def fit(data: Path) -> None:
    """Print the weights, and the scores of each choice of thresholds in training and validation."""
    training = papers(data, sorted((data / "medline").glob("train-*")))
    of_papers = [(each.evidence.paper, each.has_a_neoplasm) for each in training if each.evidence]
    of_tumors = [
        (features, row in each.agreeing)
        for each in training
        if each.evidence and each.has_a_neoplasm
        for row, features in each.evidence.specific.items()
    ]
    weights = PaperFeatures(*_weights(of_papers)), TumorFeatures(*_weights(of_tumors))
    print(*weights, sep="\n")
    validation = papers(data, [data / "medline" / "validation.jsonl.gz"])
    for name, group in (("Training", training), ("Validation", validation)):
        for thresholds in THRESHOLDS:
            print(name, thresholds, *scores(group, _by(Rule(*weights, *thresholds))).values())


@app.command()
def measure(data: Path, files: list[Path]) -> None:
    """Score the shipped weights, and the rule "in the title or named twice"."""
    found = papers(data, files)
    for name, central in (("The model", _by(RULE)), ("The plain rule", attrgetter("prominent"))):
        lines = (f"{label}: {score}" for label, score in scores(found, central).items())
        print(name, *lines, sep="\n  ")


def scores(found: Sequence[Paper], central: Callable[[Paper], list[int]]) -> dict[str, str]:
    chosen = [(paper, central(paper)) for paper in found]
    specific = [
        (paper, [row for row in rows if row in paper.evidence.specific])
        for paper, rows in chosen
        if paper.evidence
    ]

    def agreeing(groups: list[tuple[Paper, list[int]]]) -> str:
        return share(
            [(len(p.agreeing.intersection(rows)), len(rows)) for p, rows in groups if rows]
        )

    covered = [(bool(rows), 1) for paper, rows in chosen if paper.is_about_cancer]
    return {
        "Central tumors that agree with NLM": agreeing(chosen),
        "  without bare cancer and tumor": agreeing(specific),
        "Cancer papers that have one": share(covered),
    }


def papers(data: Path, files: list[Path]) -> list[Paper]:
    mesh = read_vocabulary(data / "mesh" / "mesh-2024.tsv.gz")
    tagger = MalignancyTagger.standalone()
    table = tagger.linker.table
    centrality = Centrality(table)
    rows = {tumor.name: row for row, tumor in enumerate(table.types)}
    any_neoplasm = table.types[table.keys["tumor"]].mesh_uis

    @cache
    def is_kin(one: str, other: str) -> bool:
        pairs = product(mesh[one].tree_numbers, mesh[other].tree_numbers)
        return any(f"{a}.".startswith(f"{b}.") or f"{b}.".startswith(f"{a}.") for a, b in pairs)

    def is_among(uis: Sequence[str], headings: Sequence[str]) -> bool:
        return any(starmap(is_kin, product(uis, headings)))

    def paper(record: Tagged) -> Paper:
        headings = [ui for each in record.mesh or () if (ui := mesh.resolve(each))]
        majors = [ui for each in record.major or () if (ui := mesh.resolve(each))]
        mentions = record.malignancies
        named = [[rows[each.name] for each in mention.concepts or ()] for mention in mentions]
        counts: Counter[int] = Counter()
        for mention, own in zip(mentions, named, strict=True):
            counts.update(own * 2 if mention.field == "title" else own)
        agreeing = {row for row in counts if is_among(table.types[row].mesh_uis, headings)}
        return Paper(
            centrality.evidence(record, mentions, named) if mentions else None,
            agreeing,
            prominent=[row for row, count in counts.items() if count > 1],
            has_a_neoplasm=bool(agreeing) or is_among(any_neoplasm, headings),
            is_about_cancer=any(is_neoplasm(mesh[ui]) for ui in majors),
        )

    records = tagger.stream(current_citations(read_records(files)))
    return [paper(each) for each in records if isinstance(each, Tagged)]


def _by(rule: Rule) -> Callable[[Paper], list[int]]:
    return lambda paper: rule.central(paper.evidence) if paper.evidence else []


def _weights(examples: Iterable[tuple[Sequence[float], bool]]) -> list[float]:
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return [round(float(each), 2) for each in model.fit(*zip(*examples, strict=True)).coef_[0]]


if __name__ == "__main__":
    app()
