"""Whether a paper is about a tumor or only mentions it, by two logistic regressions.

One gives the probability that NLM indexes the paper with any neoplasm. The other gives the
probability that, if so, this tumor is among them.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import mul
from typing import NamedTuple

from meshstream.malignancy_tagger.concepts.table import TumorTable, ancestors
from meshstream_shared.records import Citation, Malignancy

_THING_OF_A_TUMOR = re.compile(
    r"[ -](?:suppress|promot|protein|gene|antigen|cell|drug|agent|chemoth|research)", re.IGNORECASE
)
_ONCOLOGY = ("oncol", "oncogen", "metasta", "chemoth", "radiother", "neoplastic", "malignant")
_PATHOLOGY = ("resect", "biops", "histol", "excis", "xenograft", "recurren", "benign", "carcinog")
_ONCOLOGY_IN_A_TITLE = re.compile("|".join((*_ONCOLOGY, "tumo", "cancer", "carcino")))
_BEFORE_AN_ITEM = (", ", " and ", " or ", "such as ", "including ", "like ")
_AFTER_AN_ITEM = (",", " and ", " or ")
# The weights were fitted on whole abstracts, and say nothing of shorter texts.
_SHORT_ABSTRACT = 600


class Occurrence(NamedTuple):
    """One mention."""

    rows: Sequence[int]
    """The tumor types that it names."""
    in_title: bool
    position: float
    """From 0 in the title or at the start of the abstract, to 1 at its end."""
    is_affirmed: bool
    is_incidental: bool
    """Whether it only describes something else, as in "anticancer drug" or "tumor suppressor"."""
    is_listed: bool


class PaperFeatures(NamedTuple):
    bias: float
    log_length: float
    mention_in_title: float
    oncology_in_title: float
    oncology_in_journal: float
    log_oncology_words: float
    log_pathology_words: float
    first_position: float
    last_position: float
    log_affirmed: float
    log_incidental: float
    log_listed: float
    log_types: float
    has_specific_type: float


class TumorFeatures(NamedTuple):
    """Of one tumor type in one citation. Its kin are the specific types above and beneath it."""

    bias: float
    in_title: float
    kin_in_title: float
    other_in_title: float
    log_mentions: float
    log_kin_mentions: float
    log_other_mentions: float
    last_position: float
    only_incidental: float
    never_affirmed: float
    named_most: float
    is_bare_carcinoma: float
    has_no_site_or_histology: float


class Evidence(NamedTuple):
    """What a citation shows. Tumor types are given by their rows in the table."""

    paper: PaperFeatures
    specific: dict[int, TumorFeatures]
    general: list[int]
    """Bare "cancer" and "tumor", if affirmed. Any neoplasm bears them out."""


class Rule(NamedTuple):
    """A tumor is central if NLM is likely enough to index it."""

    paper_weights: PaperFeatures
    tumor_weights: TumorFeatures
    threshold: float
    threshold_of_likeliest: float
    """For the likeliest specific type."""
    threshold_of_only: float
    """For the likeliest of all, in a paper that would have none."""

    def central(self, evidence: Evidence) -> list[int]:
        of_any = _probability(self.paper_weights, evidence.paper)
        probabilities = {
            row: of_any * _probability(self.tumor_weights, features)
            for row, features in evidence.specific.items()
        }
        rows = _likeliest(probabilities, self.threshold_of_likeliest)
        probabilities |= dict.fromkeys(evidence.general, of_any)
        rows |= {row for row, each in probabilities.items() if each >= self.threshold}
        return [*(rows or _likeliest(probabilities, self.threshold_of_only))]


RULE = Rule(
    PaperFeatures(
        bias=-0.95,
        log_length=-1.15,
        mention_in_title=1.51,
        oncology_in_title=0.68,
        oncology_in_journal=1.01,
        log_oncology_words=0.77,
        log_pathology_words=0.49,
        first_position=-0.43,
        last_position=0.22,
        log_affirmed=2.13,
        log_incidental=-1.13,
        log_listed=-0.3,
        log_types=-0.83,
        has_specific_type=0.79,
    ),
    TumorFeatures(
        bias=1.2,
        in_title=1.06,
        kin_in_title=0.77,
        other_in_title=-0.56,
        log_mentions=0.58,
        log_kin_mentions=0.38,
        log_other_mentions=-0.26,
        last_position=0.21,
        only_incidental=-0.63,
        never_affirmed=-0.33,
        named_most=0.32,
        is_bare_carcinoma=-1.14,
        has_no_site_or_histology=2.67,
    ),
    threshold=0.88,
    threshold_of_likeliest=0.85,
    threshold_of_only=0.64,
)
"""From `python -m scripts.shipped_tagger.centrality fit`."""


class Centrality:
    def __init__(self, table: TumorTable) -> None:
        self._general = {table.keys["tumor"], table.keys["cancer"]}
        self._types = table.types
        self._any_neoplasm = table.types[table.keys["tumor"]].mesh
        self._carcinoma = table.keys["carcinoma"]
        self._ancestors = cache(lambda row: frozenset(ancestors(table.types, row)))

    def evidence(
        self, citation: Citation, mentions: Sequence[Malignancy], rows: Sequence[Sequence[int]]
    ) -> Evidence:
        """`rows` has the tumor types that each mention names. There must be a mention."""
        occurrences = [_occurrence(citation, *each) for each in zip(mentions, rows, strict=True)]
        by_row: defaultdict[int, list[Occurrence]] = defaultdict(list)
        for each in occurrences:
            for row in each.rows:
                by_row[row].append(each)
        specific = {row: own for row, own in by_row.items() if row not in self._general}
        return Evidence(
            _paper_features(citation, occurrences, len(by_row), bool(specific)),
            self._tumor_features(specific),
            [row for row in self._general if any(each.is_affirmed for each in by_row.get(row, ()))],
        )

    def _tumor_features(self, by_row: dict[int, list[Occurrence]]) -> dict[int, TumorFeatures]:
        kin: dict[int, set[int]] = {row: set() for row in by_row}
        for row in by_row:
            for above in (self._ancestors(row) & by_row.keys()) - {row, self._carcinoma}:
                kin[row].add(above)
                kin[above].add(row)
        in_title = {row for row, own in by_row.items() if any(each.in_title for each in own)}
        total = sum(map(len, by_row.values()))
        most = max(map(len, by_row.values()), default=0)
        features = {}
        for row, own in by_row.items():
            of_kin = sum(len(by_row[each]) for each in kin[row])
            features[row] = TumorFeatures(
                bias=1.0,
                in_title=row in in_title,
                kin_in_title=not in_title.isdisjoint(kin[row]),
                other_in_title=not in_title <= {row, *kin[row]},
                log_mentions=math.log(len(own)),
                log_kin_mentions=math.log1p(of_kin),
                log_other_mentions=math.log1p(total - of_kin - len(own)),
                last_position=own[-1].position,
                only_incidental=all(each.is_incidental for each in own),
                never_affirmed=not any(each.is_affirmed for each in own),
                named_most=len(own) == most,
                is_bare_carcinoma=row == self._carcinoma,
                has_no_site_or_histology=self._types[row].mesh == self._any_neoplasm,
            )
        return features


def _occurrence(citation: Citation, mention: Malignancy, rows: Sequence[int]) -> Occurrence:
    text, in_title = citation.text_of(mention.field), mention.field == "title"
    is_anti = text.endswith(("nti", "nti-"), 0, mention.start)
    return Occurrence(
        rows,
        in_title,
        position=0.0 if in_title else mention.start / len(text),
        is_affirmed=not (mention.negated or mention.hedged),
        is_incidental=is_anti or _THING_OF_A_TUMOR.match(text, mention.end) is not None,
        is_listed=text.endswith(_BEFORE_AN_ITEM, 0, mention.start)
        or text.startswith(_AFTER_AN_ITEM, mention.end),
    )


def _paper_features(
    citation: Citation, occurrences: Sequence[Occurrence], types: int, has_specific_type: bool
) -> PaperFeatures:
    abstract, journal = citation.abstract.lower(), (citation.journal or "").lower()
    return PaperFeatures(
        bias=1.0,
        log_length=math.log(max(len(abstract) / _SHORT_ABSTRACT, 1)),
        mention_in_title=occurrences[0].in_title,
        oncology_in_title=_ONCOLOGY_IN_A_TITLE.search(citation.title.lower()) is not None,
        oncology_in_journal=_ONCOLOGY_IN_A_TITLE.search(journal) is not None,
        log_oncology_words=math.log1p(sum(map(abstract.count, _ONCOLOGY))),
        log_pathology_words=math.log1p(sum(map(abstract.count, _PATHOLOGY))),
        first_position=occurrences[0].position,
        last_position=occurrences[-1].position,
        log_affirmed=math.log1p(sum(each.is_affirmed for each in occurrences)),
        log_incidental=math.log1p(sum(each.is_incidental for each in occurrences)),
        log_listed=math.log1p(sum(each.is_listed for each in occurrences)),
        log_types=math.log1p(types),
        has_specific_type=has_specific_type,
    )


def _likeliest(probabilities: dict[int, float], threshold: float) -> set[int]:
    needed = max([threshold, *probabilities.values()])
    return {row for row, each in probabilities.items() if each >= needed}


def _probability(weights: Iterable[float], features: Iterable[float]) -> float:
    return 1 / (1 + math.exp(-sum(map(mul, weights, features))))
