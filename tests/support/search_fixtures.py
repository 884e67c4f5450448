"""Real search servers. They are slow to start, so the tests that need one share it."""

import shutil
import subprocess
import uuid

import pytest

from deploy.local.search import local_search
from deploy.local.search_fetching import missing_tool
from tests.support import corpus
from tests.support.model_fixtures import TRAINING_SIZE
from tests.support.quick import skip_if_quick

PASSWORD = "correct-horse-battery"


def require_search(engine="elasticsearch"):
    skip_if_quick(engine)
    if tool := missing_tool(engine):
        pytest.skip(f"a local {engine} needs `{tool}`, which is not installed")


def search_options(server):
    """Settings for that server, under an alias that nothing else uses."""
    return with_new_alias({"search_url": server.url, "search_engine": server.engine})


def with_new_alias(options):
    return options | {"search_index": f"t{uuid.uuid4().hex[:10]}"}


def variables(options):
    """Those settings as a command's environment."""
    return {f"MESHSTREAM_{name.upper()}": str(value) for name, value in options.items()}


def fill(options, records=None, vocabulary=corpus.VOCABULARY):
    """Index the records; by default, the citations that the `bundle` fixture was trained on."""
    from meshstream.indexer.building import build_index
    from meshstream.indexer.changes import Changes
    from meshstream.neighbor_finder.server import SearchServer
    from meshstream_shared.settings import load_settings

    records = corpus.citations(TRAINING_SIZE) if records is None else records
    return build_index(
        SearchServer(load_settings(**options)), records, Changes(vocabulary, "designated-stems")
    )


@pytest.fixture(scope="module")
def elasticsearch(tmp_path_factory):
    """Settings for an Elasticsearch that demands TLS and a password."""
    require_search()
    if not shutil.which("openssl"):
        pytest.skip("making a certificate needs `openssl`")
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -days 2 -subj /CN=test"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    tls = {"enabled": True, "key": "key", "certificate": "cert"}
    with local_search(
        password=PASSWORD,
        properties={f"xpack.security.http.ssl.{name}": value for name, value in tls.items()},
        files={name: (folder / name).read_bytes() for name in ("key", "cert")},
    ) as server:
        login = {"search_username": "elastic", "search_password": PASSWORD}
        yield search_options(server) | login | {"search_ca_file": folder / "cert"}


@pytest.fixture(scope="module")
def opensearch():
    require_search("opensearch")
    with local_search("opensearch") as server:
        yield search_options(server)
