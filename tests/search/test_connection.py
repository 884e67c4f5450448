"""What can be shown without a search server."""

import subprocess
import sys

import pytest

from deploy.local.kafka import free_ports
from meshstream import Pipeline
from meshstream_shared.errors import MeshstreamError, OutageError

HERE = "http://127.0.0.1:9"


@pytest.mark.parametrize("engine", ["elasticsearch", "opensearch"])
def test_a_server_that_is_down_is_an_outage(bundle, engine):
    url = f"http://127.0.0.1:{free_ports(1)[0]}"
    pipeline = Pipeline.load(bundle, search_url=url, search_engine=engine)
    with pytest.raises(OutageError, match=f"Cannot reach the search server at {url}: .*refused"):
        pipeline.annotate({"title": "Tamoxifen"})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"search_url": "127.0.0.1:9200"}, "starts with http"),
        ({"search_url": "http://elastic:hunter2@127.0.0.1:9200"}, "settings of their own"),
        ({"search_url": HERE, "search_password": "hunter2"}, "both"),
        ({"search_url": HERE, "search_index": "*"}, "MESHSTREAM_SEARCH_INDEX"),
        ({"search_url": HERE, "search_ca_file": __file__}, "not https"),
        ({"search_url": HERE, "search_engine": "opensearch", "search_api_key": "hunter2"}, "API"),
    ],
)
def test_bad_settings_are_refused_before_any_request(bundle, settings, cause):
    with pytest.raises(MeshstreamError, match=cause) as raised:
        Pipeline.load(bundle, **settings)
    assert "hunter2" not in str(raised.value)


def test_no_client_is_imported_until_it_is_switched_on(bundle):
    program = f"""
import sys
from meshstream.neighbor_finder import NeighborFinder
from meshstream.prc_fetcher import PrcFetcher
from pathlib import Path
from meshstream_shared.bundle import Bundle
from meshstream_shared.settings import load_settings
for stage in (NeighborFinder, PrcFetcher):
    stage.load(Bundle(Path({str(bundle)!r})), load_settings())
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"elasticsearch", "opensearchpy", "httpx", "Bio"} & set(modules)
