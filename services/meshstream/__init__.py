"""MeSH headings and cancer mentions for PubMed citations."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from meshstream.pipeline import Pipeline

__all__ = ["Pipeline"]


def __getattr__(name: str) -> object:
    # Imported late so that `meshstream --help` does not wait for NumPy.
    if name == "Pipeline":
        from meshstream.pipeline import Pipeline

        return Pipeline
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
