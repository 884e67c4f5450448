"""The choices that make a model. Each was made on validation citations."""

from msgspec import Struct

from meshstream.ranker.calibrator import CutMethod
from meshstream.svm_scorer.priors import Prior
from meshstream.svm_scorer.training import SvmOptions
from meshstream.svm_scorer.vectorizer import FeatureOptions
from meshstream.tokenizer.schemes import NORMALIZED


class Recipe(Struct, frozen=True, kw_only=True):
    name: str
    tokenizer: str
    svm: SvmOptions
    bm25_neighbors: int
    prc_neighbors: int = 25
    ranker_citations: int
    """The most that are held out for the ranker to learn from."""
    cascade: bool
    cut: CutMethod
    reads_mti: bool = False


PAPER = Recipe(
    name="paper",
    tokenizer="scikit-learn",
    svm=SvmOptions(FeatureOptions(min_count=6)),
    bm25_neighbors=10,
    ranker_citations=3_000,
    cascade=False,
    cut="metalabeler+threshold",
)

BEST = Recipe(
    name="best",
    tokenizer=NORMALIZED,
    svm=SvmOptions(
        FeatureOptions(min_count=4, group_weights=(0.6, 0.5, 0.3, 0.55, 0.3, 0.15)),
        prior=Prior(variance=0.3, gain=0.3),
        smallest_effect=0.005,
    ),
    bm25_neighbors=25,
    ranker_citations=24_000,
    cascade=True,
    cut="threshold",
)

RECIPES = {recipe.name: recipe for recipe in (BEST, PAPER)}
