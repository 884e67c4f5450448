"""The finder, `index` and the indexer, against real Elasticsearch and OpenSearch servers."""

import base64
import json
import random
import re
import string

import pytest
from elasticsearch import AuthenticationException
from msgspec.structs import replace

from meshstream import Pipeline
from meshstream.indexer.building import build_index, current_indexes
from meshstream.indexer.changes import Changes, apply
from meshstream.neighbor_finder import NeighborFinder
from meshstream.neighbor_finder.documents import index_scheme
from meshstream.neighbor_finder.server import SearchServer
from meshstream.serving.children import running
from meshstream.tokenizer.analyzer import TERM_SCHEMES, TermScheme
from meshstream_shared.errors import InputError, MeshstreamError, OutageError
from meshstream_shared.intake import to_record
from meshstream_shared.settings import load_settings
from meshstream_shared.streaming.replay import Verdict, replay
from meshstream_shared.work import Work
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.nlm_fixtures import write_two_years
from tests.support.other_client import read, send, wait_for
from tests.support.search_fixtures import PASSWORD, fill, variables, with_new_alias

GOUT = {"pmid": "9001", "title": "Podagra and colchicine", "mesh": [corpus.GOUT]}
ABOUT_GOUT = {"title": "Colchicine for podagra, a review"}


@pytest.fixture(params=["elasticsearch", "opensearch"])
def options(request):
    return with_new_alias(request.getfixturevalue(request.param))


@pytest.fixture
def neighbors(pipeline):
    """`neighbors(options, record, ...)`: each record's neighborhood; the bundle's own for {}."""

    def find(options, *records):
        finder = NeighborFinder.load(pipeline.bundle, load_settings(**options))
        tokenized = pipeline.stages["tokenizer"].process([Work(to_record(r)) for r in records])
        return [work.neighborhoods["bm25"] for work in finder.process(tokenized)]

    return find


def connect(options):
    return SearchServer(load_settings(**options))


def test_the_server_finds_the_embedded_index_s_neighbors_in_any_batch(options, neighbors):
    fill(options)
    queries = corpus.records(70, first_pmid=7_001)
    found = neighbors(options, *queries)
    for remote, embedded in zip(found, neighbors({}, *queries), strict=True):
        assert len(remote.ids) == len(embedded.ids)
        assert len(set(remote.ids) & set(embedded.ids)) >= 0.85 * len(embedded.ids)
        ratios = [score / remote.scores[0] for score in remote.scores]
        assert ratios == pytest.approx([s / embedded.scores[0] for s in embedded.scores], abs=0.02)
    assert neighbors(options, queries[-1]) == found[-1:]


def test_the_pipeline_predicts_the_same_headings(options, pipeline, bundle):
    fill(options)
    citations = corpus.citations(40, first_pmid=7_001)
    remote, embedded = (
        [{heading.ui for heading in record.headings} for record in each.enrich(citations)]
        for each in (Pipeline.load(bundle, **options), pipeline)
    )
    assert remote == embedded
    assert all(remote)


def test_a_citation_is_never_its_own_neighbor(options, neighbors):
    fill(options)
    own = corpus.records(1)[0]
    retyped = own["abstract"].upper().replace(".", ";")
    disguises = [
        {"pmid": "1", "title": f"{own['title']} revisited", "abstract": f"{retyped} anew"},
        {"title": own["title"].lower(), "abstract": f"{retyped} anew"},
        {"title": f"{own['title']} revisited", "abstract": retyped},
    ]
    *disguised, stranger = neighbors(options, *disguises, disguises[0] | {"pmid": "8000"})
    assert stranger.ids[0] == "1"
    assert all(near.ids and "1" not in near.ids for near in disguised)


def test_any_text_and_any_id_can_be_indexed_and_searched(options, neighbors):
    rng = random.Random(0)
    words = " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(9_000))
    odd = ["x" * 20_000, "podagra " * 5_000, words, '"a" OR (b) AND title:* \\ {{c}} 𝔘 你好']
    long_id = "é" * 900
    records = [
        {"id": f"{long_id}{place}", "title": f"Podagra {text}", "mesh": ["Gout", "D999999999"]}
        for place, text in enumerate(odd)
    ]
    assert fill(options, map(to_record, records)) == 4
    queries = [{"title": f"Podagra podagra {text}"} for text in odd]
    *found, empty = neighbors(options, *queries, {"pmid": "5"})
    assert [sorted(near.ids) for near in found] == [[record["id"] for record in records]] * 4
    assert {size for near in found for size in near.sizes} == {1}
    assert empty.ids == []


def test_index_applies_revisions_and_swaps_the_alias(options, neighbors, bundle, tmp_path):
    fill(options)
    server = connect(options)
    (old,) = current_indexes(server)
    records = [
        GOUT | {"version": 2, "mesh": ["*Gout/drug therapy", "No Such Heading"]},
        GOUT | {"version": 1, "title": "An older version"},
        GOUT | {"pmid": "9002"},
        {"pmid": "9002", "deleted": True},
        GOUT | {"pmid": "9003", "mesh": []},
        GOUT | {"pmid": "9004", "batch": "simulation:week-1"},
    ]
    path = corpus.write_jsonl(tmp_path / "corpus.jsonl", records)
    said = meshstream("index", path, "--model", bundle, env=variables(options)).stderr
    assert "now holds 1 citations" in said
    assert "Skipped 1 unknown headings" in said
    (near,) = neighbors(options, ABOUT_GOUT)
    assert (near.ids, near.sizes) == (["9001"], [1])
    assert not server.client.indices.exists(index=old)


def test_last_years_files_are_not_indexed(options, bundle, tmp_path):
    folders = write_two_years(tmp_path, corpus.records(3), corpus.records(1, first_pmid=500))
    said = meshstream("index", *folders, "--model", bundle, env=variables(options)).stderr
    assert "now holds 3 citations" in said


def test_an_index_of_other_terms_than_the_model_s_is_refused(options, neighbors, monkeypatch):
    monkeypatch.setitem(TERM_SCHEMES, "whole-words", TermScheme(" ".join, " ".join))
    server = connect(options)
    build_index(server, [to_record(GOUT)], Changes(corpus.VOCABULARY, "whole-words"))
    with pytest.raises(OutageError, match=r"`whole-words`.*`designated-stems`.*meshstream index"):
        neighbors(options, ABOUT_GOUT)


def test_an_index_of_release_0_1_is_searched_with_its_own_terms(options, neighbors):
    server = connect(options)
    twins = [GOUT | {"pmid": "9002", "title": "Podagra type 2"}, GOUT]
    build_index(server, map(to_record, twins), Changes(corpus.VOCABULARY, "light-stems"))
    (index,) = current_indexes(server)
    # It did not record its scheme.
    server.client.indices.put_mapping(index=index, body={"_meta": {}})
    held = {"id": "9001", "mesh": [corpus.GOUT], "terms": "podagr colchicin", "prints": []}
    server.client.index(index=index, id="9001", body=held, refresh=True)
    assert index_scheme(server, index) == "light-stems"
    # Only by the old terms is this the same citation as 9002, which must not vote for itself.
    assert neighbors(options, {"title": "Podagra type 2"})[0].ids == ["9001"]


def test_a_title_in_capitals_is_no_neighbor_of_itself_in_an_older_index(options, neighbors):
    shouted = {"title": "PODAGRA IN MICE"}
    held = map(to_record, [GOUT | shouted | {"pmid": "9002"}, GOUT])
    build_index(connect(options), held, Changes(corpus.VOCABULARY, "light-stems"))
    assert neighbors(options, shouted)[0].ids == ["9001"]


def test_a_failed_build_leaves_the_old_index_and_nothing_else(options):
    def interrupted():
        yield from corpus.citations(600)
        raise KeyboardInterrupt

    fill(options, [to_record(GOUT)])
    server = connect(options)
    before = current_indexes(server)
    with pytest.raises(KeyboardInterrupt):
        fill(options, interrupted())
    with pytest.raises(InputError, match="stays as it was"):
        fill(options, [to_record(ABOUT_GOUT)])
    assert current_indexes(server) == before
    assert list(server.client.indices.get(index=f"{server.alias}-*")) == before


def test_somebody_else_s_index_is_never_deleted(options):
    server = connect(options)
    theirs = f"{server.alias}-theirs"
    server.client.indices.create(index=theirs, body={"aliases": {server.alias: {}}})
    with pytest.raises(MeshstreamError, match="is an index"):
        fill(options | {"search_index": theirs})
    fill(options, [to_record(GOUT)])
    assert server.client.indices.exists(index=theirs)
    assert theirs not in current_indexes(server)


def test_failures_inside_a_reply_of_200_are_outages(options, neighbors):
    with pytest.raises(OutageError, match="Run `meshstream index`"):
        neighbors(options, ABOUT_GOUT)
    fill(options, [to_record(GOUT)])
    server = connect(options)
    server.client.indices.put_settings(index=server.alias, body={"blocks.write": True})
    with pytest.raises(OutageError, match="blocked"):
        apply(server, server.alias, [Changes(corpus.VOCABULARY).of(to_record(GOUT))])
    server.client.indices.close(index=server.alias)
    with pytest.raises(OutageError):
        neighbors(options, ABOUT_GOUT)


def test_a_late_write_cannot_undo_a_later_change(options, neighbors):
    fill(options, corpus.citations(1))
    server, changes, gout = connect(options), Changes(corpus.VOCABULARY), to_record(GOUT)
    later = [
        changes.of(to_record({"pmid": "9001", "deleted": True}), 2_000),
        changes.of(replace(gout, id="9002"), 2_000),
    ]
    stale = [changes.of(gout, 1_000), changes.of(replace(gout, id="9002", mesh=None), 1_000)]
    for batch in (later, stale):
        apply(server, server.alias, batch, refresh=True)
    assert neighbors(options, ABOUT_GOUT)[0].ids == ["9002"]


async def test_the_indexer_changes_the_neighbors(options, neighbors, kafka, bundle):
    def publish(*records):
        send(kafka, [(None, json.dumps(record).encode()) for record in records], "indexed")

    def expect(*ids):
        wait_for(lambda: sorted(neighbors(options, ABOUT_GOUT)[0].ids) == list(ids), 90)

    settings = kafka.model_copy(update=options | {"model": str(bundle)})
    with running(settings, "indexer", wait=False) as indexer:
        wait_for(lambda: "Run `meshstream index`" in indexer.log(), 90)
        fill(options, [to_record(GOUT)])
        indexer.wait_until_ready()
        publish(GOUT | {"pmid": "9005", "batch": "simulation:week-1"}, "not a record")
        publish(GOUT | {"pmid": "9002"}, GOUT | {"pmid": "9003"})
        expect("9001", "9002", "9003")
        publish(GOUT | {"pmid": "9002", "title": "Now about something else"})
        send(kafka, [(b"9001", None)], "indexed")
        expect("9003")
        (letter,) = read(kafka, "dead-letters")
        assert (letter.value, letter.headers["__connect.errors.stage"]) == (
            b'"not a record"',
            b"indexer",
        )
        assert list((await replay(kafka)).values()) == [Verdict.UNREADABLE]
        # A rebuild from files that predate those changes is brought up to date.
        fill(options, [to_record(GOUT), to_record(GOUT | {"pmid": "9004"})])
        expect("9003", "9004")
        assert PASSWORD not in indexer.log()
    assert indexer.process.returncode == 0


def test_an_api_key_reaches_elasticsearch_s_key_check(elasticsearch):
    """This build lacks a module that issuing a key needs, so only a refusal can be shown."""
    key = base64.b64encode(b"an-id:a-secret").decode()
    keyed = {"search_username": None, "search_password": None, "search_api_key": f"{key}\n"}
    with pytest.raises(AuthenticationException) as refusal:
        connect(elasticsearch | keyed).client.cluster.health()
    assert re.search("apikey .* id an-id", str(refusal.value.body))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"search_password": "wrong-secret"}, "does not let us in"),
        ({"search_username": None, "search_password": None}, "does not let us in"),
        ({"search_ca_file": None}, "is not accepted"),
        ({"search_ca_file": None, "search_engine": "opensearch"}, "is not accepted"),
    ],
)
def test_a_mistaken_setting_is_named(elasticsearch, neighbors, mistake, cause):
    with pytest.raises(OutageError, match=cause) as raised:
        neighbors(elasticsearch | mistake, ABOUT_GOUT)
    assert "secret" not in str(raised.value)


def test_the_opensearch_client_takes_tls_and_a_password(elasticsearch, neighbors):
    """Shown on Elasticsearch, since this build of OpenSearch has no security plugin."""
    options = with_new_alias(elasticsearch) | {"search_engine": "opensearch"}
    fill(options, [to_record(GOUT)])
    assert neighbors(options, ABOUT_GOUT)[0].ids == ["9001"]


def test_opensearch_is_not_taken_for_elasticsearch(opensearch, neighbors):
    with pytest.raises(MeshstreamError, match="MESHSTREAM_SEARCH_ENGINE=opensearch"):
        neighbors(opensearch | {"search_engine": "elasticsearch"}, ABOUT_GOUT)
