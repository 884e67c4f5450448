"""The stemmer, which makes a word singular and American, and its two tables of rules.

A stored model knows its words only as one table spelled them, so neither table can change without
a new version of the models that use it.
"""

import re
from collections.abc import Mapping


class Stemmer:
    """Each rule is a regular expression and what replaces it. Words must be in lower case."""

    def __init__(
        self,
        *,
        irregular: Mapping[str, str],
        plural_endings: tuple[str, ...],
        plurals: Mapping[str, str],
        british_hint: str,
        british: Mapping[str, str],
        respell_first: bool,
    ) -> None:
        """Most words have no plural ending and no hint of British spelling, and skip the rules."""
        self._irregular = irregular
        self._plural_endings = plural_endings
        self._plurals = [(re.compile(rule), ending) for rule, ending in plurals.items()]
        self._british_hint = re.compile(british_hint)
        self._british = [(re.compile(rule), spelling) for rule, spelling in british.items()]
        self._respell_first = respell_first

    def stem(self, word: str) -> str:
        if self._respell_first:
            return self._singular(self._american(word))
        return self._american(self._singular(word))

    def _singular(self, word: str) -> str:
        """By the first rule that fits."""
        if word in self._irregular:
            return self._irregular[word]
        if word.endswith(self._plural_endings):
            for rule, ending in self._plurals:
                if match := rule.search(word):
                    return word[: match.start()] + ending
        return word

    def _american(self, word: str) -> str:
        """By every rule in turn."""
        if self._british_hint.search(word):
            for rule, spelling in self._british:
                word = rule.sub(spelling, word)
        return word


GENERAL = Stemmer(
    irregular={
        "analyses": "analysis",
        "bacteria": "bacterium",
        "calves": "calf",
        "children": "child",
        "diagnoses": "diagnosis",
        "feet": "foot",
        "fungi": "fungus",
        "ganglia": "ganglion",
        "men": "man",
        "metastases": "metastasis",
        "mice": "mouse",
        "mitochondria": "mitochondrion",
        "nuclei": "nucleus",
        "prostheses": "prosthesis",
        "sera": "serum",
        "stenoses": "stenosis",
        "teeth": "tooth",
        "testes": "testis",
        "women": "woman",
    },
    plural_endings=("s", "ae"),
    plurals={
        r"(?<=..)ies$": "y",
        r"(?:(?<=ss|sh|ch)|(?<=x)|(?<=[rnt]us))es$": "",
        r"(?<=[a-z]{2}[^ius])s$": "",
        r"(?<=...)ae$": "a",
    },
    british_hint=r"our|is[aei]|[ao]e|res?$|sulph",
    british={
        r"(?<=[a-z]{3})our(?=s?$|al|ed|ing|igen)": "or",
        r"(?<=[a-z]{4})is(?=ation|ed$|ing$)": "iz",
        r"ae(?=m|di|sth|c|tio|v)|^oe(?=[ds])|(?<=[hnf])oe(?=a|t[au])": "e",
        r"(?<=cent|[a-z]met)re(?=s?$)|(?<=fib|tit|lit)re(?=s?$)": "er",
        r"sulph": "sulf",
    },
    respell_first=False,
)
"""For all of MeSH. A bundle's phrases, SVMs and indexes are keyed by its stems."""

ONCOLOGY = Stemmer(
    irregular={
        "hodgkins": "hodgkin",
        "kaposis": "kaposi",
        "leucemia": "leukemia",
        "leucemias": "leukemia",
        "metastases": "metastasis",
        "micrometastases": "micrometastasis",
        "testes": "testis",
    },
    plural_endings=("s", "omata"),
    plurals={
        r"(?<=...)ies$": "y",
        r"(?<=omatos)es$": "is",
        r"(?<=oma)ta$": "",
        r"(?<=..[^ius])s$": "",
    },
    british_hint=r"[ao]e|mour",
    british={r"[ao](?=e\w\w)|(?<=tumo)u": ""},
    respell_first=True,
)
"""For the names of neoplasms. A tagger's features, lexicon and links are keyed by its stems."""
