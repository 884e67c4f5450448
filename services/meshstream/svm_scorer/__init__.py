"""Stage 2: one linear SVM per heading, and MetaLabeler (Rios and Kavuluru, III-B and III-D)."""

from meshstream.svm_scorer.stage import SvmScorer

__all__ = ["SvmScorer"]
