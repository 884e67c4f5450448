"""One entry for each tumor type, with what every terminology says of it.

Mondo is the backbone. Another source's term joins an entry by a cross-reference or by its name,
or else becomes an entry of its own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from itertools import chain

from meshstream.malignancy_tagger.concepts.name_words import key_of, name_words, names_a_tumor
from meshstream.malignancy_tagger.lexicon_sources import is_neoplasm, natural_names
from meshstream.malignancy_tagger.terminology import ORGAN_OF
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from scripts.shipped_tagger.acronyms import ACRONYMS
from scripts.shipped_tagger.table import corrections
from scripts.shipped_tagger.table.sources import NcitTerm, OncoTreeNode, OntologyClass, Sources

_LISTED_ACRONYMS = ACRONYMS | corrections.MORE_ACRONYMS
ALL_ACRONYMS = {
    f"{prefix}{short}": name
    for short, name in _LISTED_ACRONYMS.items()
    for prefix in corrections.STAGE_PREFIXES
    if short[0].isupper()
} | _LISTED_ACRONYMS
_MONDO_NEOPLASM = "MONDO:0005070"
# Besides the corpora's neoplasms: the myelodysplastic and myeloproliferative ones and MGUS, which
# are outside C04; the neurofibromatoses; those of unknown primary; and smoldering myeloma. The
# carcinoid syndrome is the one syndrome that is a tumor to MeSH.
_MORE_DESCRIPTORS = {
    *("D009190", "D000754", "D009196", "D054437", "D055728", "D011087", "D013920", "D008998"),
    *("D017253", "D009456", "D016518", "D009382", "D000075122", "D008303"),
}
_NO_TUMOR_TYPE = re.compile(
    r" by |Experimental|Animal|Veterinary|Pregnancy|Pleural Effusion|Nodule|Complex|Spot"
    r"|Heart Disease"
)
_NARROWING = {"hereditary", "childhood", "adult", "congenital", "metastatic", "recurrent"}
_ORGANS = {*ORGAN_OF.values(), "breast", "thyroid", "corpus"}
_PARTS = {"head", "corpus", "tail"}
_MALIGNANT = {"malignant", "cancer", "carcinoma"}
_REMARK = re.compile(
    r"\s*\((?:disease|morphologic abnormality|disorder|qualifier value)\)|,? AJCC v.*"
    r"| \((?-i:[A-Z][A-Z-]+)\)$",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r", somatic|somatic mutation|susceptib|resistance to|protection|response to|\ufffd|\[", re.I
)


class Rank(IntEnum):
    """Where two types have the same name, the lower rank has it."""

    DISTINCT_MESH_TERM = -2
    """Where MeSH tells apart what others merge: "epithelial ovarian cancer" from any carcinoma."""
    NCIT_CANCER = -1
    """Where NCIt says that "breast cancer" means breast carcinoma, the two are one type."""
    PREFERRED = 0
    ONCOTREE = 1
    NCIT_SYNONYM = 2
    DOID_NAME = 3
    SYNONYM = 4
    MESH_TERM = 5
    RELATED = 6
    """Some tumor's name, but not this one's: it is looked for, and linked by its words."""


@dataclass(eq=False)
class Entry:
    name: str
    names: list[tuple[Rank, str]] = field(default_factory=list)
    parents: list["Entry"] = field(default_factory=list)
    mondo: OntologyClass | None = None
    doid: OntologyClass | None = None
    ncit: str | None = None
    ncit_status: str | None = None
    oncotree: list[str] = field(default_factory=list)
    """Its code, and that of any other node with the same name."""
    descriptor: str | None = None
    """The descriptor that has this very type among its terms."""

    def add_names(self, rank: Rank, names: Iterable[str]) -> None:
        usable = (_REMARK.sub("", name) for name in names if not _NO_NAME.search(name))
        for name in usable:
            is_related = rank >= Rank.SYNONYM and self._is_only_related(name)
            self.names.append((Rank.RELATED if is_related else rank, name))

    def _is_only_related(self, name: str) -> bool:
        own = set(words_of(self.name))
        added = set(words_of(name)) - own
        # "Pancreatic head cancer" must be what "pancreatic cancer" is.
        is_of_a_part = added & _PARTS and (own & _ORGANS) - added - {"uterus"}
        return bool(is_of_a_part) or name in corrections.WRONG_SYNONYMS


@cache
def words_of(name: str) -> list[str]:
    return name_words(name, ALL_ACRONYMS)


def key(name: str) -> str:
    return key_of(words_of(name))


def has_head(name: str) -> bool:
    return any(map(names_a_tumor, words_of(name)))


def owners(entries: Iterable[Entry], worst: Rank = Rank.MESH_TERM) -> dict[str, Entry]:
    """For each key, the entry with the best claim: by rank, then by its number of such names."""
    claims: defaultdict[str, dict[Entry, list[Rank]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        for rank, name in entry.names:
            if rank <= worst:
                claims[key(name)][entry].append(rank)
    return {
        each: min(ranks, key=lambda entry: _claim(entry, ranks[entry]))
        for each, ranks in claims.items()
    }


def _claim(entry: Entry, ranks: list[Rank]) -> tuple[Rank, bool, int]:
    # Mondo has some types twice, and then only one of the two has a code of NCIt or OncoTree.
    has_no_code = not entry.ncit and not entry.oncotree and min(ranks) >= Rank.PREFERRED
    return max(min(ranks), Rank.DOID_NAME) if has_no_code else min(ranks), has_no_code, -len(ranks)


def full_name(node: OncoTreeNode) -> str:
    name = (corrections.NAME_OF_NODE | corrections.CANCER_OF_TISSUE).get(node.code, node.name)
    return " ".join([corrections.PLACE_OF_NODE.get(node.code, ""), name]).strip()


def tumor_descriptors(mesh: Vocabulary) -> list[Descriptor]:
    return [
        each
        for each in mesh
        if each.ui in _MORE_DESCRIPTORS
        or (
            is_neoplasm(each)
            and not _NO_TUMOR_TYPE.search(each.name)
            and not _is_no_tumor(each.name)
        )
    ]


class Merger:
    def __init__(self, sources: Sources) -> None:
        self.entries: list[Entry] = []
        self._by_ncit: dict[str, Entry] = {}
        descriptors = tumor_descriptors(sources.mesh)
        curated = {term.ncit_code for term in sources.ncit} | {each.ui for each in descriptors}
        self._add_mondo(sources.mondo, curated, sources.ncit)
        self._add_ncit(sources.ncit)
        self._fold_namesakes()
        self._add_doid(sources.doid)
        self._add_oncotree(sources.oncotree)
        by_name = {entry.name: entry for entry in self.entries}
        for name, others in corrections.MORE_NAMES.items():
            by_name[name].add_names(Rank.PREFERRED, others)
        for name, others in corrections.UNTYPED_NAMES.items():
            by_name[name].add_names(Rank.RELATED, others)
        self._add_mesh(descriptors, sources.mesh)

    def _new(self, name: str, rank: Rank = Rank.PREFERRED) -> Entry:
        self.entries.append(entry := Entry(_title(name)))
        entry.add_names(rank, [name])
        return entry

    def _add_mondo(
        self, classes: list[OntologyClass], curated: set[str], ncit: list[NcitTerm]
    ) -> None:
        core = {term.ncit_code for term in ncit}
        core_names = {(term.ncit_code, key(term.term)) for term in ncit}
        by_id = {each.id: each for each in classes}

        @cache
        def is_under_neoplasm(id: str) -> bool:
            parents = by_id[id].parents if id in by_id else []
            return id == _MONDO_NEOPLASM or any(map(is_under_neoplasm, parents))

        def nearest(ids: list[str]) -> Iterator[Entry]:
            for id in filter(by_id.__contains__, ids):
                yield from [kept[id]] if id in kept else nearest(by_id[id].parents)

        kept: dict[str, Entry] = {}
        for each in classes:
            named = has_head(each.name) or not curated.isdisjoint([*each.ncit, *each.mesh])
            is_placed = is_under_neoplasm(each.id) or not _MORE_DESCRIPTORS.isdisjoint(each.mesh)
            if is_placed and named and not _is_no_tumor(each.name):
                entry = kept[each.id] = self._new(_REMARK.sub("", each.name))
                entry.mondo = each
                entry.add_names(Rank.SYNONYM, _safe_synonyms(each))
                # Of several codes, one that NCIt gives another name is the least likely.
                codes = sorted(
                    each.ncit,
                    key=lambda code: (
                        0 if (code, key(each.name)) in core_names else 1 + (code in core)
                    ),
                )
                if codes and codes[0] not in self._by_ncit:
                    entry.ncit, self._by_ncit[codes[0]] = codes[0], entry
        for id, entry in kept.items():
            entry.parents = [*dict.fromkeys(nearest(by_id[id].parents))]

    def _add_ncit(self, terms: list[NcitTerm]) -> None:
        """A class with NCIt's very name and no code counts for more than a cross-reference."""
        by_name = {key(entry.name): entry for entry in self.entries if not entry.ncit}
        for term in terms:
            entry = self._by_ncit.get(term.ncit_code)
            if namesake := by_name.pop(key(term.preferred_term), None):
                if entry:
                    entry.ncit = None
                entry = namesake
            entry = self._by_ncit[term.ncit_code] = entry or self._new(term.preferred_term)
            entry.name, entry.ncit = _REMARK.sub("", term.preferred_term), term.ncit_code
            entry.ncit_status = term.neoplastic_status
            entry.add_names(_rank(term), [term.term])

    def _fold_namesakes(self) -> None:
        """Mondo has a few types twice. The one with no code of NCIt gives way."""
        coded = {key(entry.name): entry for entry in self.entries if entry.ncit}
        kept = {
            each: each if each.ncit else coded.get(key(each.name), each) for each in self.entries
        }
        self.entries = [entry for entry in self.entries if kept[entry] is entry]
        for entry, survivor in kept.items():
            if survivor is not entry:
                survivor.names += entry.names
                survivor.mondo = survivor.mondo or entry.mondo
        for entry in self.entries:
            # The namesake may have been its parent, whose parents are then its own.
            above = (
                each
                for parent in entry.parents
                for each in (parent.parents if kept[parent] is entry else [parent])
            )
            entry.parents = [*dict.fromkeys(kept[each] for each in above)]

    def _add_doid(self, classes: list[OntologyClass]) -> None:
        by_xref = {
            f"DOID:{number}": entry
            for entry in self.entries
            for number in (entry.mondo.doid if entry.mondo else ())
        }
        by_name, added = owners(self.entries), {}
        for each in classes:
            by_ncit = next((self._by_ncit[c] for c in each.ncit if c in self._by_ncit), None)
            entry = by_xref.get(each.id) or by_name.get(key(each.name)) or by_ncit
            if entry and _denies(each.name, entry.name):
                entry = None
            if not entry and has_head(each.name) and not _is_no_tumor(each.name):
                entry = self._new(each.name, Rank.DOID_NAME)
                if len(each.ncit) == 1:
                    entry.ncit, self._by_ncit[each.ncit[0]] = each.ncit[0], entry
            if entry:
                added[each.id] = entry
                if not entry.doid or key(each.name) == key(entry.name):
                    entry.doid = each
                entry.add_names(Rank.DOID_NAME, [each.name])
                entry.add_names(Rank.SYNONYM, _safe_synonyms(each))
        for entry in self.entries:
            if entry.doid and not entry.mondo:
                entry.parents += (added[id] for id in entry.doid.parents if id in added)

    def _add_oncotree(self, nodes: list[OncoTreeNode]) -> None:
        """A node's name counts for more than its NCIt code, which is often stale."""
        by_name, main_names = owners(self.entries), owners(self.entries, Rank.DOID_NAME)
        nodes = [
            node
            for node in nodes
            if node.code not in corrections.NODES_THAT_NAME_NO_TUMOR
            and (node.parent not in (None, "TISSUE") or node.code in corrections.CANCER_OF_TISSUE)
        ]

        def code(node: OncoTreeNode) -> str:
            is_right = node.ncit and node.code not in corrections.NODES_KNOWN_ONLY_BY_NAME
            return node.ncit[0] if is_right else ""

        def by_code(node: OncoTreeNode) -> Entry | None:
            return self._by_ncit.get(code(node))

        def by_main_name(node: OncoTreeNode) -> Entry | None:
            return main_names.get(key(full_name(node)))

        def by_both(node: OncoTreeNode) -> Entry | None:
            return by_code(node) if by_code(node) is by_main_name(node) else None

        def by_synonym(node: OncoTreeNode) -> Entry | None:
            is_sure = node.code not in corrections.NODES_KNOWN_ONLY_BY_NAME
            return by_name.get(key(full_name(node))) if is_sure else None

        def as_new(node: OncoTreeNode) -> Entry:
            entry = self._new(full_name(node), Rank.ONCOTREE)
            entry.add_names(Rank.SYNONYM, [full_name(node).removesuffix(", NOS")])
            if code(node) and self._by_ncit.setdefault(code(node), entry) is entry:
                entry.ncit = code(node)
            return entry

        placed: dict[str, Entry] = {}
        for find in (by_both, by_main_name, by_code, by_synonym, as_new):
            for node in nodes:
                entry = None if node.code in placed else find(node)
                if entry and (not entry.oncotree or key(entry.name) == key(full_name(node))):
                    placed[node.code] = entry
                    entry.oncotree.append(node.code)
                    entry.add_names(Rank.ONCOTREE, [full_name(node)])
                    # Curators know a type by OncoTree's order of its words.
                    if Counter(full_name(node).split()) == Counter(entry.name.split()):
                        entry.name = full_name(node)
        for node in nodes:
            # Of two nodes for one type, the broader has the shorter code.
            placed[node.code].oncotree.sort(key=len)
            other = _other_name(node)
            if other != full_name(node) and (entry := by_name.get(key(other))):
                entry.oncotree = entry.oncotree or [node.code]
        for node in nodes:
            if not placed[node.code].mondo and node.parent in placed:
                placed[node.code].parents.append(placed[node.parent])

    def _add_mesh(self, descriptors: list[Descriptor], mesh: Vocabulary) -> None:
        terms = {each.ui: [*dict.fromkeys(natural_names(each))] for each in descriptors}
        owner_of = owners(self.entries)
        related = {ui: self._other_classes(names, owner_of) for ui, names in terms.items()}
        terms = {ui: [n for n in names if n not in related[ui]] for ui, names in terms.items()}
        ui_of = {key(name): ui for ui, names in terms.items() for name in names}
        headings = {key(names[0]): ui for ui, names in terms.items()}
        for entry in self.entries:
            by_name = (
                headings.get(key(name)) or ui_of.get(key(name))
                for rank, name in sorted(
                    entry.names, key=lambda each: (each[0], each[1] != entry.name)
                )
                if rank <= Rank.ONCOTREE
            )
            xrefs = (ui for ui in (entry.mondo.mesh if entry.mondo else ()) if ui in terms)
            found = chain(
                [headings.get(key(entry.name))], by_name, () if is_plain(entry) else xrefs
            )
            if entry.name not in corrections.NOT_IN_MESH:
                entry.descriptor = next(filter(None, found), None)
        main = {}
        for ui, names in terms.items():
            claimants = [each for name in names if (each := owner_of.get(key(name)))]
            plain = [each for each in claimants if not each.descriptor and is_plain(each)]
            free = (
                each
                for each in claimants
                if each.descriptor in (None, ui)
                and each not in plain
                and each.name not in corrections.NOT_IN_MESH
            )
            by_xref = (each for each in self.entries if each.descriptor == ui)
            fitting = (each for each in chain(free, by_xref) if not _is_only_a_part(each, names[0]))
            entry = next(fitting, None) or self._new(names[0], Rank.MESH_TERM)
            entry.descriptor, main[ui] = ui, entry
            is_narrower = plain and len(words_of(names[0])) > 1
            entry.add_names(Rank.RELATED, related[ui])
            entry.add_names(Rank.DISTINCT_MESH_TERM if is_narrower else Rank.MESH_TERM, names)
            if owner := owner_of.get(key(names[0])):
                is_anywhere = _has_other_sites(owner, names[0], owner_of)
                if is_anywhere and owner is entry:
                    entry = main[ui] = self._new(names[0], Rank.MESH_TERM)
                    entry.descriptor = ui
                if owner is not entry and (is_anywhere or _is_a_kind_of(owner, names[0])):
                    entry.add_names(Rank.DISTINCT_MESH_TERM, names[:1])
                    owner.parents.append(entry)
            self._add_old_names(ui, names, owner_of)
        for ui, entry in main.items():
            if not entry.parents:
                entry.parents += (main[each] for each in mesh.parents(ui) if each in main)

    def _other_classes(self, terms: list[str], known: Container[str]) -> list[str]:
        """MeSH files "nonmedullary thyroid cancer" under the commonest kind, the papillary."""
        denials = {word for term in terms[1:] for word in words_of(term) if word.startswith("non")}
        classes = {
            word
            for word in denials.difference(words_of(terms[0]))
            if any(word in words_of(each.name) for each in self.entries)
        }
        return [t for t in terms if key(t) not in known and not classes.isdisjoint(words_of(t))]

    def _add_old_names(self, ui: str, terms: list[str], owner_of: dict[str, Entry]) -> None:
        """An "islet cell tumor" has the codes of today's name, and still its own descriptor."""
        twins: dict[Entry, Entry] = {}
        for term in terms:
            if (owner := owner_of.get(key(term))) and owner.name in corrections.NOT_IN_MESH:
                twin = replace(owner, name=term.removesuffix("s"), names=[], parents=[owner])
                twin = twins.setdefault(owner, twin)
                twin.descriptor = ui
                twin.add_names(Rank.DISTINCT_MESH_TERM, [term])
        self.entries += twins.values()


def is_plain(entry: Entry) -> bool:
    """A mere carcinoma of a site has that site's descriptor, unless MeSH has its very name."""
    return len(words := words_of(entry.name)) == 2 and "carcinoma" in words


def _is_a_kind_of(entry: Entry, heading: str) -> bool:
    """The ontologies list "neuroectodermal tumor" as a synonym of the primitive one.

    In a longer name, "nevus" is mostly the melanocytic one, which so keeps the word.
    """
    words = set(words_of(heading))
    is_curated = any(r <= Rank.NCIT_SYNONYM and key(n) == key(heading) for r, n in entry.names)
    return not is_curated and len(words) > 1 and words < set(words_of(entry.name))


def _has_other_sites(owner: Entry, heading: str, owner_of: dict[str, Entry]) -> bool:
    """To NCIt a "medullary carcinoma" is the thyroid's, though the breast has one too."""
    words = set(words_of(heading))
    site = set(words_of(owner.name)) ^ words
    if len(site) != 1 or not site <= _ORGANS or not _ORGANS.isdisjoint(words):
        return False
    return any(key_of([*words, organ]) in owner_of for organ in _ORGANS - site)


def _is_only_a_part(entry: Entry, heading: str) -> bool:
    """Mandibular Neoplasms has "mandibular cancer" among its terms, and the benign ones too."""
    is_of_a_site = heading.endswith(" Neoplasms") and _NARROWING.isdisjoint(words_of(heading))
    return is_of_a_site and entry.name.endswith(" Cancer")


def _rank(term: NcitTerm) -> Rank:
    if term.term_type == "preferred":
        return Rank.PREFERRED
    as_cancer = key(term.preferred_term.replace("Carcinoma", "Cancer"))
    is_cancer = "cancer" in words_of(term.term) and key(term.term) == as_cancer
    return Rank.NCIT_CANCER if is_cancer else Rank.NCIT_SYNONYM


def _other_name(node: OncoTreeNode) -> str:
    """A second type that has the node's code, unless it has one of its own."""
    if node.code in corrections.CANCER_OF_TISSUE:
        return full_name(node).replace("Cancer", "Carcinoma")
    return corrections.OTHER_NAME_OF_NODE.get(node.code, full_name(node).removesuffix(", NOS"))


def _denies(name: str, other: str) -> bool:
    """Mondo gives squamous non-small cell lung carcinoma the code of the non-squamous kind."""
    own = set(words_of(name)) - set(words_of(other))
    return any(f"non{word}" in own for word in words_of(other))


def _is_no_tumor(name: str) -> bool:
    return corrections.NO_TUMOR.search(name) is not None


def _safe_synonyms(term: OntologyClass) -> Iterator[str]:
    """The ontologies mix exact synonyms with related ones, such as "bone marrow fibrosis"."""
    own = set(words_of(term.name))
    for synonym in term.synonyms:
        words = set(words_of(synonym))
        # "Lung tumor" is listed under lung cancer, and must not become malignant.
        if "tumor" in words and words.isdisjoint(_MALIGNANT) and not own.isdisjoint(_MALIGNANT):
            continue
        # "Juvenile granulosa cell tumor" is listed under the testis's.
        if not own & _NARROWING <= words or (words < own and own - words <= _ORGANS):
            continue
        if (has_head(synonym) or not has_head(term.name)) and not _is_no_tumor(synonym):
            yield synonym


def _title(name: str) -> str:
    """As NCIt writes its names: "lung NUT carcinoma of adults" has three words to capitalize."""
    small = "of|the|and|or|with|without|in|to|ex|due|by|from"
    return re.sub(
        rf"(?<![\w'])(?!(?<=.)(?:{small})\b)[a-z](?=[a-z]+\b)", lambda first: first[0].upper(), name
    )
