"""What the SVMs and the neighbors say."""

import numpy as np

from meshstream.ranker.candidates import Candidates, Features
from meshstream.ranker.features.paper import svm_scores
from meshstream.ranker.signals import Signals, Votes

_UNRANKED = 999


def svm_features(signals: Signals, candidates: Candidates) -> Features:
    scores = svm_scores(signals, candidates)
    return {
        "svm": scores,
        "svm_rank": candidates.find(signals.svm).min(signals.svm_ranks, _UNRANKED),
        "svm_over_floor": scores - signals.svm_floors[candidates.citations],
    }


def neighbor_features(signals: Signals, candidates: Candidates) -> Features:
    features: Features = {}
    for source, votes in signals.votes.items():
        features |= _vote_features(source, votes, candidates)
    return features


def _vote_features(source: str, votes: Votes, candidates: Candidates) -> Features:
    """Only ratios of scores are used, as NCBI's and a search server's have scales of their own."""
    hits = candidates.find(votes.pairs)
    best = np.zeros(candidates.batch_size)
    np.maximum.at(best, votes.citations, votes.scores)
    relative = votes.scores / best[votes.citations]
    features = {f"{source}_rank": hits.min(votes.ranks[votes.neighbor], _UNRANKED)}
    for label, weights in (("votes", relative), ("sharp_votes", relative**6)):
        shares = weights / np.bincount(votes.citations, weights)[votes.citations]
        features[f"{source}_{label}"] = hits.sum(shares[votes.neighbor])
    return features
