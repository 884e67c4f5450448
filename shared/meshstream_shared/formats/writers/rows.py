"""A record as one row of a spreadsheet."""

from collections.abc import Iterable

from meshstream_shared.formats.tagged import Writable, headings_of, mentions_of
from meshstream_shared.formats.writers.wording import one_line
from meshstream_shared.records import Citation, Deletion, Enriched

COLUMNS = (
    *("id", "pmid", "doi", "source_id", "title"),
    *("predicted_headings", "predicted_uis", "predicted_scores", "check_tags", "check_tag_uis"),
    *("malignancies", "malignancy_uis", "benign_mentions", "negated_mentions"),
    *("journal", "year", "added", "abstract", "model", "deleted"),
)
# Excel breaks the row of a cell that has more than 32,767 characters.
LONGEST_CELL = 32_000


def row(record: Writable) -> list[str]:
    cells: dict[str, object] = {"id": record.id, "pmid": record.pmid}
    cells |= {"deleted": "true"} if isinstance(record, Deletion) else _cells(record)
    return [_fitted(one_line(str(cells.get(column) or ""))) for column in COLUMNS]


def _cells(record: Citation) -> dict[str, object]:
    subjects = [each for each in headings_of(record) if not each.check_tag]
    check_tags = [each for each in headings_of(record) if each.check_tag]
    affirmed = [each for each in mentions_of(record) if not each.negated]
    malignancies = [each for each in affirmed if each.behavior != "benign"]
    return {
        "doi": record.doi,
        "source_id": record.source_id,
        "title": record.title,
        "predicted_headings": _distinct(each.name for each in subjects),
        "predicted_uis": _distinct(each.ui for each in subjects),
        "predicted_scores": "; ".join(f"{each.score:.2f}" for each in subjects),
        "check_tags": _distinct(each.name for each in check_tags),
        "check_tag_uis": _distinct(each.ui for each in check_tags),
        "malignancies": _distinct(each.text for each in malignancies),
        "malignancy_uis": _distinct(ui for each in malignancies for ui in each.mesh_uis),
        "benign_mentions": _distinct(each.text for each in affirmed if each.behavior == "benign"),
        "negated_mentions": _distinct(each.text for each in mentions_of(record) if each.negated),
        "journal": record.journal,
        "year": record.year,
        "added": record.added,
        "abstract": record.abstract,
        "model": isinstance(record, Enriched) and record.model,
    }


def _distinct(values: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(values))


def _fitted(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]} […]"
