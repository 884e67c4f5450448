import pytest

from meshstream.evaluation.tagger_scores import scores_of, span_counts
from meshstream.experiments.tagger_experiment import compare_taggers, comparison_table
from meshstream_shared.errors import InputError
from meshstream_shared.records import Span


def test_exact_and_overlap_scores():
    gold = [Span("title", 0, 10), Span("title", 20, 30), Span("abstract", 0, 5)]
    found = [Span("title", 0, 10), Span("title", 20, 23), Span("title", 25, 30)]
    found.append(Span("abstract", 5, 9))
    scores = scores_of([span_counts(gold, found)])
    names = ("precision", "recall", "f", "overlap_precision", "overlap_recall", "overlap_f")
    expected = [1 / 4, 1 / 3, 2 / 7, 3 / 4, 2 / 3, 12 / 17]
    assert [scores[name] for name in names] == pytest.approx(expected, abs=1e-4)


def test_the_interval_is_that_of_resampled_documents():
    span = [Span("title", 0, 1)]
    scores = scores_of([span_counts(span, span), span_counts(span, [])] * 50)
    assert scores["intervals"]["recall"] == pytest.approx([0.4, 0.6], abs=0.015)


def test_the_comparison_has_the_papers_five_systems(tmp_path, write_pubtator):
    names = ("lipoma", "adenoma", "fibroma", "myxoma", "osteoma", "sarcoma")
    train = [f"Men with [{name}:Cancer] were seen. Men with gout were not." for name in names]
    test = [f"Men with [{name}:Cancer] were seen." for name in ("Lipoma", "glioma", "thymoma")]
    write_pubtator(tmp_path / "tiny.train.pubtator", train)
    write_pubtator(tmp_path / "tiny.test.pubtator", test, first_pmid=100)
    (tmp_path / "nci.tsv").write_text("term\tneoplastic_status\nGlioma\tMalignant\n")
    comparison = compare_taggers(tmp_path, tmp_path / "nci.tsv")
    assert {system: scores["counts"]["exact"] for system, scores in comparison["tiny"].items()} == {
        "nci_list": 1,
        "training_mentions": 1,
        "both_lists": 2,
        "crf_general": 3,
        "crf_domain": 3,
    }
    assert "String matching: both" in comparison_table(comparison)
    with pytest.raises(InputError, match="It has tiny"):
        compare_taggers(tmp_path, tmp_path / "nci.tsv", ["other"])
