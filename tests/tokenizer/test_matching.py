import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream.tokenizer import Tokenizer
from meshstream.tokenizer.ages import age_groups_in
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.records import TEXT_FIELDS, Citation
from meshstream_shared.text.forms import form_of
from meshstream_shared.work import MATCH, Work

VOCABULARY = Vocabulary(
    [
        Descriptor("D1", "Anemia, Aplastic"),
        Descriptor("D2", "Anemia"),
        Descriptor("D3", "Interleukin-6", (), ("IL6",)),
        Descriptor("D4", "Acquired Immunodeficiency Syndrome", (), ("AIDS",)),
        Descriptor("D5", "Anions"),
        Descriptor("D6", "Transforming Growth Factor beta", (), ("TGF-beta",)),
        Descriptor("D7", "Escherichia coli", (), ("E coli",)),
        Descriptor("D8", "Clinical Trials as Topic", ("E05",)),
        Descriptor("D9", "Clinical Trial", ("V03",)),
        Descriptor("D10", "Sjogren Syndrome"),
    ]
)
TOKENIZER = Tokenizer.fit(VOCABULARY, "normalized")


def matches(title, abstract="", longest_only=True):
    citation = Citation(id="1", title=title, abstract=abstract)
    [work] = TOKENIZER.process([Work(citation)])
    return [
        (
            citation.text_of(TEXT_FIELDS[match["field"]])[match["start"] : match["end"]],
            VOCABULARY.descriptors[match["row"]].ui,
        )
        for match in np.frombuffer(work.matches, MATCH)
        if match["longest"] or not longest_only
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Severe APLASTIC ANAEMIAS", [("APLASTIC ANAEMIAS", "D1")]),
        ("Not aplastic. Anemia was mild", [("Anemia", "D2")]),
        ("IL-6, IL 6 and il6", [("IL-6", "D3"), ("IL 6", "D3"), ("il6", "D3")]),
        ("AIDS and hearing aids", [("AIDS", "D4")]),
        ("an ion or an anion", [("anion", "D5")]),
        ("TGF-β and TGFβ", [("TGF-β", "D6"), ("TGFβ", "D6")]),
        ("in E. coli", [("E. coli", "D7")]),
        ("two clinical trials", [("clinical trials", "D8")]),
        ("Sjögren syndrome", [("Sjögren syndrome", "D10")]),
        ("Sjögren's syndrome", [("Sjögren's syndrome", "D10")]),
        ("Sjo\u0308gren syndrome", [("Sjo\u0308gren syndrome", "D10")]),
        (
            "AA before; aplastic anemia (AA) and then AA",
            [("aplastic anemia", "D1"), ("AA", "D1"), ("AA", "D1")],
        ),
        ("anemia (ANs) and ANs", [("anemia", "D2"), ("ANs", "D2"), ("ANs", "D2")]),
        ("anemia (AN; 3), anemia [AN], anemia (AN-1), anemia (HB), AN, HB", [("anemia", "D2")] * 4),
    ],
)
def test_names_are_found_as_authors_write_them(text, expected):
    assert matches(text) == expected


def test_a_match_inside_a_longer_one_is_kept_and_marked():
    assert ("anemia", "D2") in matches("aplastic anemia", longest_only=False)


def test_no_match_runs_from_the_title_into_the_abstract():
    assert matches("Aplastic", "anemia") == [("anemia", "D2")]


@given(st.text(), st.text())
def test_offsets_count_the_fields_own_characters(before, after):
    text = f"{before}. aplastic anemia; {after}"
    assert matches(text, text).count(("aplastic anemia", "D1")) == 2


@pytest.mark.parametrize(
    ("spellings", "form"),
    [
        ("Tumours tumor", "tumor"),
        ("viruses virus", "virus"),
        ("therapies Therapy", "therapy"),
        ("mice mouse", "mouse"),
        ("oesophagus", "esophagus"),
        ("hours hour", "hour"),
        ("randomised", "randomized"),
        ("ﬁbres", "fiber"),
    ],
)
def test_spellings_share_a_form(spellings, form):
    assert {form_of(word) for word in spellings.split()} == {form}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A 52-year-old man", {"D008875"}),
        ("children aged 4 to 10 years", {"D002675", "D002648"}),
        ("ages 6 months to 3 years", {"D007223", "D002675"}),
        ("mean age 60 ± 8 years", {"D008875", "D000368"}),
        ("aged 50 years or older", {"D008875", "D000368"}),
        ("a 3-day-old girl", {"D007231"}),
        ("stage 3 disease for 5 years", set()),
        ("a 2-fold rise over 10 years", set()),
    ],
)
@pytest.mark.parametrize("reads_context", [False, True])
def test_stated_ages_name_their_groups(text, expected, reads_context):
    assert {ui for ui, _, _ in age_groups_in(text, reads_context)} == expected
