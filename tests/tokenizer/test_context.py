"""Twins, symbols, names, ages and supplementary concepts, as the newer scheme reads them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream.tokenizer import Tokenizer
from meshstream.tokenizer.analyzer import Analyzer
from meshstream_shared.mesh.check_tags import AGE_GROUPS
from meshstream_shared.mesh.supplements import SupplementaryRecord
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.records import Citation
from meshstream_shared.search.identity import fingerprints
from meshstream_shared.search.term_schemes import DESIGNATED_STEMS, LIGHT_STEMS, OLDER_TERMS
from meshstream_shared.work import MATCH, Work

NAMES = {
    **{f"Hepatitis {letter}": () for letter in "ABCE"},
    "Diabetes Mellitus, Type 1": ("Type 1 Diabetes",),
    "Diabetes Mellitus, Type 2": ("Type 2 Diabetes",),
    "Angiotensin II": (),
    "Acquired Immunodeficiency Syndrome": ("AIDS",),
    "Inpatients": (),
    "World Health Organization": ("WHO",),
    "Cats": (),
    "Fishes": (),
    "Foxes": (),
    "In Situ Hybridization, Fluorescence": ("FISH Technique",),
    "Minocycline": ("Cyclops",),
    "Breast Neoplasms, Male": ("Male Breast Cancer",),
}
AGES = dict(
    zip(
        AGE_GROUPS,
        [
            "newborn",
            "infant",
            "preschool",
            "child",
            "teen",
            "young",
            "adult",
            "middle",
            "aged",
            "old",
        ],
        strict=True,
    )
)
VOCABULARY = Vocabulary(
    [
        Descriptor(f"D9{n:05}", name, ("C01",), terms)
        for n, (name, terms) in enumerate(NAMES.items())
    ]
    + [Descriptor(ui, f"age: {name}") for ui, name in AGES.items()]
)
TOKENIZER = Tokenizer.fit(VOCABULARY, "normalized", DESIGNATED_STEMS)


def tokenized(title, tokenizer=TOKENIZER):
    return tokenizer.process([Work(Citation(id="1", title=title, abstract=""))])[0]


def named(title):
    matches = np.frombuffer(tokenized(title).matches, MATCH)
    return {VOCABULARY.descriptors[each["row"]].name for each in matches if each["longest"]}


@pytest.mark.parametrize(
    ("title", "names"),
    [
        ("Hepatitis B and C in prisons", {"Hepatitis B", "Hepatitis C"}),
        ("Hepatitis A, B, or E", {"Hepatitis A", "Hepatitis B", "Hepatitis E"}),
        ("Hepatitis B/C coinfection", {"Hepatitis B", "Hepatitis C"}),
        ("Hepatitis B and a rash", {"Hepatitis B"}),
        ("Hepatitis B and C-reactive protein", {"Hepatitis B"}),
        ("Type I diabetes", {"Diabetes Mellitus, Type 1"}),
        ("Angiotensin 2 in type II diabetes", {"Angiotensin II", "Diabetes Mellitus, Type 2"}),
        ("A CAT scan, and FISH for FOX-8", set()),
        ("The FISH technique in cats", {"In Situ Hybridization, Fluorescence", "Cats"}),
        ("The fish technique", {"In Situ Hybridization, Fluorescence"}),
        ("ASTHMA IN THE CAT", {"Cats"}),
        ("HEPATITIS B AND C IN CATS", {"Hepatitis B", "Hepatitis C", "Cats"}),
        ("TGF-β mRNA IN CATS", {"Cats"}),
        ("AIDS IN PATIENTS WHO SMOKE", {"Acquired Immunodeficiency Syndrome"}),
        ("Plants growing near the Cyclop Nature Reserve", set()),
        ("Patients taking Cyclops for acne", {"Minocycline"}),
        ("Acne Treated With Cyclops Tablets", {"Minocycline"}),
        ("Breast cancer in men", {"Breast Neoplasms, Male"}),
    ],
)
def test_what_a_text_names(title, names):
    assert named(title) == names


@pytest.mark.parametrize(
    ("text", "ages"),
    [
        ("Mean age was 31 years; mean follow-up was 4.5 years (range, 1-9 years)", {"adult"}),
        ("Patients aged 50 years were treated for 3 years", {"middle"}),
        ("Median age 70 years, disease duration 8 years", {"aged"}),
        ("Women aged 30 years were seen again 2 years later", {"adult"}),
        ("Follow-up of a 4-year-old", {"preschool"}),
        ("Survival after 8 years of age", {"child"}),
    ],
)
def test_a_span_of_time_is_no_age(text, ages):
    assert named(text) == {f"age: {name}" for name in ages}


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("Hepatitis E in pregnancy", "Hepatitis A in pregnancy", False),
        ("Outcomes in type 1 diabetes", "Outcomes in type 2 diabetes", False),
        ("Annual report 1998", "Annual report 1999", False),
        ("A CAT scan in hepatitis-B.", "A cat scan in Hepatitis B", True),
        ("HEPATITIS IN CATS", "Hepatitis in cats", True),
    ],
)
def test_twins_are_not_one_citation_and_retypings_are(one, other, are_same):
    assert (fingerprints(tokenized(one))[1] == fingerprints(tokenized(other))[1]) == are_same


WORDS = st.sampled_from(
    [
        "CAT",
        "CATS",
        "FISH",
        "cat",
        "hepatitis",
        "B",
        "a",
        "and",
        "ii",
        "IV",
        "3",
        "3.8",
        "of",
        "β",
        "é",
        "你",
        "T-cell",
        "12h",
    ]
)


@given(st.lists(WORDS | st.text(max_size=6)).map(" ".join))
def test_an_older_index_is_asked_for_the_terms_that_it_was_built_with(text):
    older = Analyzer.of(VOCABULARY, LIGHT_STEMS)
    assert OLDER_TERMS[DESIGNATED_STEMS, LIGHT_STEMS](text) == older.terms(text)
    assert older.recased(text) == text


@pytest.mark.parametrize(
    ("title", "uis"),
    [
        ("Pembrolizumab after relapse", {"C1"}),
        ("Loss of TP53", {"C2", "C3"}),
        ("miR21 and p53", {"C3", "C4"}),
        ("The rest of the cohort", set()),
        ("REST represses", {"C5"}),
    ],
)
def test_a_concept_is_named_with_or_without_its_species(title, uis):
    concepts = [
        SupplementaryRecord("C1", "pembrolizumab"),
        SupplementaryRecord("C2", "TP53 protein, human"),
        SupplementaryRecord(
            "C3", "Trp53 protein, mouse", ("p53 protein, mouse", "TP53 protein, mouse")
        ),
        SupplementaryRecord("C4", "MIRN21 microRNA, human", ("miR-21, human",)),
        SupplementaryRecord("C5", "REST protein, human"),
    ]
    tokenizer = Tokenizer.fit(VOCABULARY, "normalized", DESIGNATED_STEMS)
    meanings = tokenizer.learn_concepts(concepts)
    phrases = np.frombuffer(tokenized(title, tokenizer).concept_matches, MATCH)["phrase"]
    assert {concepts[number].ui for phrase in phrases for number in meanings.row(phrase)} == uis
