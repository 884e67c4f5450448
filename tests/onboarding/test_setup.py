"""`setup` against a loopback mirror. The Compose test covers its indexing."""

import gzip
import json

import pytest

from meshstream_shared.bundle import Bundle
from meshstream_shared.settings import load_settings
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.nlm_fixtures import concepts_xml


@pytest.fixture
def baseline(nlm):
    """The newest file is half unindexed, as the real one is."""
    newest = [
        each | {"mesh": []} if n % 2 else each for n, each in enumerate(corpus.records(300, 601))
    ]
    files = [corpus.records(300), corpus.records(300, 301), newest]
    return [nlm.publish("baseline", f"26n000{n}", records) for n, records in enumerate(files, 1)]


def test_setup_goes_from_nothing_to_a_default_model(nlm, baseline):
    concepts = "/mesh/MESH_FILES/xmlmesh/supp2026.gz"
    nlm.files[concepts] = gzip.compress(concepts_xml())
    said = meshstream("setup", "--citations", 400).stderr
    assert said.startswith("Download: MeSH 2026")
    assert [each.path for each in nlm.downloads()[1:]] == [concepts, baseline[2], baseline[1]]
    settings = load_settings()
    manifest = Bundle(settings.default_model).manifest
    assert manifest.mesh_edition == "2026"
    assert manifest.corpus["training"] + manifest.corpus["validation"] == 400
    assert settings.stored_vocabulary().name == "mesh-2026.tsv.gz"
    citation = corpus.records(1, first_pmid=7_001)[0]
    record = json.loads(meshstream("annotate", "-", stdin=json.dumps(citation)).stdout)
    assert set(citation["mesh"]) & {heading["ui"] for heading in record["headings"]}
    nlm.requests.clear()
    assert "holds a model already" in meshstream("setup", "--if-missing").stderr
    assert not nlm.requests


def test_a_dry_run_only_says_the_size_and_the_time(nlm, baseline):
    said = meshstream("setup", "--dry-run").stderr
    assert "About 1 MB to fetch" in said
    assert "60,000 citations. About 18 min on one core, and 5 GB" in said
    assert not nlm.downloads()


def test_a_folder_of_other_files_is_refused_before_any_download(nlm, baseline, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "Choose a new folder" in meshstream("setup", "--out", tmp_path, status=1).stderr
    assert not nlm.requests
