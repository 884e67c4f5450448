"""Whether a neoplasm is malignant or benign, as far as its name and the word before it tell."""

import re
from collections.abc import Mapping

from meshstream.malignancy_tagger.lexicon import phrase
from meshstream.malignancy_tagger.terminology import is_head
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.records import Behavior
from meshstream_shared.text.normalization import normalize

_STATED: dict[Behavior, re.Pattern[str]] = {
    "benign": re.compile(r"\b(?:benign|non ?malignant|non ?cancerous)\b"),
    "malignant": re.compile(r"(?<!non )(?<!pre )\b(?:malignant|metastatic|metastasi[sz]\w*)\b"),
}
_LEADING = re.compile(
    r"((?:\b(?:benign|(?:non|pre)?-?malignant|non-?cancerous|metastatic|borderline)"
    r"(?:,? (?:and|or|versus|vs\.?|from|to|and/or) |, |/| ))+)"
    r"(?:(?:primary|human|\w+(?:al|ic|ary|ous|oid|ar)) ){0,2}$",
)
_BY_HEAD: dict[Behavior, re.Pattern[str]] = {
    "malignant": re.compile(
        r"cancer|malignancy|hodgkin|\w*(?:carcinom|sarcom|leukemi|melanoma|myeloma|seminoma)\w*"
        r"|(?!adeno)\w*lymphoma|glioma|mesothelioma|hypernephroma|macroglobulinemia"
    ),
    "benign": re.compile(
        r"\w*(?:adenoma|lipoma|fibroma|myoma|papilloma|chondroma|osteoma|hemangioma|lymphangioma"
        r"|neuroma|neurinoma|myxoma|hamartoma|prolactinoma|oncocytoma|odontoma)|nevus|fibroid"
    ),
}
_MAX_TERM_WORDS = 8
_WINDOW_CHARACTERS = 60


def stated_before(text: str, start: int) -> str:
    """Words such as "benign and malignant" that lead up to a mention without being part of it."""
    before = text[max(start - _WINDOW_CHARACTERS, 0) : start].lower()
    if not any(sign in before for sign in ("nign", "lignant", "metastatic", "cancerous")):
        return ""
    leading = _LEADING.search(" ".join(normalize(before).split()) + " ")
    return leading[1] if leading else ""


def behavior_of(name: str, terms: Mapping[str, Behavior]) -> Behavior:
    """What the name states, else what the lexicon's `terms` or the name's ending imply."""
    stemmed = phrase(stems(name))
    words = stemmed.split()
    if stated := {behavior for behavior, pattern in _STATED.items() if pattern.search(stemmed)}:
        return _unanimous(stated)
    heads = [at for at, word in enumerate(words) if is_head(word)]
    # In "adenomas and carcinomas" each head has its say; in "melanoma tumors" only one has any.
    stops = {len(words), *(at + 1 for at in heads)}
    return _unanimous({_of_term(words[:stop], terms) for stop in stops} - {"unspecified"})


def _of_term(words: list[str], terms: Mapping[str, Behavior]) -> Behavior:
    """By the longest term that ends the words and has a behavior, else by the last word."""
    for size in range(min(len(words), _MAX_TERM_WORDS), 0, -1):
        if (behavior := terms.get(" ".join(words[-size:]), "unspecified")) != "unspecified":
            return behavior
    for behavior, pattern in _BY_HEAD.items():
        if words and pattern.fullmatch(words[-1]):
            return behavior
    return "unspecified"


def _unanimous(behaviors: set[Behavior]) -> Behavior:
    return next(iter(behaviors)) if len(behaviors) == 1 else "unspecified"
