"""The organ of a name that has none, where the table would give it one organ's tumor."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set

from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.concepts.word_kinds import SEPARATORS
from meshstream_shared.text.caching import text_cache


class Placer:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self.usual_organs = text_cache(self._usual_organs)

    def organs_in(self, text: str, names: Iterable[str]) -> dict[str, set[str]]:
        """The text's organs, the most named first, with the words of the tumors named in each."""
        words = self._linker.words(text)
        organs = self._linker.organs(words)
        tumors = defaultdict(set)
        for own in filter(SEPARATORS.isdisjoint, map(self._linker.words, set(names))):
            for organ in organs.intersection(own):
                tumors[organ].update(own)
        counts = Counter(word for word in words if word in organs)
        return {organ: tumors[organ] for organ, _ in counts.most_common()}

    def placed(self, name: str, organs: Mapping[str, Set[str]]) -> str:
        """In the first organ that has such a tumor, by the table or by another mention."""
        words = set(self._linker.words(name))
        for organ, tumor_words in organs.items():
            placed = f"{organ} {name}"
            if organ in self.usual_organs(name):
                return placed if self._linker.exactly(placed) is not None else name
            if words <= tumor_words or self._linker.wholly(placed) is not None:
                return placed
        return name

    def _usual_organs(self, name: str) -> frozenset[str]:
        """Those of its type, and none if it names a site itself.

        A type that only MeSH has, as "medullary carcinoma", takes those of its descriptor's others.
        """
        linker, types = self._linker, self._linker.table.types
        row = linker.exactly(name) if linker.sites.isdisjoint(linker.words(name)) else None
        if row is None:
            return frozenset()
        kinds = [tumor := types[row]]
        if tumor.is_only_in_mesh:
            kinds = [each for each in types if each.named_in_mesh and each.mesh == tumor.mesh]
        return linker.organs(word for each in kinds for word in linker.words(each.name))
