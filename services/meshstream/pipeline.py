"""The six stages in order, in one process."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from pkgutil import resolve_name
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from meshstream_shared.batching import batched
from meshstream_shared.bundle import Bundle
from meshstream_shared.errors import RecordError
from meshstream_shared.intake import to_record
from meshstream_shared.records import Citation, Deletion, Enriched, InputRecord, OutputRecord
from meshstream_shared.settings import Settings, load_settings
from meshstream_shared.stage import Stage
from meshstream_shared.work import Work

if TYPE_CHECKING:
    from meshstream.ranker import Ranker
    from meshstream.svm_scorer import SvmScorer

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
        self.seconds = dict.fromkeys(self.stages, 0.0)
        """The time spent so far in each stage."""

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
            yield from among_deletions(batch, self.enrich(citations, explain))

    def enrich(
        self, citations: Sequence[Citation], explain: bool = False, threshold: float | None = None
    ) -> list[Enriched]:
        """Run one batch through the stages."""
        if not citations:
            return []
        stages = self.stages
        if threshold is not None:
            stages = stages | {"ranker": self._ranker.cutting_at(threshold)}
        batch = [Work(citation) for citation in citations]
        outputs = {}
        for name, stage in stages.items():
            started = perf_counter()
            batch = outputs[name] = stage.process(batch)
            self.seconds[name] += perf_counter() - started
        if explain:
            batch = self._explained(batch, outputs["tokenizer"])
        return [work.enriched() for work in batch]

    @property
    def threshold(self) -> float:
        """The lowest score that a heading is shown with."""
        return self._ranker.threshold

    @property
    def _ranker(self) -> "Ranker":
        return cast("Ranker", self.stages["ranker"])

    def _explained(self, batch: list[Work], tokenized: list[Work]) -> list[Work]:
        from meshstream.explaining import explained

        scorer = cast("SvmScorer", self.stages["svm-scorer"])
        pairs = zip(batch, tokenized, strict=True)
        return [explained(*pair, scorer, self.bundle.vocabulary) for pair in pairs]


def among_deletions(batch: Sequence[InputRecord], enriched: list[Enriched]) -> list[OutputRecord]:
    """The batch, with each citation replaced by its result."""
    results = iter(enriched)
    return [each if isinstance(each, Deletion) else next(results) for each in batch]


def _checked(record: InputRecord | Mapping[str, Any]) -> InputRecord:
    return record if isinstance(record, Citation | Deletion) else to_record(record)
