"""Whether a neoplasm is malignant or benign: by the text, else by its type or its ending."""

import re
from collections.abc import Iterable

from meshstream.malignancy_tagger.lexicon import phrase
from meshstream.malignancy_tagger.words import stems
from meshstream_shared.records import Behavior
from meshstream_shared.text.normalization import normalize

_STATED: dict[Behavior, re.Pattern[str]] = {
    "benign": re.compile(r"\b(?:benign|non ?malignant|non ?cancerous)\b"),
    "malignant": re.compile(r"(?<!non )(?<!pre )\b(?:malignant|metastatic|metastasi[sz]\w*)\b"),
}
_UNCERTAIN = re.compile(
    r"\b(?:(?:uncertain|unknown|low) malignant potential|undetermined significance)\b"
)
_SIGN_OF_BEHAVIOR = re.compile("nign|lignant|metastatic|cancerous")
_LEADING = re.compile(
    r"((?:\b(?:benign|(?:non|pre)?-?malignant|non-?cancerous|metastatic|borderline)"
    r"(?:,? (?:and|or|versus|vs\.?|from|to|and/or) |, |/| ))+)"
    r"(?:(?:primary|human|\w+(?:al|ic|ary|ous|oid|ar)) ){0,2}$",
)
_BY_HEAD: dict[Behavior, re.Pattern[str]] = {
    "malignant": re.compile(
        r"cancer|malignancy|hodgkin"
        r"|\w*(?:carcino(?:m|fibroma)|sarcom|leukemi|melanoma|myeloma|seminoma)\w*"
        r"|(?!adeno)\w*lymphoma|glioma|mesothelioma|hypernephroma|macroglobulinemia"
    ),
    "benign": re.compile(
        r"(?!pseudo|\w*carcino)\w*(?:adenoma|lipoma|fibroma|myoma|papilloma|chondroma|osteoma"
        r"|hemangioma|lymphangioma|neuroma|neurinoma|myxoma|hamartoma|prolactinoma|oncocytoma"
        r"|odontoma)|nevus|fibroid"
    ),
}
_WINDOW_CHARACTERS = 60


def stated_before(text: str, start: int) -> str:
    """Words such as "benign and malignant" that lead up to a mention without being part of it."""
    before = text[max(start - _WINDOW_CHARACTERS, 0) : start].lower()
    if not _SIGN_OF_BEHAVIOR.search(before):
        return ""
    leading = _LEADING.search(" ".join(normalize(before).split()) + " ")
    return leading[1] if leading else ""


def behavior_of(name: str, of_types: Iterable[Behavior]) -> Behavior:
    """`of_types` has the behavior of each tumor type that the name is linked to."""
    stemmed = phrase(stems(name))
    if _UNCERTAIN.search(stemmed):
        return "unspecified"
    stated = {behavior for behavior, pattern in _STATED.items() if pattern.search(stemmed)}
    by_ending = {
        behavior
        for behavior, pattern in _BY_HEAD.items()
        if any(map(pattern.fullmatch, stemmed.split()))
    }
    # "Adenomas and carcinomas" are neither.
    behaviors = stated or {*of_types} - {"unspecified"} or by_ending
    return next(iter(behaviors)) if len(behaviors) == 1 else "unspecified"
