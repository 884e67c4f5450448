"""The six stages in order, in one process."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

from meshstream_shared.batching import batched
from meshstream_shared.bundle import Bundle
from meshstream_shared.errors import RecordError
from meshstream_shared.intake import to_record
from meshstream_shared.records import Citation, Deletion, Enriched, InputRecord, OutputRecord
from meshstream_shared.settings import Settings, load_settings
from meshstream_shared.stage import Stage
from meshstream_shared.work import Work

BATCH_SIZE = 256


class Step(NamedTuple):
    """A stage's name, its class, and the topics that it stands between."""

    name: str
    # Named and not imported, so that a worker loads only its own stage's libraries.
    stage: str
    reads: str
    writes: str

    def load(self, bundle: Bundle, settings: Settings) -> Stage:
        stage: type[Stage] = resolve_name(f"meshstream.{self.stage}")
        return stage.load(bundle, settings)


STEPS = (
    Step("tokenizer", "tokenizer:Tokenizer", "new", "tokenized"),
    Step("svm-scorer", "svm_scorer:SvmScorer", "tokenized", "scored"),
    Step("neighbor-finder", "neighbor_finder:NeighborFinder", "scored", "neighbored"),
    Step("prc-fetcher", "prc_fetcher:PrcFetcher", "neighbored", "related"),
    Step("ranker", "ranker:Ranker", "related", "ranked"),
    Step("malignancy-tagger", "malignancy_tagger:MalignancyTagger", "ranked", "enriched"),
)


class Pipeline:
    """Enriches citations with no server.

    >>> pipeline = Pipeline.load("starter")
    >>> pipeline.annotate({"title": "Tamoxifen in breast cancer"}).headings
    """

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.bundle = bundle
        self.stages = {step.name: step.load(bundle, settings) for step in STEPS}

    @classmethod
    def load(cls, model: str | PathLike[str] | None = None, **settings: Any) -> Self:
        """Open a bundle's folder, "starter" or the default model; keywords override settings."""
        chosen = load_settings(model=None if model is None else fspath(model), **settings)
        return cls(Bundle(chosen.model_path()), chosen)

    def annotate(self, citation: Citation | Mapping[str, Any], explain: bool = False) -> Enriched:
        """Enrich one citation. `stream` is several times faster for many."""
        record = _checked(citation)
        if isinstance(record, Deletion):
            raise RecordError("a deletion has nothing to annotate")
        return self.enrich([record], explain)[0]

    def stream(
        self, records: Iterable[InputRecord | Mapping[str, Any]], explain: bool = False
    ) -> Iterator[OutputRecord]:
        """Enrich any number of records lazily and in order. Deletions pass through."""
        for batch in batched(map(_checked, records), BATCH_SIZE):
            citations = [record for record in batch if isinstance(record, Citation)]
            enriched = iter(self.enrich(citations, explain))
            yield from (each if isinstance(each, Deletion) else next(enriched) for each in batch)

    def enrich(self, citations: Sequence[Citation], explain: bool = False) -> list[Enriched]:
        """Run one batch through the stages."""
        if not citations:
            return []
        batch = [Work(citation) for citation in citations]
        for stage in self.stages.values():
            batch = stage.process(batch)
        return [work.enriched() for work in batch]


def _checked(record: InputRecord | Mapping[str, Any]) -> InputRecord:
    return record if isinstance(record, Citation | Deletion) else to_record(record)
