import pytest

from meshstream_shared.formats.reading import read_records
from meshstream_shared.formats.revisions import Versions, current_citations
from meshstream_shared.intake import to_record
from tests.support.nlm_fixtures import write_pubmed

HISTORY = [
    to_record(fields)
    for fields in (
        {"pmid": 1, "version": 2, "title": "second"},
        {"pmid": 1, "version": 1, "title": "first"},
        {"pmid": 1, "version": 2, "title": "second, corrected"},
        {"pmid": 2, "version": 3, "title": "withdrawn"},
        {"pmid": 2, "deleted": True},
        {"pmid": 2, "title": "sent again"},
        {"pmid": 3, "title": "withdrawn"},
        {"pmid": 3, "deleted": True},
    )
]


def test_the_highest_version_is_current_until_it_is_deleted():
    assert [each.title for each in current_citations(HISTORY)] == [
        "second, corrected",
        "sent again",
    ]


def test_only_a_version_after_a_higher_one_is_superseded():
    assert list(filter(Versions().is_superseded, HISTORY)) == [HISTORY[1]]


@pytest.mark.parametrize(("deleted", "left"), [(1, [3]), (2, [3]), (3, []), (4, []), (None, [])])
def test_a_deletion_spares_a_higher_version(deleted, left):
    papers = [{"pmid": 1, "version": version} for version in (2, 3)]
    records = map(to_record, [*papers, {"pmid": 1, "version": deleted, "deleted": True}])
    assert [each.version for each in current_citations(records)] == left


@pytest.mark.parametrize("apart", [False, True])
def test_reading_drops_the_deletion_of_a_lower_version(tmp_path, apart):
    papers = [{"pmid": pmid, "version": 3, "title": "third"} for pmid in (1, 2)]
    deletions = [{"pmid": pmid, "version": pmid + 1, "deleted": True} for pmid in (1, 2)]
    for number, records in enumerate([papers, deletions] if apart else [papers + deletions]):
        write_pubmed(tmp_path, f"26n134{number}", records)
    assert list(read_records(tmp_path))[2:] == [to_record(deletions[1])]
