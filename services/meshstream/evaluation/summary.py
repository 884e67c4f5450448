"""The scores of `evaluate`, for people to read."""

from collections.abc import Mapping
from typing import Any

from meshstream.evaluation.tables import Cell, table

_KINDS = {
    "micro": "Micro",
    "macro": "Macro",
    "example": "Per citation",
    "hierarchical": "Hierarchical",
    "lca": "Lowest common ancestor",
}
_RECORD_PARTS = {
    "major_topics": "Major topics",
    "subheadings": "Heading and subheading pairs",
    "study_types": "Study types",
    "supplementary_concepts": "Supplementary concepts",
}
_RATIOS = ("precision", "recall", "f")
_RATIO_TITLES = ("Precision", "Recall", "F")
_PART_TITLES = ("Gold", "Predicted", *_RATIO_TITLES)


def summary(scores: Mapping[str, Any]) -> str:
    low, high = scores["micro_f_interval"]
    headline = (
        f"Micro-F {scores['micro_f']:.4f} (95% interval {low:.3f} to {high:.3f}) on "
        f"{scores['citations']:,} citations. Accuracy {scores['accuracy']:.4f}."
    )
    if scores["calibration_error"] is not None:
        headline += f" Calibration error {scores['calibration_error']:.4f}."
    measures = [
        [title, *(scores[f"{kind}_{ratio}"] for ratio in _RATIOS)] for kind, title in _KINDS.items()
    ]
    methods = [
        [method, part["citations"], *_cells(part)]
        for method, part in scores["indexing_methods"].items()
    ]
    headings = [
        ["All check tags", None, *_cells(scores["check_tags"])],
        ["All other headings", None, *_cells(scores["other_headings"])],
        *([each["name"], each["ui"], *_cells(each)] for each in scores["headings"]),
    ]
    return "\n\n".join(
        [
            headline,
            table(["Measure", *_RATIO_TITLES], measures),
            *_record_table(scores),
            table(["Indexing method", "Citations", *_PART_TITLES], methods),
            table(["Heading", "UI", *_PART_TITLES], headings),
        ]
    )


def _record_table(scores: Mapping[str, Any]) -> list[str]:
    """One table, or none if only headings were scored."""
    rows = [
        [title, part["citations"], *_cells(part), part["f_interval"], part["calibration_error"]]
        for name, title in _RECORD_PARTS.items()
        if (part := scores.get(name))
    ]
    header = ["Also predicted", "Citations", *_PART_TITLES, "95% interval", "Calibration error"]
    return [table(header, rows)] if rows else []


def _cells(part: Mapping[str, float]) -> list[Cell]:
    return [part[key] for key in ("gold", "predicted", *_RATIOS)]
