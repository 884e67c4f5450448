from meshstream_shared.formats.revisions import Versions, current_citations
from meshstream_shared.intake import to_record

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
