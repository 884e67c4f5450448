import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from meshstream.explaining import MAX_WORD_SPANS, strongest_words
from meshstream.tokenizer.offsets import offsets_of
from meshstream.tokenizer.schemes import SCHEMES
from meshstream_shared.mesh.check_tags import FEMALE
from meshstream_shared.records import Citation
from tests.support.corpus import TAMOXIFEN

AWKWARD = "İİ \"IL-2(R)\" can't; 2.5 or 25 p53/MDM2's a_b ΟΔΟΣ 🧬 (ab) ``ab'' \"ab\"."


def pointed_at(result, ui):
    (heading,) = (each for each in result.headings if each.ui == ui)
    return [result.text_of(at.field)[at.start : at.end] for at in heading.evidence.word_spans]


def test_words_are_found_however_the_text_spells_them(pipeline):
    title, abstract = "🧬 TAMOXIFEN for Women's asthma", "We studied women, and mice with asthma."
    [result] = pipeline.enrich(
        [Citation(id="1", title=title, abstract=abstract)], explain=True, threshold=0
    )
    assert "TAMOXIFEN" in pointed_at(result, TAMOXIFEN)
    assert {"Women's", "women"} <= set(pointed_at(result, FEMALE))
    assert "mice" in pointed_at(result, "D051379")


def test_a_repetitive_text_has_few_spans_and_some_for_every_word(pipeline):
    citation = {"title": "Women", "abstract": "women " * 16_000 + "tamoxifen"}
    result = pipeline.annotate(citation, explain=True)
    assert 100 < sum(len(each.evidence.word_spans) for each in result.headings) <= MAX_WORD_SPANS
    assert "tamoxifen" in pointed_at(result, TAMOXIFEN)


def test_fillers_are_no_reasons():
    fillers = ["were", "results", "12", "0.05", "p", "of the", "were 12", "p 0", "'s"]
    contributed = dict.fromkeys(fillers, 9.0) | {
        "patient": 1.0,
        "patient with": 2.0,
        "the patient": 2.0,
        "vitamin a": 4.0,
        "type 2": 3.0,
        "ALL": 2.0,
        "p53": 1.0,
        "mouse": -1.0,
    }
    assert strongest_words(contributed) == ["patient", "vitamin a", "type 2", "ALL", "p53"]
    assert strongest_words({"mouse": -1.0, "were": 1.0}) == []


@pytest.mark.parametrize("scheme", ["scikit-learn", "treebank", "biomedical"])
@given(text=st.text(st.sampled_from(AWKWARD + "\n")) | st.text())
@example(text=AWKWARD)
def test_every_word_of_the_papers_schemes_is_found_in_order(scheme, text):
    def letters(piece):
        return re.sub(r"[\W_i]", "", piece.lower().casefold())

    words = SCHEMES[scheme](text)
    offsets = offsets_of(words, text, scheme)
    assert [letters(text[start:end]) for start, end in offsets] == list(map(letters, words))
    assert offsets == sorted(offsets)
