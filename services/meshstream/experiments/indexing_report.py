"""The indexing experiment's tables as Markdown, beside the published figures."""

from itertools import count, zip_longest

from meshstream.evaluation.tables import Cell, table
from meshstream.experiments import published
from meshstream.experiments.indexing_results import Experiment, Verdict

_VERDICTS: dict[Verdict, str] = {
    "reversed": "DIFFERS: the other way round",
    "not found": "DIFFERS: no gap found",
    "smaller": "DIFFERS: same way, smaller",
    "larger": "DIFFERS: same way, larger",
    "undecided": "too close to tell",
    "agrees": "agrees",
}
_REAL_MTI = "`mti` is MTI's own output. In Table III, MetaLabeler cuts its ranking."
_STAND_IN = (
    "`mti` is not MTI but its stand-in, the MeSH terms that the text names, so its rows do not "
    "test the paper's. --mti reads real output."
)


def experiment_report(experiment: Experiment) -> str:
    sections = [
        _setting(experiment),
        _rows(published.TOKENIZERS, experiment),
        _rows(published.CLASSIFIERS, experiment),
        _rows(published.CALIBRATORS, experiment),
        _weeks(experiment),
        _rows(published.ABLATIONS, experiment),
        _gaps(experiment),
    ]
    return "\n\n".join(sections)


def _setting(experiment: Experiment) -> str:
    counts = experiment.citations
    ours = experiment.tables[published.ABLATIONS.number]["all"]
    return (
        f"Micro-F is {ours.ours.f:.4f} on {counts['test']:,} test citations, where the paper has "
        f"{ours.published['f']:.4f} on its own. It trained on {published.TRAINING_CITATIONS:,} "
        f"citations and indexed {published.INDEXED_CITATIONS:,}; this run trained on "
        f"{counts['training']:,} and indexed {counts['indexed']:,}. The test sets differ too, "
        "so compare the gaps between rows, not the levels.\n\n"
        "`prc` is a local PMRA search of that index, where the paper asked PubMed. "
        f"{_REAL_MTI if experiment.real_mti else _STAND_IN}"
    )


def _rows(printed: published.Table, experiment: Experiment) -> str:
    header = ["", "P", "R", "Micro-F", "95% interval", "Candidate recall"]
    rows: list[list[Cell]] = []
    for name, row in experiment.tables[printed.number].items():
        ours = (row.ours.precision, row.ours.recall, row.ours.f, row.ours.interval)
        rows.append([name, *ours, row.candidate_recall, *row.published.values()])
    body = table([*header, "Paper P", "Paper R", "Paper F"], rows)
    return f"### Table {printed.number}: {printed.title}\n\n{body}"


def _weeks(experiment: Experiment) -> str:
    ours = [(name, x.citations, x.f, x.interval) for name, x in experiment.weeks.items()]
    theirs = zip(count(1), *published.WEEKS.values())
    rows = [(*a, *b) for a, b in zip_longest(ours, theirs, fillvalue=(None,) * 4)]
    header = ["Batch", "Citations", "Micro-F", "95% interval", "BioASQ week", *published.WEEKS]
    return f"### Table V: The whole pipeline, batch by batch\n\n{table(header, rows)}"


def _gaps(experiment: Experiment) -> str:
    header = ["Table", "Micro-F of", "less that of", "Here", "95% interval", "Paper", "Verdict"]
    rows = [
        (x.table, x.first, x.second, x.ours, x.interval, x.published, _VERDICTS[x.verdict])
        for x in experiment.gaps
    ]
    return f"### Where this run differs from the paper\n\n{table(header, rows)}"
