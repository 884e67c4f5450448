"""The six stages of `steps.py`, one after another in one process."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from meshstream.compiling import sharing_compilation
from meshstream.packing import open_model
from meshstream.steps import STEPS
from meshstream_shared.bundle import Bundle
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.formats.given_rows import FaultListener, Rows, results_of
from meshstream_shared.intake import as_citation
from meshstream_shared.records import Citation, Deletion, Enriched, InputRecord, OutputRecord
from meshstream_shared.runtime.batching import batched_by_size
from meshstream_shared.settings import Settings, load_settings
from meshstream_shared.work import Work

if TYPE_CHECKING:
    from meshstream.ranker import Ranker
    from meshstream.svm_scorer import SvmScorer
    from meshstream.tokenizer import Tokenizer

BATCH_SIZE = 512
# Memory follows the text, so a citation longer than this counts as several.
_USUAL_CHARACTERS = 2048

Record = TypeVar("Record", bound=InputRecord)


class Pipeline:
    """Enriches citations with no server.

    >>> pipeline = Pipeline.load()
    >>> pipeline.annotate({"title": "Tamoxifen in breast cancer"}).headings
    """

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.bundle = bundle
        self.stages = {step.name: step.load(bundle, settings) for step in STEPS}
        self.seconds = dict.fromkeys(self.stages, 0.0)
        """The time spent so far in each stage."""
        self._has_run = False

    @classmethod
    def load(cls, model: str | PathLike[str] | None = None, **settings: Any) -> Self:
        """Open a folder, a packed file, "starter" or the default; keywords override settings."""
        chosen = load_settings(model=None if model is None else fspath(model), **settings)
        return cls(open_model(chosen), chosen)

    def annotate(
        self,
        citation: Citation | Mapping[str, Any],
        explain: bool = False,
        threshold: float | None = None,
    ) -> Enriched:
        """Enrich one citation. `stream` is several times faster for many."""
        _check(threshold)
        return self.enrich([as_citation(citation)], explain, threshold)[0]

    def stream(
        self,
        records: Rows,
        explain: bool = False,
        threshold: float | None = None,
        on_fault: FaultListener | None = None,
    ) -> Iterator[OutputRecord]:
        """Enrich records, dicts or a DataFrame's rows, lazily and in order. Deletions pass through.

        A bad row's RowError goes to `on_fault`, or else is raised after the results before it.
        """
        _check(threshold)

        def enriched(checked: Iterable[InputRecord]) -> Iterator[OutputRecord]:
            for batch in in_batches(checked):
                citations = [record for record in batch if isinstance(record, Citation)]
                yield from among_deletions(batch, self.enrich(citations, explain, threshold))

        return results_of(enriched, records, on_fault)

    def enrich(
        self, citations: Sequence[Citation], explain: bool = False, threshold: float | None = None
    ) -> list[Enriched]:
        """Run one batch through the stages."""
        if not citations:
            return []
        if not self._has_run:
            self._has_run = True
            with sharing_compilation(self.bundle):
                return self.enrich(citations, explain, threshold)
        stages = self.stages
        if threshold is not None:
            stages = stages | {"ranker": self.ranker.cutting_at(threshold)}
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
        return self.ranker.threshold

    @property
    def ranker(self) -> "Ranker":
        return cast("Ranker", self.stages["ranker"])

    def _explained(self, batch: list[Work], tokenized: list[Work]) -> list[Work]:
        from meshstream.explaining import explained

        scorer = cast("SvmScorer", self.stages["svm-scorer"])
        scheme = cast("Tokenizer", self.stages["tokenizer"]).schemes.words
        pairs = zip(batch, tokenized, strict=True)
        return [explained(*pair, scorer, self.bundle.vocabulary, scheme) for pair in pairs]


def in_batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    def size(record: InputRecord) -> int:
        return max(_USUAL_CHARACTERS, record.text_length() if isinstance(record, Citation) else 0)

    return batched_by_size(records, size, BATCH_SIZE * _USUAL_CHARACTERS)


def among_deletions(batch: Sequence[InputRecord], enriched: list[Enriched]) -> list[OutputRecord]:
    """The batch, with each citation replaced by its result."""
    results = iter(enriched)
    return [each if isinstance(each, Deletion) else next(results) for each in batch]


def _check(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise MeshstreamError(f"A threshold is a probability, from 0 to 1, and not {threshold}.")
