"""Which headings an indexer would star."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshstream.ranker.aspects.shortlist import Items, Shortlist


class MajorTopics(NamedTuple):
    rates: NDArray[np.float32]
    """For each heading, the share of its uses that are starred."""

    def items(self, shortlist: Shortlist, places: NDArray[Any]) -> Items:
        candidates, features = shortlist.candidates, shortlist.features
        rates = self.rates[candidates.rows]
        expected = shortlist.probabilities * rates
        in_title = features["title_matches"] > 0
        # Indexers star about as many headings in any paper, so each competes with the others.
        prominence = expected * (1 + 2 * in_title + np.log1p(features["abstract_matches"]))
        own = {
            "major_rate": rates,
            "expected_majors": candidates.per_citation(expected),
            "expected_in_title": candidates.per_citation(expected * in_title),
            "prominence_share": prominence / np.maximum(candidates.per_citation(prominence), 1e-6),
            "prominence_rank": candidates.ranks(prominence, 20),
            "centroid_rank": candidates.ranks(features["centroid"] * shortlist.probabilities, 20),
        }
        chosen = {name: values[places] for name, values in (features | own).items()}
        return Items(candidates.citations[places], np.zeros_like(places), chosen, places)
