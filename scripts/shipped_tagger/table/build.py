"""Build the shipped table: `python -m scripts.shipped_tagger.table.build $DATA`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer
from msgspec import structs

from meshstream.malignancy_tagger.concepts.behavior import behavior_of
from meshstream.malignancy_tagger.concepts.linking import INDEXED_AS, Linker
from meshstream.malignancy_tagger.concepts.name_words import AND, key_of, names_a_tumor
from meshstream.malignancy_tagger.concepts.table import (
    SHIPPED_TABLE,
    TumorTable,
    TumorType,
    ancestors,
)
from meshstream.malignancy_tagger.lexicon import phrase
from meshstream.malignancy_tagger.terminology import is_head
from meshstream.malignancy_tagger.words import acronym, stem, stems
from meshstream_shared.formats.destination import replacing
from meshstream_shared.formats.reading import read_records
from meshstream_shared.formats.revisions import current_citations
from meshstream_shared.mesh.vocabulary import NLM_CREDIT
from meshstream_shared.records import Behavior
from scripts.shipped_tagger.table import corrections
from scripts.shipped_tagger.table.descriptors import add_descriptors
from scripts.shipped_tagger.table.merging import (
    ALL_ACRONYMS,
    Entry,
    Merger,
    Rank,
    key,
    owners,
    tumor_descriptors,
    words_of,
)
from scripts.shipped_tagger.table.other_names import other_names
from scripts.shipped_tagger.table.sources import Sources, read_sources
from scripts.shipped_tagger.table.swaps import learnt_swaps

CREDIT = (
    "Merged and adapted from: NCI Thesaurus, National Cancer Institute, CC BY 4.0. OncoTree "
    "2025-10-03, Memorial Sloan Kettering Cancer Center, CC BY 4.0. Mondo, the Monarch Initiative, "
    f"CC BY 4.0. Disease Ontology, CC0. MeSH 2024: {NLM_CREDIT}."
)
_OF_SITE = re.compile(r"(?:cancer|carcinoma|neoplasm|tumor|oma) of (?:the )?([a-z ]+)$", re.I)


def main(
    data: Annotated[Path, typer.Argument(help="The folder that holds malignancy/ and mesh/.")],
    out: Annotated[Path, typer.Option(help="The table to write.")] = SHIPPED_TABLE,
) -> None:
    sources = read_sources(data)
    table = build(Merger(sources).entries, sources)
    others = other_names(data, sources.mesh, Linker(table))
    keywords = rarest_words(table.phrases, data / "medline" / "train-1.jsonl.gz")
    with replacing(out) as file:
        file.write(structs.replace(table, other_phrases=others, keywords=keywords).to_bytes())


def build(entries: Sequence[Entry], sources: Sources) -> TumorTable:
    table = index(entries, sources)
    linker = Linker(table)
    _add_parents(linker, entries)
    for row, entry in enumerate(entries):
        table.types[row].behavior = _behavior(entry, _kinds(linker, entries, row))
    add_descriptors(linker, entries, sources.mesh)
    _file_cancers_by_site(table)
    return table


def index(entries: Sequence[Entry], sources: Sources) -> TumorTable:
    """The names and codes, with no hierarchy yet."""
    rows = {entry: row for row, entry in enumerate(entries)}
    keys = {each: rows[entry] for each, entry in sorted(owners(entries).items()) if each}
    names = [(rank, name, rows[entry]) for entry in entries for rank, name in entry.names]
    distinct = {key(name) for rank, name, _ in names if rank == Rank.DISTINCT_MESH_TERM}
    curated = {
        phrase(stems(name)): (name, row)
        for rank, name, row in sorted(names, reverse=True)
        # The sources disagree on what "renal cancer" is, and it must be what "kidney cancer" is.
        if rank <= Rank.NCIT_SYNONYM and "cancer" not in words_of(name)
        if (entries[row].ncit or entries[row].oncotree) and key(name) not in distinct
    }
    # By itself, a heading such as "Nevus" is not the narrower type that has it as a synonym.
    curated |= {
        phrase(stems(name)): (name, row)
        for rank, name, row in names
        if rank == Rank.MESH_TERM and key(name) == key(entries[row].name)
        if words_of(entries[keys[key(name)]].name)[1:] == words_of(name)
    }
    phrases = sorted({phrase(stems(name)) for rank, name, _ in names if is_prose(rank, name)})
    return TumorTable(
        credit=CREDIT,
        types=[_codes(entry) for entry in entries],
        keys=keys,
        homonyms={each: row for each, (name, row) in curated.items() if keys[key(name)] != row},
        swaps=learnt_swaps(keys),
        phrases=phrases,
        keywords={},
        other_phrases=[],
        sites=sorted(_sites(entries, sources)),
        acronyms=ALL_ACRONYMS,
        tree_numbers={each.ui: each.tree_numbers for each in tumor_descriptors(sources.mesh)},
        oncotree_rows=_oncotree_rows(entries, sources),
    )


def rarest_words(phrases: Iterable[str], citations: Path) -> dict[str, list[str]]:
    """The table's `keywords`, by how many of these citations have each word."""
    texts = (each.abstract for each in current_citations(read_records([citations])))
    frequency = Counter(word for text in texts for word in set(stems(text)))
    acronyms = {stem(each) for each in ALL_ACRONYMS}
    companions: defaultdict[str, set[str]] = defaultdict(set)
    for words in map(str.split, phrases):
        if not any(map(is_head, words)) and acronyms.isdisjoint(words):
            rarest = sorted(filter(str.isalnum, words), key=lambda word: (frequency[word], word))[
                :2
            ]
            companions[rarest[0]].add(rarest[-1])
    return {word: sorted(others) for word, others in sorted(companions.items())}


def is_prose(rank: Rank, name: str) -> bool:
    """Whether to look for the name in a text: not "cancer, lung", "ES" or "Paget disease"."""
    if corrections.NOT_LOOKED_FOR.search(name) or all(map(acronym, name.split())):
        return False
    return rank <= Rank.NCIT_SYNONYM or not re.search(r"[,(]| - ", name)


def _codes(entry: Entry) -> TumorType:
    return TumorType(
        name=entry.name,
        ncit=entry.ncit,
        oncotree=next(iter(entry.oncotree), None),
        mondo=entry.mondo.id if entry.mondo else None,
        doid=entry.doid.id if entry.doid else None,
        mesh=entry.descriptor,
        named_in_mesh=entry.descriptor is not None,
        mesh_uis=(entry.descriptor,) if entry.descriptor else (),
    )


def _oncotree_rows(entries: Sequence[Entry], sources: Sources) -> dict[str, list[int]]:
    parents = {node.code: node.parent for node in sources.oncotree}
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, entry in enumerate(entries):
        codes: list[str | None] = [*entry.oncotree]
        while codes:
            if code := codes.pop():
                rows[code].append(row)
                codes.append(parents[code])
    return dict(rows)


def _sites(entries: Sequence[Entry], sources: Sources) -> set[str]:
    """The words that follow "tumor of the" in some name: alone, or if MeSH's anatomy has them."""
    anatomy = {
        words[0]
        for each in sources.mesh
        if any(number.startswith("A") and number[:3] != "A11" for number in each.tree_numbers)
        if len(words := words_of(each.name)) == 1
    }
    places = [
        words_of(match[1])
        for entry in entries
        for _, name in entry.names
        if (match := _OF_SITE.search(name))
    ]
    alone = {place[0] for place in places if len(place) == 1}
    found = {word for place in places for word in place if word in anatomy} | alone
    found = {word for word in found if not names_a_tumor(word)}
    return found - corrections.NO_SITES - {AND} | corrections.MORE_SITES


def _add_parents(linker: Linker, entries: Sequence[Entry]) -> None:
    """Where Mondo does not place a type, it is also a kind of each type that its name holds."""
    types, rows = linker.table.types, {entry: row for row, entry in enumerate(entries)}

    def add(row: int, parents: Iterator[int]) -> None:
        for parent in parents:
            if row not in ancestors(types, parent) and parent not in ancestors(types, row):
                types[row].parents += (parent,)

    for row, entry in enumerate(entries):
        if entry.mondo:
            types[row].parents = tuple(rows[parent] for parent in entry.parents)
    for row, entry in enumerate(entries):
        if not entry.mondo or not entry.parents:
            own = words_of(re.split(r" (?:with|arising|ex) ", entry.name, flags=re.I)[0])
            named = [each for each, bag in linker.matcher.matches(own) if _is_implied(bag, own)]
            is_only_in_mesh = entry.descriptor and not (entry.mondo or entry.ncit)
            if is_only_in_mesh and linker.sites.isdisjoint(own):
                # MeSH's siteless headings are in no organ, and its lists are none of their items.
                named = [
                    each
                    for each in named
                    if AND not in own and not linker.organs(words_of(types[each].name))
                ]
            add(row, iter(named))
            add(row, (rows[parent] for parent in entry.parents))
            add(row, iter([linker.table.keys["tumor"]]))


def _file_cancers_by_site(table: TumorTable) -> None:
    """Mondo lacks MeSH's castration-resistant prostate cancer, and has the junction in no organ."""
    for row, tumor in enumerate(table.types):
        sites = [word for word in words_of(tumor.name) if word in table.sites]
        organs = [organ for site in sites for organ in INDEXED_AS.get(site, ())]
        if tumor.behavior != "malignant" or not (organs or tumor.is_only_in_mesh):
            continue
        for organ in organs or sites:
            parent = table.keys.get(key_of([*organ.split(), "cancer"]), row)
            is_new = parent not in ancestors(table.types, row)
            if is_new and row not in ancestors(table.types, parent):
                tumor.parents += (parent,)


def _is_implied(bag: list[str], words: list[str]) -> bool:
    """A cancer may be called a carcinoma, but is not therefore a kind of one."""
    return "carcinoma" not in bag or "cancer" not in words


def _kinds(linker: Linker, entries: Sequence[Entry], row: int) -> list[Entry]:
    """What a type is a kind of. OncoTree also files a tumor under one that it only resembles."""
    types, entry = linker.table.types, entries[row]
    resembled = entry.parents if entry.oncotree and not entry.mondo else []
    named = {each for each, _ in linker.matcher.matches(words_of(entry.name))}
    parents = [p for p in types[row].parents if p in named or entries[p] not in resembled]
    return [entries[each] for parent in parents for each in ancestors(types, parent)]


def _behavior(entry: Entry, above: Sequence[Entry]) -> Behavior:
    """Its own, else that of the types above it if they agree.

    Mondo files schwannomas and meningiomas under cancers of their sites, so those do not count.
    """
    if (own := _own_behavior(entry)) != "unspecified" or entry.ncit_status:
        return own
    if (by_name := behavior_of(entry.name, ())) != "unspecified":
        return by_name
    inherited = {_own_behavior(each) for each in above if "cancer" not in words_of(each.name)}
    return behavior_of(entry.name, inherited)


def _own_behavior(entry: Entry) -> Behavior:
    if entry.ncit_status == "Malignant" or entry.name in corrections.MALIGNANT_BY_CONVENTION:
        return "malignant"
    return "benign" if entry.ncit_status == "Benign" else "unspecified"


if __name__ == "__main__":
    typer.run(main)
