"""Where and how the text names a heading, and how far such matches could be trusted in training."""

import numpy as np

from meshstream.ranker.candidates import Candidates, Features
from meshstream.ranker.knowledge import MatchStatistics
from meshstream.ranker.signals import Signals
from meshstream_shared.work import MatchKind

_NO_KIND = len(MatchKind)


def match_counts(signals: Signals, candidates: Candidates, statistics: MatchStatistics) -> Features:
    matches, hits = signals.matches, candidates.find(signals.matched)
    longest, in_title = matches["longest"] == 1, matches["field"] == 0
    return {
        "title_matches": hits.sum(longest & in_title),
        "abstract_matches": hits.sum(longest & ~in_title),
        "nested_matches": hits.sum(~longest),
        "match_precision": statistics.precision[candidates.rows],
        "match_recall": statistics.recall[candidates.rows],
    }


def match_details(
    signals: Signals, candidates: Candidates, statistics: MatchStatistics
) -> Features:
    matches, hits = signals.matches, candidates.find(signals.matched)
    in_abstract, phrases = matches["field"] == 1, matches["phrase"]
    lengths = np.array([len(work.citation.abstract) for work in signals.batch])
    position = matches["start"] / np.maximum(lengths[signals.matched.citations], 1)
    precision = np.where(phrases >= 0, statistics.phrase_precision[phrases], -1)
    # A phrase never met in training is as good as its heading.
    precision = np.where(precision >= 0, precision, statistics.precision[matches["row"]])
    longest_count = hits.sum(matches["longest"] == 1)
    return {
        "first_match": hits.min(np.where(in_abstract, position, 2), 2),
        "last_match": hits.max(np.where(in_abstract, position, -1), -1),
        "nested_title_matches": hits.sum(~in_abstract & (matches["longest"] == 0)),
        "match_words": hits.max(matches["words"]),
        "match_characters": hits.max(matches["end"] - matches["start"]),
        "match_kind": hits.min(matches["kind"], _NO_KIND),
        "age_matches": hits.sum(matches["kind"] == MatchKind.AGE),
        "match_share": longest_count / np.maximum(candidates.per_citation(longest_count), 1),
        "phrase_precision": hits.max(precision, -1),
        "phrase_evidence": hits.sum(precision * matches["longest"] * (3 - 2 * in_abstract)),
        "phrase_matched": hits.min(
            np.where(phrases >= 0, statistics.phrase_matched[phrases], 1), 1
        ),
        "matched": statistics.matched[candidates.rows],
        "title_precision": statistics.title_precision[candidates.rows],
        "branch_precision": statistics.branch_precision[candidates.rows],
    }
