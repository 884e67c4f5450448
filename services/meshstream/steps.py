"""The one list of stages. It is light to import, since `--help` names them."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from meshstream_shared.bundle import Bundle
    from meshstream_shared.settings import Settings
    from meshstream_shared.stage import Stage


class StageLoader(Protocol):
    """A stage's class."""

    def load(self, bundle: "Bundle", settings: "Settings") -> "Stage": ...


class Step(NamedTuple):
    """A stage's place in the pipeline, and how the page introduces it."""

    name: str
    # Named and not imported, so that a worker loads only its own stage's libraries.
    stage: str
    reads: str
    writes: str
    """The topics that it stands between, without their prefix."""
    title: str
    purpose: str

    def load(self, bundle: "Bundle", settings: "Settings") -> "Stage":
        loader: StageLoader = resolve_name(f"meshstream.{self.stage}")
        return loader.load(bundle, settings)


STEPS = (
    Step(
        name="tokenizer",
        stage="tokenizer:Tokenizer",
        reads="new",
        writes="tokenized",
        title="Tokenizer",
        purpose="Finds words and terms",
    ),
    Step(
        name="svm-scorer",
        stage="svm_scorer:SvmScorer",
        reads="tokenized",
        writes="scored",
        title="SVM scorer",
        purpose="Scores every heading",
    ),
    Step(
        name="neighbor-finder",
        stage="neighbor_finder:NeighborFinder",
        reads="scored",
        writes="neighbored",
        title="Neighbor finder",
        purpose="Finds similar citations",
    ),
    Step(
        name="prc-fetcher",
        stage="prc_fetcher:PrcFetcher",
        reads="neighbored",
        writes="related",
        title="PRC fetcher",
        purpose="Adds related citations",
    ),
    Step(
        name="ranker",
        stage="ranker:Ranker",
        reads="related",
        writes="ranked",
        title="Ranker",
        purpose="Orders and cuts the list",
    ),
    Step(
        name="malignancy-tagger",
        stage="malignancy_tagger:MalignancyTagger",
        reads="ranked",
        writes="enriched",
        title="Malignancy tagger",
        purpose="Marks tumors in the text",
    ),
)

OTHER_SERVICES = ("scoreboard", "indexer", "gateway")
"""What else `meshstream serve` runs. Each is a package with a blocking `serve(settings)`."""
