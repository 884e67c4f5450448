"""Downloads from a loopback mirror."""

import gzip
import hashlib

import pytest

from meshstream.nlm import mirror
from meshstream.nlm.mesh_edition import MeshEdition
from meshstream.nlm.pubmed_files import PubmedFolder
from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.formats.mesh import read_mesh, read_vocabulary, write_vocabulary
from meshstream_shared.formats.nlm_order import PubmedFile
from meshstream_shared.settings import load_settings
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.nlm_fixtures import (
    CONCEPT,
    QUALIFIERS,
    Reply,
    concepts_xml,
    mesh_xml,
    write_pubmed,
)

FILE = PubmedFile(2026, 1335)
CONCEPTS = "/mesh/MESH_FILES/xmlmesh/supp2026.gz"


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setattr(mirror, "PAUSES_SECONDS", (0, 0))
    with mirror.open_mirror() as opened:
        yield opened


@pytest.fixture
def remote(nlm):
    return nlm.publish("updatefiles", "26n1335", corpus.records(50))


@pytest.fixture
def fetch(client, remote, tmp_path):
    return lambda: PubmedFolder(client, load_settings(), "updates").fetch(FILE, tmp_path)


def test_download_says_the_size_then_prints_the_newest_files_in_order(nlm, tmp_path):
    for serial in ("25n1600", "26n1335", "26n1337", "26n1336"):
        nlm.publish("updatefiles", serial, corpus.records(2))
    out = tmp_path / "my updates"
    assert "3 of 3 files" in meshstream("download", "updates", "--dry-run").stderr
    assert not nlm.downloads()
    done = meshstream("download", "updates", "--last", 2, "--out", out)
    assert "2 of 2 files to fetch" in done.stderr
    assert "about 1 MB" in done.stderr
    assert done.stdout.splitlines() == [str(out / f"pubmed26n{n}.xml.gz") for n in (1336, 1337)]
    assert sorted(map(str, out.iterdir())) == done.stdout.splitlines()


def test_download_keeps_last_year_s_files_and_names_them(nlm, tmp_path):
    kept = write_pubmed(tmp_path, "26n0001", [])
    nlm.publish("baseline", "27n0001", [])
    said = meshstream("download", "baseline", "--out", tmp_path).stderr
    assert f"also holds {kept.name}, from before the 2027 baseline" in said
    assert kept.exists()


def test_download_mesh_stores_the_baseline_s_edition(nlm):
    nlm.publish("baseline", "26n0001", [])
    stored = load_settings().vocabulary_folder / "mesh-2026.tsv.gz"
    done = meshstream("download", "mesh")
    assert done.stdout == f"{stored}\n"
    assert done.stderr.count("without MeSH's supplementary concepts") == 1
    assert list(stored.parent.iterdir()) == [stored]
    vocabulary = read_vocabulary(stored)
    assert (vocabulary.edition, list(vocabulary)) == ("2026", list(corpus.VOCABULARY))


@pytest.fixture
def old_table(nlm):
    """As release 0.1 stored it."""
    path = load_settings().vocabulary_folder / "mesh-2026.tsv.gz"
    path.parent.mkdir(parents=True)
    write_vocabulary(corpus.VOCABULARY, path)
    return path


def test_the_next_download_completes_an_old_table(nlm, client, old_table):
    nlm.files[CONCEPTS] = gzip.compress(concepts_xml())
    done = meshstream("download", "mesh", "--year", 2026)
    assert done.stdout == f"{old_table}\n"
    nlm.requests.clear()
    tables = MeshEdition(client, load_settings(), 2026).fetch()
    assert not nlm.requests
    assert set(old_table.parent.iterdir()) == set(tables)
    assert f"--vocabulary {tables[1]}" in done.stderr
    supplements = read_mesh(tables)[1]
    assert (supplements.qualifiers, supplements.concepts) == (QUALIFIERS, [CONCEPT])
    assert load_settings().stored_vocabulary() == old_table


@pytest.mark.parametrize("status", [404, 503])
def test_an_old_table_serves_when_it_cannot_be_completed(nlm, client, old_table, status, capsys):
    nlm.reply = lambda _: Reply(status=status)
    assert MeshEdition(client, load_settings(), 2026).fetch() == [old_table]
    assert "without MeSH's allowable qualifiers" in capsys.readouterr().err


def test_damaged_concepts_are_not_stored(nlm, client):
    nlm.files[CONCEPTS] = gzip.compress(concepts_xml()[:-9])
    edition = MeshEdition(client, load_settings(), 2026)
    with pytest.raises(OutageError, match="fails its checksum"):
        edition.fetch()
    assert list(edition.path.parent.iterdir()) == [edition.path]


def test_an_empty_listing_is_an_error(nlm):
    assert "lists no PubMed files" in meshstream("download", "baseline", status=1).stderr


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_broken_download_resumes(nlm, remote, fetch, takes_ranges):
    nlm.takes_ranges = takes_ranges
    nlm.faults[remote] = [Reply(status=503), Reply(nlm.files[remote], sent=700)]
    assert fetch().read_bytes() == nlm.files[remote]
    assert [each.range for each in nlm.downloads()] == [None, None, "bytes=700-"]


def test_a_later_run_resumes_what_an_outage_cut_short(nlm, remote, fetch, tmp_path):
    nlm.faults[remote] = [Reply(nlm.files[remote], sent=700), *[Reply(status=503)] * 2]
    with pytest.raises(OutageError, match=r"503.*what has arrived is kept"):
        fetch()
    assert not (tmp_path / FILE.name).exists()
    assert fetch().read_bytes() == nlm.files[remote]
    assert nlm.downloads()[-1].range == "bytes=700-"


@pytest.mark.parametrize("suffix", ["", ".part"])
@pytest.mark.parametrize("held", [b"wrong", b"too long" * 9_000, None], ids=["wrong", "long", "ok"])
def test_only_the_right_bytes_are_kept_from_before(nlm, remote, fetch, tmp_path, suffix, held):
    (tmp_path / f"{FILE.name}{suffix}").write_bytes(held or nlm.files[remote])
    assert fetch().read_bytes() == nlm.files[remote]
    assert any(each.range is None for each in nlm.downloads()) == bool(held)


def test_a_file_that_fails_its_checksum_is_not_kept(nlm, remote, fetch, tmp_path):
    nlm.files[f"{remote}.md5"] = f"MD5({FILE.name})= {hashlib.md5().hexdigest()}".encode()
    with pytest.raises(OutageError, match="fails its checksum"):
        fetch()
    assert not list(tmp_path.glob("pubmed*"))


def test_a_past_edition_is_found_behind_an_apology_page(nlm, client, monkeypatch):
    nlm.files["/mesh/2025/xmlmesh/desc2025.xml"] = mesh_xml()
    plain = nlm.reply
    apology = Reply(b"<html>Sorry</html>", type="text/html")
    monkeypatch.setattr(nlm, "reply", lambda r: apology if "MESH_FILES" in r.path else plain(r))
    assert read_mesh(MeshEdition(client, load_settings(), 2025).fetch())[0].edition == "2025"
    with pytest.raises(MeshstreamError, match="has no MeSH 2031"):
        MeshEdition(client, load_settings(), 2031).fetch()


@pytest.mark.parametrize(
    "damaged",
    [gzip.compress(mesh_xml(), mtime=0)[:-4], gzip.compress(mesh_xml()[:-40], mtime=0)],
    ids=["gzip", "xml"],
)
def test_damaged_mesh_is_not_stored(nlm, client, damaged):
    nlm.files["/mesh/MESH_FILES/xmlmesh/desc2026.gz"] = damaged
    settings = load_settings()
    with pytest.raises(OutageError, match="fails its checksum"):
        MeshEdition(client, settings, 2026).fetch()
    assert not list(settings.vocabulary_folder.iterdir())
