"""The longest valid records, made to swell the most."""

from meshstream_shared import intake
from meshstream_shared.records import MAX_TEXT_CHARACTERS

# JSON takes six bytes for this character.
ESCAPED = "\x01"
LARGEST_FIELDS = {
    **dict.fromkeys(
        ("id", "doi", "source_id", "journal", "indexing_method", "batch"),
        ESCAPED * intake.MAX_LABEL_CHARACTERS,
    ),
    **dict.fromkeys(("mesh", "mti"), (ESCAPED * intake.MAX_HEADING_CHARACTERS,)),
    **dict.fromkeys(
        ("major", "publication_types", "supplementary"), (ESCAPED * intake.MAX_ANSWER_CHARACTERS,)
    ),
    "qualifiers": {ESCAPED: [ESCAPED * (intake.MAX_ANSWER_CHARACTERS - 1)]},
    "major_qualifiers": {ESCAPED: [ESCAPED * (intake.MAX_ANSWER_CHARACTERS - 1)]},
    "metadata": {"": [0.5] * (intake.MAX_METADATA_BYTES // 4 - 2)},
}


def longest(unit, opening="", ending=""):
    room = MAX_TEXT_CHARACTERS - len(opening) - len(ending)
    return opening + unit * (room // len(unit)) + ending


WORST_TEXTS = {
    "ages": longest("70y " * 15 + "age "),
    "matches and mentions": longest("BC ", "breast cancer (BC) "),
    "mentions of several types": longest("BC ", "breast and colon cancer (BC) "),
    "mentions of a type with a long name": longest(
        "BL ", "B-lymphoblastic leukemia/lymphoma with recurrent genetic abnormalities (BL) "
    ),
    "mentions with no gaps": longest("C+", "cancer (C+) "),
    "an escaped mention": longest("\x1f", "breast", "cancer"),
    "escapes": longest(ESCAPED),
    "combining marks": "a" + "\u0301" * 49_990 + "\u0316" * 49_990 + " carcinoma",
    "phrase ligatures": longest("\ufdfa"),
    "syllables that decompose": longest("\ud7a3"),
}
