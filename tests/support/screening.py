"""A small MeSH with the shapes that queries meet, and results to ask them of."""

from msgspec.structs import replace

from meshstream import RecordFilter
from meshstream.screening.thesaurus import Thesaurus
from meshstream_shared.mesh.subheadings import find_subheading
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.records import Term
from tests.support import corpus
from tests.support.formats import enriched, heading

VOCABULARY = Vocabulary(
    [
        *corpus.VOCABULARY,
        Descriptor("D003920", "Diabetes Mellitus", ("C19.246",)),
        Descriptor("D003924", "Diabetes Mellitus, Type 2", ("C19.246.300",), ("NIDDM",)),
        Descriptor(
            "D048909",
            "Diabetes Complications",
            ("C19.246.099",),
            ("Diabetes Mellitus Complications",),
        ),
        Descriptor("D014947", "Wounds and Injuries", ("C26",)),
        Descriptor("D001564", "Benzo(a)pyrene", ("D02.455.428",)),
        Descriptor("D016430", "Clinical Trial", ("V03.175.250",)),
        Descriptor("D016449", "Randomized Controlled Trial", ("V03.175.250.500",)),
        Descriptor("D016428", "Journal Article", ("V02.650",)),
        Descriptor("D016454", "Review", ("V02.912", "V02.650.500")),
        Descriptor("D016422", "Letter", ("V02.600",)),
    ],
    edition="2024",
)
MESH = Thesaurus(VOCABULARY)


def predicted(name, score=0.9, star=0.0, **subheadings):
    """A shown heading. Subheadings are given by their abbreviations."""
    ui = VOCABULARY.resolve(name)
    terms = [Term(*find_subheading(key)[:2], value) for key, value in subheadings.items()]
    shown = heading(ui, VOCABULARY[ui].name, score)
    return replace(shown, major=star > 0.3, major_score=star, qualifiers=terms)


def result(*headings, unsure=None, **fields):
    """From a model of the whole record. `unsure` are its candidates, by name or by key."""
    candidates = {
        VOCABULARY.resolve(key) if VOCABULARY.has_term(key) and key[0] != "*" else key: score
        for key, score in (unsure or {}).items()
    }
    blank = {"title": "A study", "study_types": [], "supplementary_concepts": []}
    return enriched(
        headings=list(headings) or [predicted("Male")], candidates=candidates, **blank | fields
    )


def verdict(query, record, **options):
    return RecordFilter(MESH, query, **options).judge(record)


def match(query, record):
    return verdict(query, record).record.match
