"""The paper's candidates (section III-B) and its four features (section III-C)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.calibrator import sigmoid
from meshstream.ranker.candidates import Candidates, Features
from meshstream.ranker.signals import Pairs, Signals, Votes
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.work import MatchKind

SVM_CANDIDATES = 100


def paper_candidates(signals: Signals) -> Candidates:
    best = signals.svm.where(signals.svm_ranks < SVM_CANDIDATES)
    return Candidates.union([best, *signals.voted], len(signals.batch))


def paper_features(signals: Signals, candidates: Candidates, mti: Pairs) -> Features:
    return {
        "svm": sigmoid(svm_scores(signals, candidates)),
        **{source: _normalized_votes(votes, candidates) for source, votes in signals.votes.items()},
        "mti": candidates.find(mti).sum() > 0,
    }


def svm_scores(signals: Signals, candidates: Candidates) -> NDArray[Any]:
    """The floor stands in for a score that the scorer did not hand on."""
    scores = candidates.find(signals.svm).max(signals.svm_scores, -np.inf)
    return np.where(np.isfinite(scores), scores, signals.svm_floors[candidates.citations])


def matched_headings(signals: Signals) -> Pairs:
    """What stands in for MTI: the headings that the text names outright."""
    matches = signals.matches
    return signals.matched.where((matches["longest"] == 1) & (matches["kind"] != MatchKind.AGE))


def mti_headings(signals: Signals, vocabulary: Vocabulary) -> Pairs:
    rows = Sparse.of_lists([vocabulary.rows(work.citation.mti or ()) for work in signals.batch])
    return Pairs(rows.owners(), rows.columns)


def _normalized_votes(votes: Votes, candidates: Candidates) -> NDArray[Any]:
    scores, voters = votes.scores[votes.neighbor], votes.pairs.citations
    return candidates.find(votes.pairs).sum(scores / np.bincount(voters, scores)[voters])
