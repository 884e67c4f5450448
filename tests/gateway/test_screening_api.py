"""Queries, reviews and the look-up of headings, over HTTP."""

import json
import socket
import time
from itertools import islice
from urllib.parse import quote

import msgspec
import pytest

from meshstream import RecordFilter
from tests.support import corpus
from tests.support.formats import rows_in
from tests.support.gateway_fixtures import listening

QUERY = "Neoplasms[mh] NOT cisplatin[ti]"
UNINDEXED = [record | {"mesh": None} for record in corpus.records(20, first_pmid=9_001)]
RECORDS = [*UNINDEXED, {"pmid": "5"}, {"pmid": "6", "deleted": True}]
FILE = "".join(f"{json.dumps(record)}\n" for record in RECORDS)
PRIVATELY = {"query": QUERY, "private": True}


def export(gateway, reviews=(), file=FILE, **params):
    form = {"files": {"file": file}, "data": {"reviews": json.dumps(reviews)}}
    return gateway.post("/v1/export", params={"format": "json"} | params, **form)


def test_every_call_keeps_what_the_filter_keeps_and_counts_it(gateway, pipeline):
    wanted = RecordFilter(pipeline, query=QUERY)
    kept = json.loads(msgspec.json.encode(list(wanted.kept(pipeline.stream(RECORDS)))))
    kept_ids = [each["id"] for each in kept]
    counts = {"read": 21, "kept": len(kept) - 1, "rejected": 22 - len(kept), "unjudged": 1}
    assert min(counts["kept"], counts["rejected"]) > 3

    listed = gateway.post("/v1/annotate", json=RECORDS, params=PRIVATELY)
    for answer in (listed, export(gateway, query=QUERY)):
        assert [(e["id"], e.get("match")) for e in answer.json()] == [
            (each["id"], each.get("match")) for each in kept
        ]
        assert {name: int(answer.headers[f"Meshstream-{name}"]) for name in counts} == counts

    screened = gateway.post("/v1/screen", content=FILE, params={"query": QUERY}).json()
    assert screened.items() >= counts.items()
    assert [each["id"] for each in screened["records"] if each["kept"]] == kept_ids
    assert screened["records"][20] == {
        "id": "5",
        "kept": True,
        "match": None,
        "unjudged": "no text",
    }

    with listening(gateway, query=QUERY) as events:
        gateway.post("/v1/annotate", json=RECORDS)
        heard = [(data["id"], data.get("match")) for _, data in islice(events, len(kept))]
    assert heard == [(each["id"], each.get("match")) for each in kept]

    rejected = export(gateway, query=QUERY, rejected=True, sort=True).json()
    assert {each["id"] for each in rejected} == {each["pmid"] for each in RECORDS} - set(kept_ids)
    matches = [each["match"] for each in rejected]
    assert matches == sorted(matches, reverse=True)


def test_a_long_query_may_arrive_in_pieces(gateway):
    query = quote(" OR ".join(f"“breast cancer, type {n}”[Title/Abstract]" for n in range(1_000)))
    head = f"POST /v1/screen?query={query} HTTP/1.1\r\nHost: localhost\r\n"
    with socket.create_connection(("127.0.0.1", gateway.base_url.port)) as connection:
        connection.sendall(head.encode())
        time.sleep(0.5)  # As over a network, the gateway reads the start before the end has come.
        connection.sendall(f"Content-Length: {len(FILE)}\r\n\r\n{FILE}".encode())
        assert connection.makefile("rb").readline() == b"HTTP/1.1 200 OK\r\n"


def test_one_rejected_record_has_no_answer_unless_the_cut_is_lowered(gateway):
    asthma = {"title": "Aspirin for asthma", "abstract": "Wheeze and an inhaler."}
    assert gateway.post("/v1/annotate", json=asthma, params=PRIVATELY).status_code == 204
    lowered = gateway.post("/v1/annotate", json=asthma, params=PRIVATELY | {"min_match": 0})
    assert 0 <= lowered.json()["match"] < 0.1


def test_a_fault_in_a_query_has_its_place_and_a_suggestion(gateway):
    query = "aspirin[mh] AND asthmaa[mh]"
    answer = gateway.post("/v1/screen", content=FILE, params={"query": query})
    fault = answer.json()
    assert answer.status_code == 422
    assert query[fault["start"] : fault["end"]].startswith("asthmaa")
    assert "Asthma" in fault["detail"]


@pytest.mark.parametrize("params", [{"min_match": 0.5}, {"sort": True}, {"rejected": True}])
def test_what_only_a_query_gives_meaning_to_is_refused_without_one(gateway, params):
    assert export(gateway, **params).status_code == 422


def test_a_review_changes_the_headings_of_its_own_record_alone(gateway):
    ris = "TY  - JOUR\nID  - a\nTI  - Tamoxifen for breast cancer\nN1  - my note\nER  - \n" * 2
    (first, _) = gateway.post("/v1/convert", content=ris).json()["records"]
    gout = {"ui": corpus.GOUT, "major": True, "qualifiers": ["drug therapy"]}
    review = {"place": 1, "id": first["id"], "accepted": [gout], "rejected": [corpus.TAMOXIFEN]}
    untouched, edited, _ = export(gateway, [review], ris, format="ris").text.split("ER  - ")
    assert ("MeSH: Tamoxifen" in untouched, "Gout" in untouched) == (True, False)
    assert "MeSH: Tamoxifen" not in edited
    for said in ("my note", "*Gout/drug therapy", "MeSH: Breast Neoplasms"):
        assert said in edited


def test_a_screened_table_keeps_its_own_columns(gateway):
    table = "Title,My verdict\nAspirin for asthma,no\nTamoxifen for breast cancer,maybe\n"
    for rejected, verdict in ((False, "maybe"), (True, "no")):
        answer = export(
            gateway, file=table, format="csv", query=QUERY, sort=True, rejected=rejected
        )
        assert [row["My verdict"] for row in rows_in(answer.content)] == [verdict]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ([{"place": 1}], "not at place 1"),
        ([{"place": 99}], "not at place 99"),
        ([{}, {}], "two reviews"),
        ([{"accepted": [{"ui": "D0"}]}], "'D0'"),
        ([{"accepted": [{"ui": corpus.GOUT, "qualifiers": ["cure"]}]}], "'cure'"),
        ([{"reject": []}], "unknown field `reject`"),
    ],
)
def test_a_review_that_does_not_fit_is_refused(gateway, changes, said):
    answer = export(gateway, [{"place": 0, "id": "9001"} | each for each in changes])
    assert answer.status_code == 422
    assert said in answer.json()["detail"]


def test_headings_are_looked_up_exactly_or_from_part_of_a_name(gateway):
    def found(**params):
        return gateway.get("/v1/mesh", params=params).json()

    humans, aspirin = found(heading=["D006801", "no such thing", "acetylsalicylic acid"])
    assert (humans["name"], humans["check_tag"], aspirin["check_tag"]) == ("Humans", True, False)
    assert "adverse effects" in aspirin["subheadings"]
    assert found(word="hypert")[0]["name"] == "Hypertension"
