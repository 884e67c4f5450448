"""The table of everything that a supplementary concept is called."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from meshstream.tokenizer.analyzer import Analyzer
from meshstream.tokenizer.phrases import Phrases, is_acronym, phrase_key, uninverted
from meshstream_shared.arrays.sparse import Sparse
from meshstream_shared.mesh.supplements import SupplementaryRecord
from meshstream_shared.work import MatchKind

# MeSH has a gene product once for each species, and a text gives only its symbol.
_OF_A_SPECIES = re.compile(r"(.+?)(?: protein| microRNA| non-coding RNA)?, ([A-Za-z][A-Za-z ]+)")
_USUAL_SPECIES = ("human", "mouse", "rat")
_MOST_MEANINGS = 6
_SHORTEST_KEY = 3


class Naming(IntEnum):
    NAME = 1
    SYNONYM = 2
    NAME_WITHOUT_SPECIES = 3
    SYNONYM_WITHOUT_SPECIES = 4


class ConceptPhrases(NamedTuple):
    phrases: Phrases
    meanings: Sparse
    """Phrase by concept: how the phrase names the concept, as a `Naming`."""

    @classmethod
    def of(cls, concepts: Sequence[SupplementaryRecord], analyzer: Analyzer) -> Self:
        shapes: dict[str, tuple[MatchKind, int]] = {}
        meanings: defaultdict[str, dict[int, Naming]] = defaultdict(dict)
        for number, concept in enumerate(concepts):
            for name, naming in _names_of(concept):
                kind = MatchKind.ACRONYM if is_acronym(name) else MatchKind.ENTRY_TERM
                for forms in analyzer.spellings(name):
                    if len(key := phrase_key(forms, kind)) >= _SHORTEST_KEY:
                        shapes[key] = min((kind, len(forms)), shapes.get(key, (kind, len(forms))))
                        meanings[key].setdefault(number, naming)
        keys = list(shapes)
        phrases = Phrases.keyed(
            {key: (shapes[key][0], at, shapes[key][1]) for at, key in enumerate(keys)}
        )
        kept = [_likeliest(meanings[keys[at]], concepts) for at in phrases.rows.tolist()]
        namings = np.array([naming for each in kept for naming in each.values()], np.uint8)
        table = Sparse.of_lists([list(each) for each in kept])._replace(values=namings)
        return cls(phrases._replace(rows=np.arange(len(keys), dtype=np.int32)), table)


def _names_of(concept: SupplementaryRecord) -> Iterator[tuple[str, Naming]]:
    of_a_species = _OF_A_SPECIES.fullmatch(concept.name)
    for name in (concept.name, *concept.synonyms):
        is_preferred = name is concept.name
        bare = _OF_A_SPECIES.fullmatch(name)
        if bare and of_a_species and bare[2] == of_a_species[2]:
            yield (
                bare[1],
                Naming.NAME_WITHOUT_SPECIES if is_preferred else Naming.SYNONYM_WITHOUT_SPECIES,
            )
        if not (bare and " protein, " in name):
            yield uninverted(name), Naming.NAME if is_preferred else Naming.SYNONYM


def _likeliest(
    meanings: dict[int, Naming], concepts: Sequence[SupplementaryRecord]
) -> dict[int, Naming]:
    if len(meanings) <= _MOST_MEANINGS:
        return meanings
    order = sorted(
        meanings, key=lambda n: (not concepts[n].name.endswith(_USUAL_SPECIES), meanings[n])
    )
    return {number: meanings[number] for number in order[:_MOST_MEANINGS]}
