"""Which subheadings an indexer would attach to a heading."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.aspects.shortlist import Items, Shortlist
from meshstream.ranker.candidates import Candidates
from meshstream_shared.arrays.sparse import Sparse

PROPOSED = 10
"""For each heading."""
TREE_LETTERS = "ABCDEFGN"
# An SVM's score of -1 says little, and each unit above that multiplies the odds by about seven.
_LOG_ODDS_PER_UNIT = 2.0
_HEADING_FEATURES = (
    *("first_score", "first_rank", "svm", "title_matches", "abstract_matches", "first_match"),
    *("title_coverage", "centroid", "category", "depth", "share", "year", "terms"),
    *("same_category", "chance_of_D006801", "chance_of_D000818"),
)


class Subheadings(NamedTuple):
    rates: Sparse
    """Heading by allowable subheading: the share of the heading's uses that have it."""
    overall_rates: NDArray[np.float32]
    """For each subheading, the share of all citations that have it."""
    uses: NDArray[np.float32]
    """How many examples each heading's rates rest on."""
    letters: NDArray[np.uint8]
    """For each heading, a bit for each of TREE_LETTERS that it lies under."""

    def items(self, shortlist: Shortlist, places: NDArray[Any]) -> Items:
        candidates = shortlist.candidates
        allowed = self.rates.take(candidates.rows[places])
        owners, citations = allowed.owners(), candidates.citations[places]
        scores = shortlist.svm_scores(len(self.overall_rates))[citations[owners], allowed.columns]
        # The heading's habit, shifted by how far this citation departs from the average one.
        overall = self.overall_rates[allowed.columns]
        weights = allowed.values * np.exp(_LOG_ODDS_PER_UNIT * np.minimum(scores, 1)) / overall**0.5
        ranks = Candidates(owners, allowed.columns, len(places)).ranks(weights, PROPOSED)
        kept = ranks < PROPOSED
        total_weight, total_rate = (
            np.bincount(owners, each, len(places))[owners[kept]]
            for each in (weights, allowed.values)
        )
        own_places, numbers = places[owners[kept]], allowed.columns[kept]
        own_citations, rows = candidates.citations[own_places], candidates.rows[own_places]
        demand = self._demand(shortlist)[own_citations, numbers]
        letters = self.letters[candidates.rows]
        features = {
            **{name: shortlist.features[name][own_places] for name in _HEADING_FEATURES},
            "subheading": numbers,
            "subheading_svm": scores[kept],
            "overall_rate": overall[kept],
            "rate": allowed.values[kept],
            "total_rate": total_rate,
            "uses": self.uses[rows],
            "weight": weights[kept],
            "weight_rank": ranks[kept],
            "weight_share": weights[kept] / total_weight,
            "demand": demand,
            "own_demand": allowed.values[kept] / (demand + 0.01),
            "letters": self.letters[rows],
        }
        for bit, letter in enumerate(TREE_LETTERS):
            under = shortlist.total(shortlist.probabilities * (letters >> bit & 1))
            features[f"headings_under_{letter}"] = under[own_citations]
        return Items(own_citations, numbers, features, own_places)

    def _demand(self, shortlist: Shortlist) -> NDArray[Any]:
        """Citation by subheading: how often its likely headings would take it, by habit alone."""
        likely = np.flatnonzero(shortlist.probabilities > 0.2)
        allowed = self.rates.take(shortlist.candidates.rows[likely])
        places, width = likely[allowed.owners()], len(self.overall_rates)
        cells = shortlist.candidates.citations[places] * width + allowed.columns
        values = shortlist.probabilities[places] * allowed.values
        return np.bincount(cells, values, len(shortlist.batch) * width).reshape(-1, width)
