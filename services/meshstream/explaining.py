"""The pass after the stages that adds the SVM's strongest words to each heading's evidence."""

from msgspec.structs import replace

from meshstream.svm_scorer import SvmScorer
from meshstream.svm_scorer.explanation import strongest_words
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.work import Work


def explained(ranked: Work, tokenized: Work, scorer: SvmScorer, vocabulary: Vocabulary) -> Work:
    rows = [vocabulary.row_of[heading.ui] for heading in ranked.headings]
    reasons = zip(ranked.headings, strongest_words(scorer, tokenized, rows), strict=True)
    headings = [replace(each, evidence=replace(each.evidence, words=why)) for each, why in reasons]
    return replace(ranked, headings=headings)
