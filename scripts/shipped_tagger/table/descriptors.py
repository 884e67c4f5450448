"""Each type's MeSH descriptors: the nearest, and those for its site and its histology."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from meshstream.malignancy_tagger.concepts.linking import GENERAL_DESCRIPTORS, Linker
from meshstream.malignancy_tagger.concepts.table import BY_SITE, TumorTable, TumorType, ancestors
from meshstream.malignancy_tagger.lexicon_sources import natural_names
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from scripts.shipped_tagger.table.corrections import NOT_IN_MESH
from scripts.shipped_tagger.table.merging import Entry, is_plain, key, words_of

_CARCINOMA, _EPITHELIAL = "D002277", "D009375"
# Adenoma, Adenocarcinoma, and the classes Glandular and Epithelial, and Cystic, Mucinous, Serous.
_ANY_EPITHELIUM = {"D000236", "D000230", _EPITHELIAL, "D018297"}


def add_descriptors(linker: Linker, entries: Sequence[Entry], mesh: Vocabulary) -> None:
    table = linker.table
    by_synonym = _descriptors_of_synonyms(table, mesh)
    for row, entry in enumerate(entries):
        _add_mesh(linker, row, mesh)
        if row in by_synonym and not is_plain(entry) and entry.name not in NOT_IN_MESH:
            _move_nearer(table, table.types[row], by_synonym[row])


def _add_mesh(linker: Linker, row: int, mesh: Vocabulary) -> None:
    """By the type's name, and by its ancestors for what MeSH has no word of the name for."""
    table, tumor = linker.table, linker.table.types[row]
    words = words_of(tumor.name)
    if tumor.mesh:
        # A site's descriptor gains a histology's, and a histology's gains a site's.
        others = linker.indexed(words, [tumor.mesh])
        gained = (ui for ui in others if table.is_site(ui) != table.is_site(tumor.mesh))
        # "Small Cell Lung Carcinoma" is filed by site alone, but says both.
        says_both = table.is_site(tumor.mesh) and "Neoplasms" not in mesh[tumor.mesh].name
        if tumor.mesh in others and not says_both:
            tumor.mesh_uis = tuple(sorted({tumor.mesh, *gained}))
        return
    above = [table.types[each] for each in ancestors(table.types, row)]
    inherited = [each.mesh for each in above if each.mesh and each.named_in_mesh]
    uis = linker.indexed(words)
    if not set(table.sites).isdisjoint(words) and not any(map(table.is_site, uis)):
        uis = linker.indexed(words, [*filter(table.is_site, inherited)][:1])
    if GENERAL_DESCRIPTORS.issuperset(uis):
        telling = [ui for ui in inherited if ui not in GENERAL_DESCRIPTORS | {_EPITHELIAL}]
        uis = linker.indexed(words, (telling or inherited)[:1])
    # MEDLINE files a carcinoma under its site, and a lymphoma or a sarcoma under its histology.
    filed_by_site = [ui for ui in uis if ui in _ANY_EPITHELIUM or table.is_beneath(ui, _CARCINOMA)]
    histologies = [ui for ui in uis if not table.is_site(ui) and ui not in filed_by_site]
    # Carcinoma, Renal Cell has a site as well, and so says more than Carcinoma, Papillary.
    placed = (ui for ui in uis if any(each.startswith(BY_SITE) for each in table.tree_numbers[ui]))
    nearest = chain(histologies, filter(table.is_site, uis), placed, uis)
    tumor.mesh, tumor.mesh_uis = next(nearest), uis


def _descriptors_of_synonyms(table: TumorTable, mesh: Vocabulary) -> dict[int, Descriptor]:
    """For a type with no descriptor of its own, the one that has most of its names as terms.

    Outside the neoplasms, where MeSH has the histiocytoses, only the type's main name counts.
    """
    votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for each in mesh:
        if any(number.startswith("C") for number in each.tree_numbers):
            for term in {key(name) for name in natural_names(each)} & table.keys.keys():
                tumor = table.types[row := table.keys[term]]
                if not tumor.mesh and (each.ui in table.tree_numbers or term == key(tumor.name)):
                    votes[row][each.ui] += 1
    return {row: mesh[uis.most_common(1)[0][0]] for row, uis in votes.items()}


def _move_nearer(table: TumorTable, tumor: TumorType, descriptor: Descriptor) -> None:
    """It replaces what the type's words gave for its site or for its histology, or else both."""
    ui = descriptor.ui
    table.tree_numbers[ui] = descriptor.tree_numbers
    is_neoplasm = any(number.startswith("C04") for number in descriptor.tree_numbers)
    if ui in _ANY_EPITHELIUM or any(table.is_beneath(each, ui) for each in tumor.mesh_uis):
        return
    others = [
        each
        for each in tumor.mesh_uis
        if is_neoplasm
        and table.is_site(each) != table.is_site(ui)
        and not table.is_beneath(ui, each)
    ]
    tumor.mesh, tumor.mesh_uis = ui, tuple(sorted({ui, *others}))
