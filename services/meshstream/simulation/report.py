"""What a run leaves behind: submissions, and its scores as a table or as JSON."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from rich import box
from rich.table import Column, Table

from meshstream.evaluation.flat import total
from meshstream.simulation.schedule import Outcome
from meshstream_shared.formats.destination import replacing
from meshstream_shared.formats.names import Format
from meshstream_shared.formats.writing import write_records


def write_submission(outcome: Outcome, folder: Path) -> None:
    week = outcome.week
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"batch-{week.batch}-week-{week.place_in_batch}.bioasq.json") as file:
        write_records(outcome.enriched, file, Format.BIOASQ)


def week_line(outcome: Outcome) -> str:
    return (
        f"Week {outcome.week.number}: {len(outcome.week.gold):,} citations, "
        f"micro-F {outcome.tally.f:.3f}"
    )


def as_json(outcomes: Sequence[Outcome]) -> dict[str, object]:
    weeks = [
        {"batch": each.week.batch, "week": each.week.place_in_batch, **_scores([each])}
        for each in outcomes
    ]
    return {"run": outcomes[0].week.run, "weeks": weeks, **_scores(outcomes)}


def as_tables(outcomes: Sequence[Outcome]) -> list[Table]:
    """Rios and Kavuluru's Table V for each batch: a column for each week."""
    tables = []
    for batch, grouped in groupby(outcomes, key=lambda outcome: outcome.week.batch):
        weeks = list(grouped)
        columns = {f"week {each.week.place_in_batch}": [each] for each in weeks} | {"all": weeks}
        headers = (Column(name, justify="right") for name in columns)
        table = Table(f"Batch {batch}", *headers, box=box.SIMPLE_HEAD)
        scores = [_scores(each) for each in columns.values()]
        table.add_row("Micro-F", *(f"{each['micro_f']:.4f}" for each in scores), style="bold")
        table.add_row("Precision", *(f"{each['micro_precision']:.4f}" for each in scores))
        table.add_row("Recall", *(f"{each['micro_recall']:.4f}" for each in scores))
        table.add_row("Citations", *(f"{each['citations']:,}" for each in scores))
        tables.append(table)
    return tables


def _scores(outcomes: Sequence[Outcome]) -> dict[str, float]:
    overall = total(each.tally for each in outcomes)
    return {
        "citations": sum(len(each.week.gold) for each in outcomes),
        "failed": sum(each.failed for each in outcomes),
        "micro_precision": overall.precision,
        "micro_recall": overall.recall,
        "micro_f": overall.f,
    }
