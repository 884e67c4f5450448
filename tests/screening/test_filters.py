from datetime import UTC, datetime, timedelta

import pytest

from meshstream.screening.filters import RecordFilter
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.records import Deletion
from tests.support.corpus import ASTHMA, BREAST_NEOPLASMS, NEOPLASMS, VOCABULARY
from tests.support.formats import enriched, heading, mention


def about(ui, **fields):
    return enriched(headings=[heading(ui, VOCABULARY[ui].name)], **fields)


def test_a_heading_takes_its_subtree_and_not_its_ancestors():
    wanted = RecordFilter.build(["neoplasms by site"], vocabulary=VOCABULARY)
    assert [wanted(about(ui)) for ui in (BREAST_NEOPLASMS, NEOPLASMS, ASTHMA)] == [
        True,
        False,
        False,
    ]


def test_any_heading_will_do_but_every_kind_of_condition_must_hold():
    wanted = RecordFilter.build(["Gout", ASTHMA], since="2021-06-01", vocabulary=VOCABULARY)
    assert wanted(about(ASTHMA, added="2021-06-01"))
    assert not wanted(about(ASTHMA, added="2021-05-31"))
    assert not wanted(about(ASTHMA))
    assert not wanted(about(NEOPLASMS, added="2021-06-01"))


@pytest.mark.parametrize(
    ("qualities", "passes"),
    [
        ({}, True),
        ({"behavior": "unspecified"}, True),
        ({"behavior": "benign"}, False),
        ({"negated": True}, False),
    ],
)
def test_a_malignancy_is_neither_benign_nor_negated(qualities, passes):
    wanted = RecordFilter(malignancy=True)
    assert wanted(enriched(malignancies=[mention("tumor", "tumor", **qualities)])) is passes
    assert not wanted(enriched())


def test_deletions_pass_every_filter():
    wanted = RecordFilter.build(["Gout"], True, "2999-01-01", VOCABULARY)
    assert wanted(Deletion(id="1", deleted=True))


def test_since_may_count_days_back():
    days = [datetime.now(UTC).date() - timedelta(days=back) for back in (7, 6)]
    assert RecordFilter.build(since="7d").since in map(str, days)


def test_mistakes_are_named():
    with pytest.raises(MeshstreamError, match="Did you mean 'Asthma'"):
        RecordFilter.build(["astma"], vocabulary=VOCABULARY)
    with pytest.raises(MeshstreamError, match="YYYY-MM-DD"):
        RecordFilter.build(since="01/02/2024")
