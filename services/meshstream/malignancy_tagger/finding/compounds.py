"""Names that are partly abbreviated: "testicular GCT", "central nervous system (CNS) lymphoma"."""

import re
from collections.abc import Iterator, Mapping

from meshstream.malignancy_tagger.concepts.linking import Linker
from meshstream.malignancy_tagger.finding.abbreviations import Expansion, Mention
from meshstream.malignancy_tagger.finding.boundaries import may_narrow
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.text.caching import text_cache

_DEFINES = re.compile(r" ?[(\[]\w?[A-Z]")
# The letters of GI are the initials of "in gastrointestinal".
_PREPOSITION = re.compile(r"^(?:in|of|the|and|with) ")
_MAX_WORDS = 4
_MAX_WORD_CHARACTERS = 40


class Compounds:
    """Neither the CRF nor the table can read these, since only the citation spells them out."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._may_narrow = text_cache(self._are_modifiers)

    def completed(
        self, text: str, mentions: list[Mention], expansions: Mapping[str, Expansion]
    ) -> Iterator[Mention]:
        sites = {each.name: each.site for each in expansions.values() if each.site}
        taken = 0
        for mention in mentions:
            whole = self._widened(text, mention, taken, expansions)
            is_bare = mention.name == text[mention.start : mention.end]
            # Of the uses in full, only the one that defines it is sure to be in that organ.
            if mention.name in sites and (not is_bare or _DEFINES.match(text, mention.end)):
                whole = self._placed(whole, sites[mention.name])
            yield whole
            taken = mention.end

    def _widened(
        self, text: str, mention: Mention, earliest: int, expansions: Mapping[str, Expansion]
    ) -> Mention:
        """Back over the words that make it a narrower type."""
        whole, start, name = mention, mention.start, mention.name
        is_abbreviated = name != text[start : mention.end]
        for _ in range(_MAX_WORDS):
            if start <= earliest or text[start - 1] not in " -":
                break
            opening = max(start - _MAX_WORD_CHARACTERS, earliest)
            word = text[opening:start].removesuffix(" ").rpartition(" ")[2]
            start = text.rfind(word, opening, start)
            if expansion := expansions.get(word.strip("()")):
                word, is_abbreviated = _PREPOSITION.sub("", expansion.name), True
                if text[start] == "(":
                    start = text.rfind(word, max(start - len(word) - 1, earliest), start)
            if not is_abbreviated or start < earliest or not self._may_narrow(word):
                break
            name = f"{word} {name}"
            if self._linker.wholly(name) not in (None, self._linker.wholly(whole.name)):
                whole = mention._replace(start=start, name=name)
        return whole

    def _placed(self, mention: Mention, site: str) -> Mention:
        """In the organ of its definition, unless it names another."""
        name = f"{site} {mention.name}"
        return mention if self._linker.wholly(name) is None else mention._replace(name=name)

    def _are_modifiers(self, words: str) -> bool:
        if words[:1].isalnum() and words[-1:].isalpha() and self._linker.is_site(words):
            return True
        forms = [form for form in stems(words) if form not in ("-", "+", "positive", "negative")]
        return bool(forms) and all(may_narrow(form, self._linker) for form in forms)
