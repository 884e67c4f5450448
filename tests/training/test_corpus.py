import pytest
from msgspec.structs import replace

from meshstream.training.corpus import Corpus
from meshstream.training.reading import Files
from meshstream_shared.errors import InputError
from meshstream_shared.records import Deletion
from tests.support import corpus as rows
from tests.support.corpus import ASTHMA, VOCABULARY, citations
from tests.support.nlm_fixtures import write_two_years


def ids(records):
    return {record.id for record in records}


def test_unusable_records_are_skipped_and_counted():
    a, b, c, d, *rest = citations(100)
    records = [
        replace(a, mesh=None),
        replace(b, mesh=["*Asthma/drug therapy", "No Such Heading"]),
        replace(c, title="", abstract=""),
        d,
        replace(d, id="copy"),
        *rest,
    ]
    corpus = Corpus.of(records, VOCABULARY, validation=citations(5, 900))
    assert corpus.skipped == {
        "unlabelled_citations": 1,
        "unknown_headings": 1,
        "textless_citations": 1,
        "repeated_citations": 1,
    }
    assert len(corpus.training) == 98
    assert next(each.mesh for each in corpus.training if each.id == b.id) == [ASTHMA]


def test_revisions_and_deletions_are_applied():
    first, second, *rest = citations(100)
    later = [replace(first, title="Revised"), Deletion(id=second.id, deleted=True)]
    corpus = Corpus.of([first, second, *rest, *later], VOCABULARY, citations(5, 900))
    assert [each.title for each in corpus.training if each.id in ("1", "2")] == ["Revised"]


def test_last_years_files_are_not_trained_on(tmp_path):
    folders = write_two_years(tmp_path, rows.records(100), rows.records(1, first_pmid=500))
    corpus = Corpus.of(Files(folders), VOCABULARY, citations(5, 900))
    assert ids(corpus.training) == ids(citations(100))


def test_a_paper_that_the_training_files_delete_is_no_neighbor():
    records = [*citations(100), Deletion(id="900", deleted=True)]
    corpus = Corpus.of(records, VOCABULARY, neighbors=citations(2, 900))
    assert ids(corpus.searchable) == {"901"}


def test_validation_citations_are_neither_trained_on_nor_indexed():
    records = citations(100)
    corpus = Corpus.of(records, VOCABULARY, records[:10], neighbors=citations(120))
    assert ids(corpus.training) == ids(records[10:])
    assert ids(corpus.searchable) == {str(pmid) for pmid in range(101, 121)}


def test_without_validation_a_tenth_is_held_out_and_what_is_not_sampled_is_indexed():
    corpus = Corpus.of(citations(200), VOCABULARY, max_citations=60)
    parts = (corpus.training, corpus.validation, corpus.searchable)
    assert [len(part) for part in parts] == [60, 20, 120]
    assert set.union(*map(ids, parts)) == ids(citations(200))


def test_the_order_of_the_files_does_not_matter():
    records = citations(100)
    forwards, backwards = (Corpus.of(each, VOCABULARY) for each in (records, records[::-1]))
    assert list(forwards.training) == list(backwards.training)
    assert forwards.digest() == backwards.digest()


def test_too_few_labelled_citations_are_refused():
    with pytest.raises(InputError, match="at least 50"):
        Corpus.of(citations(20), VOCABULARY)
