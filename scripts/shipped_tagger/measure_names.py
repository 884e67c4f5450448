"""How the table's names fare: `python -m scripts.shipped_tagger.measure_names $DATA`.

A name is held out by taking every name with its letters and digits out of every source, and
building the table again. That is done for a tenth of the names at a time.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from msgspec import structs

from meshstream.evaluation.tagger_scores import share
from meshstream.malignancy_tagger import MalignancyTagger
from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.concepts.table import shipped_table
from scripts.shipped_tagger.table.build import index, is_prose
from scripts.shipped_tagger.table.merging import Entry, Merger, Rank, full_name, key
from scripts.shipped_tagger.table.sources import Sources, read_sources

DEVELOPMENT_FOLDS, TEST_FOLDS = range(5), range(5, 10)


class Trial(NamedTuple):
    source: str
    name: str
    code: str
    """The NCIt code that its source gives it."""
    linked: list[str | None]
    is_reworded: bool
    """Whether a name that is still in the table has the same `name_words`."""

    @property
    def is_right(self) -> bool:
        return self.linked == [self.code]


def main(
    data: Annotated[Path, typer.Argument(help="The folder that holds malignancy/ and mesh/.")],
    development: Annotated[
        bool, typer.Option(help="Use the half that rules are chosen on.")
    ] = False,
) -> None:
    sources = read_sources(data)
    entries = Merger(sources).entries
    folds = DEVELOPMENT_FOLDS if development else TEST_FOLDS
    trials = [trial for fold in folds for trial in held_out(fold, entries, sources)]
    groups = {
        "Held-out names": trials,
        "  NCIt's synonyms": [each for each in trials if each.source == "NCIt"],
        "  OncoTree's names": [each for each in trials if each.source == "OncoTree"],
        "  with the words of a name that is left": [each for each in trials if each.is_reworded],
        "  with other words": [each for each in trials if not each.is_reworded],
    }
    for label, group in groups.items():
        print(f"{label}: {share([(each.is_right, 1) for each in group])}")
    found = [(is_found, 1) for _, is_found in in_a_sentence(entries)]
    print(f"Names found whole and linked in a neutral sentence: {share(found)}")


def held_out(fold: int, entries: Sequence[Entry], sources: Sources) -> Iterator[Trial]:
    """Of OncoTree's names, those count that have an NCIt code which the table has too."""
    codes = {entry.ncit for entry in entries}
    names = [
        *(
            ("NCIt", each.term, each.ncit_code)
            for each in sources.ncit
            if each.term_type == "synonym"
        ),
        *(
            ("OncoTree", full_name(node), node.ncit[0])
            for node in sources.oncotree
            if node.ncit and node.ncit[0] in codes
        ),
    ]
    names = [each for each in names if zlib.crc32(_spelling(each[1]).encode()) % 10 == fold]
    taken = {_spelling(name) for _, name, _ in names}
    left = [
        replace(entry, names=[each for each in entry.names if _spelling(each[1]) not in taken])
        for entry in entries
    ]
    whole, table = shipped_table(), index(left, sources)
    linker = Linker(structs.replace(table, types=whole.types, tree_numbers=whole.tree_numbers))
    for source, name, code in names:
        linked = [linker.table.types[link.row].ncit for link in linker.link(name)]
        yield Trial(source, name, code, linked, key(name) in linker.table.keys)


def in_a_sentence(entries: Sequence[Entry]) -> Iterator[tuple[str, bool]]:
    """Each name that running text may have, and whether it is one mention of a type so named."""
    tagger = MalignancyTagger.standalone()
    types_named: dict[str, set[str]] = {}
    for entry in entries:
        for _, name in entry.names:
            types_named.setdefault(key(name), set()).add(entry.name)
    names = (each for entry in entries for each in entry.names)
    for name in sorted(
        {name for rank, name in names if rank < Rank.RELATED and is_prose(rank, name)}
    ):
        mentions = tagger.tag({"abstract": f"We reviewed reports on {name} from two hospitals."})
        found = [(each.text, concept.name) for each in mentions for concept in each.concepts or ()]
        yield (
            name,
            len(found) == 1 and found[0][0] == name and found[0][1] in types_named[key(name)],
        )


def _spelling(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.lower()))


if __name__ == "__main__":
    typer.run(main)
