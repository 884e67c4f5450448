"""Things that are named after a tumor: "absent in melanoma 2", "Rous sarcoma virus"."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.lexicon import phrase
from meshstream.malignancy_tagger.lexicon_sources import is_neoplasm, natural_names
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.mesh.vocabulary import Vocabulary
from scripts.shipped_tagger.table.corrections import OTHER_NAMES
from scripts.shipped_tagger.table.merging import has_head
from scripts.shipped_tagger.table.sources import json_lines

# Viruses, enzymes, proteins, biological factors, and organizations.
_TREES = ("B04", "D08", "D12", "D23.5", "N03.540")
_MAY_HOLD_A_TUMOR = re.compile(r"oma\b|tumor|cancer|leukemia", re.IGNORECASE)
_GENE_PRODUCT = re.compile(
    r"(.*?)( protein| long non-?coding RNA|(?<=transcript \d)), [A-Za-z. ]+$"
)
_PROTEIN = re.compile(r" (?:factor|kinase|oncogene|protein|receptor)(?:[ -]\d+)?$")
_SYNDROME = re.compile(r".* syndromes?|multiple endocrine .*", re.IGNORECASE)
# Text that has these is about the tumor: "melanoma antigen", "the retinoblastoma gene".
_ABOUT_THE_TUMOR = {
    *("antigen", "gene", "associated", "specific", "related", "suppressor", "marker"),
    *("cell", "derived", "human", "antibody", "susceptibility", "vaccine", "virus", "type"),
}


class _Concept(msgspec.Struct):
    name: str
    synonyms: list[str]


def other_names(data: Path, mesh: Vocabulary, linker: Linker) -> list[str]:
    descriptors = (
        name
        for each in mesh
        if any(number.startswith(_TREES) for number in each.tree_numbers)
        for name in (each.name, *each.entry_terms)
    )
    names = [*descriptors, *_gene_products(data / "mesh" / "supplementary-2024.jsonl.gz")]
    kept = [
        name
        for name in names
        if _MAY_HOLD_A_TUMOR.search(name) and "," not in name and _is_another_thing(name, linker)
    ]
    syndromes = _syndromes(mesh, linker)
    return sorted({phrase(stems(name)) for name in (*kept, *syndromes, *OTHER_NAMES.split(";"))})


def _syndromes(mesh: Vocabulary, linker: Linker) -> Iterator[str]:
    """Those with a tumor in their name, which is no type's: "basal cell nevus syndrome"."""
    names = (name for each in mesh if not is_neoplasm(each) for name in natural_names(each))
    for name in filter(_SYNDROME.fullmatch, names):
        # To MeSH, the dysplastic nevus and its syndrome are one.
        row = linker.exactly(name.removesuffix(" Syndrome"))
        if row is not None and (ui := linker.table.types[row].mesh) and mesh[ui].name == name:
            continue
        # The corpora count a syndrome that is named after a cancer as that cancer.
        if has_head(name) and "cancer" not in linker.words(name) and linker.exactly(name) is None:
            yield name


def _gene_products(path: Path) -> Iterator[str]:
    """Without the species. A name that ends in its number needs no "protein" either."""
    for concept in json_lines(path, _Concept):
        for name in (concept.name, *concept.synonyms):
            if not _MAY_HOLD_A_TUMOR.search(name):
                continue
            if _PROTEIN.search(name):
                yield name
            elif match := _GENE_PRODUCT.match(name):
                yield match[1] + match[2]
                if match[1][-1:].isdigit():
                    yield match[1]


def _is_another_thing(name: str, linker: Linker) -> bool:
    """Whether it has a word besides the tumor's name and those that speak of any tumor."""
    words = linker.words(name)
    matches = linker.matcher.matches(words)
    if not has_head(name) or not matches:
        return False
    row, bag = matches[0]
    # "Retinoblastoma protein" is one protein, and "tumor protein" is any that a tumor has.
    rest = set(words) - set(bag) - ({"protein"} if row in linker.general_rows else set())
    return bool({word for word in rest if not word.isdigit()} - _ABOUT_THE_TUMOR)
