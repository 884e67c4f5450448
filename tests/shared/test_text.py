import unicodedata
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream_shared.runtime.batching import batched_by_size
from meshstream_shared.text import caching
from meshstream_shared.text.abbreviations import bracketed_words, definitions
from meshstream_shared.text.normalization import decompose
from meshstream_shared.text.occurrences import distinct_first
from meshstream_shared.text.stemming import GENERAL, ONCOLOGY


@pytest.mark.parametrize(
    ("word", "general", "oncology"),
    [
        ("tumours", "tumor", "tumor"),
        ("leukaemias", "leukemia", "leukemia"),
        ("malignancies", "malignancy", "malignancy"),
        ("metastases", "metastasis", "metastasis"),
        ("mice", "mouse", "mice"),
        ("viruses", "virus", "viruse"),
        ("carcinomata", "carcinomata", "carcinoma"),
        ("fibromatoses", "fibromatose", "fibromatosis"),
        ("neuroendocrine", "neuroendocrine", "neurendocrine"),
        ("leucaemia", "leucemia", "leukemia"),
        ("centres", "center", "centre"),
        ("nevi", "nevi", "nevi"),
    ],
)
def test_each_table_gives_the_stems_that_stored_models_know(word, general, oncology):
    assert (GENERAL.stem(word), ONCOLOGY.stem(word)) == (general, oncology)


def test_only_a_bracketed_word_that_is_spelled_out_is_a_definition():
    text = "Gastric cancer (GC; n = 9) in men (UK), with CRC (colorectal cancer) [p53]"
    assert [match[1] for match in bracketed_words(text)] == ["GC", "UK", "p53"]
    assert [(each.short, text[each.start : each.end]) for each in definitions(text)] == [
        ("GC", "Gastric cancer"),
        ("CRC", "colorectal cancer"),
    ]


@given(st.text())
def test_decomposing_differs_from_nfkd_at_most_in_the_order_of_marks(text):
    assert decompose(text) == unicodedata.normalize("NFKD", text)
    long = text * 200
    assert unicodedata.normalize("NFKD", decompose(long)) == unicodedata.normalize("NFKD", long)


def test_marks_are_sorted_only_in_short_runs():
    marks = decompose("\u0301" * 50_000 + "\u0316" * 50_000)
    assert len(marks) == 100_000
    assert marks.index("\u0316") > 49_000


def test_the_cache_remembers_words_and_lets_go_of_long_texts():
    class Text(str):
        """Unlike a plain string, it can be referred to weakly."""

    calls = []
    first_letter = caching.text_cache(lambda text: calls.append(len(text)) or text[0])
    assert [first_letter(word) for word in ("ab", "cd", "ab")] == ["a", "c", "a"]
    assert len(calls) == 2

    alive = weakref.WeakSet()
    for number in range(500):
        text = Text(f"{number:a<100000}")
        alive.add(text)
        assert first_letter(text) == str(number)[0]
        assert len(alive) <= caching.MAX_CACHED_BYTES / 100_000 + 2


@pytest.mark.parametrize(
    ("keys", "limit", "kept"),
    [("aaabbc", 3, [0, 3, 5]), ("aaabbc", 5, [0, 1, 3, 4, 5]), ("abc", 2, [0, 1]), ("a", 9, [0])],
)
def test_distinct_keys_are_kept_before_repeats(keys, limit, kept):
    assert distinct_first(keys, limit) == kept


def test_a_batch_ends_once_it_is_large_enough():
    batches = batched_by_size(["a", "bc", "defg", "", "h"], len, 3)
    assert list(batches) == [["a", "bc"], ["defg"], ["", "h"]]
