import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from meshstream.tokenizer.schemes import SCHEMES

TABLE_I = {
    "(HbA(1c) >=6% or GO >=1.26 g/L)": {
        "scikit-learn": "hba 1c or go 26",
        "treebank": "hba 1c =6 or go =1.26 g/l",
        "biomedical": "hba1c or go 1.26 gl",
    },
    "(MIP)-1alpha, pRB/p105": {
        "scikit-learn": "mip 1alpha prb p105",
        "treebank": "mip -1alpha prb/p105",
        "biomedical": "mip-1alpha prbp105",
    },
    "2',5'-linked 3'-deoxyribonucleotides": {
        "scikit-learn": "linked deoxyribonucleotides",
        "treebank": "2',5'-linked 3'-deoxyribonucleotides",
        "biomedical": "2',5'-linked 3'-deoxyribonucleotides",
    },
    "(Langerhan's cells)": {
        "scikit-learn": "langerhan cells",
        "treebank": "langerhan 's cells",
        "biomedical": "langerhan cells",
    },
}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("fragment", TABLE_I)
def test_the_fragments_of_table_i(fragment, scheme):
    assert SCHEMES[scheme](fragment) == TABLE_I[fragment][scheme].split()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_word_loses_the_full_stop_of_any_sentence(scheme):
    words = SCHEMES[scheme]("We saw mice. (Some were rats.) Others were not.")
    assert " ".join(words) == "we saw mice some were rats others were not"


@pytest.mark.parametrize("scheme", SCHEMES)
@given(st.text(st.characters() | st.sampled_from("ab's.(/ \n\u2028\xa0")))
def test_words_have_two_characters_and_no_white_space(scheme, text):
    words = SCHEMES[scheme](text)
    assert " ".join(words).split() == words
    assert all(len(word) > 1 for word in words)


@given(st.text())
def test_the_first_scheme_is_scikit_learns(text):
    assert SCHEMES["scikit-learn"](text) == CountVectorizer().build_analyzer()(text)


def test_nltk_is_imported_only_when_used():
    check = "import sys, meshstream.tokenizer.schemes; assert 'nltk' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
