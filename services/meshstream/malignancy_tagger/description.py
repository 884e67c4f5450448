"""What each mention is: its tumor types and behavior, and what the citation says of it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import structs

from meshstream.malignancy_tagger.assertion import assertions
from meshstream.malignancy_tagger.concepts.behavior import behavior_of, stated_before
from meshstream.malignancy_tagger.concepts.centrality import RULE, Centrality
from meshstream.malignancy_tagger.concepts.edition import later_descriptors
from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.concepts.name_words import key_of
from meshstream.malignancy_tagger.concepts.placing import Placer
from meshstream.malignancy_tagger.concepts.senses import Senses
from meshstream.malignancy_tagger.finding.abbreviations import MAX_NAME_CHARACTERS, Mention
from meshstream.malignancy_tagger.model import TaggerModel
from meshstream_shared.records import MALIGNANCY, Behavior, Citation, Malignancy, TumorConcept
from meshstream_shared.text.normalization import normalize
from meshstream_shared.text.occurrences import distinct_first

MAX_MENTIONS = 5_000
"""For one citation, divided by the size of the largest. It keeps a result within a Kafka message,
and real ones have under 100."""
_LONG_NAME = 30


class _Identity(NamedTuple):
    rows: list[int]
    mesh_uis: list[str]
    behavior: Behavior
    size: int = 1
    """One for each concept, and more for a long name."""


class Describer:
    def __init__(self, model: TaggerModel, linker: Linker, links: Mapping[str, str]) -> None:
        self._model = model
        # The default is left out of a result only if it is that very string.
        self._entity_type = MALIGNANCY if model.entity_type == MALIGNANCY else model.entity_type
        self._linker = linker
        self._later_descriptors = later_descriptors(links, linker)
        self._placer = Placer(linker)
        self._centrality = Centrality(linker.table)
        self._identify = lru_cache(maxsize=1 << 14)(self._look_up)

    def describe(self, citation: Citation, mentions: Sequence[Mention]) -> list[Malignancy]:
        identities = self._identities(citation, mentions)
        limit = MAX_MENTIONS // max(each.size for each in identities)
        if len(mentions) > limit:
            kept = distinct_first((mention.name for mention in mentions), limit)
            mentions, identities = [mentions[at] for at in kept], [identities[at] for at in kept]
        described = [
            Malignancy(
                text=citation.text_of(field)[start:end],
                field=field,
                start=start,
                end=end,
                score=round(score, 4),
                mesh_uis=[*identity.mesh_uis],
                behavior=identity.behavior,
                negated=negated,
                hedged=hedged,
                type=self._entity_type,
            )
            for (field, start, end, score, _), identity, (negated, hedged) in zip(
                mentions, identities, assertions(citation, mentions), strict=True
            )
        ]
        rows = [identity.rows for identity in identities]
        central = set(RULE.central(self._centrality.evidence(citation, described, rows)))
        concepts = {row: self._concept(row, row in central) for row in set().union(*rows)}
        return [
            structs.replace(mention, concepts=[concepts[row] for row in named])
            for mention, named in zip(described, rows, strict=True)
        ]

    def _identities(self, citation: Citation, mentions: Sequence[Mention]) -> list[_Identity]:
        senses = Senses(citation, [each.name for each in mentions], self._placer)
        return [
            self._identify(
                senses.resolved(name[-MAX_NAME_CHARACTERS:]),
                stated_before(citation.text_of(field), start),
            )
            for field, start, _, _, name in mentions
        ]

    def _look_up(self, name: str, stated: str) -> _Identity:
        name = normalize(name)
        # A gene or a drug may have a tumor's name within its own.
        if not self._model.finds_neoplasms and self._linker.exactly(name) is None:
            return _Identity([], [], "unspecified")
        links = self._linker.link(name)
        uis = [ui for link in links for ui in link.mesh_uis]
        if self._later_descriptors:
            later = self._later_descriptors.get(key_of(self._linker.words(name)))
            uis = [later] if later else uis
        types = self._linker.table.types
        behavior = behavior_of(f"{stated} {name}", (types[link.row].behavior for link in links))
        size = sum(1 + len(types[link.row].name) // _LONG_NAME for link in links) or 1
        return _Identity([link.row for link in links], [*dict.fromkeys(uis)], behavior, size)

    def _concept(self, row: int, central: bool) -> TumorConcept:
        tumor = self._linker.table.types[row]
        return TumorConcept(
            name=tumor.name,
            ncit=tumor.ncit,
            oncotree=tumor.oncotree,
            mondo=tumor.mondo,
            doid=tumor.doid,
            mesh=tumor.mesh,
            central=central,
        )
