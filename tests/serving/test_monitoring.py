import json
import logging

import httpx
import pytest

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.runtime import health
from meshstream_shared.runtime.health import Readiness, monitored
from meshstream_shared.runtime.logs import JsonFormatter
from meshstream_shared.runtime.metrics import ServiceMetrics, count_fallback
from meshstream_shared.settings import load_settings


def test_a_service_is_ready_only_while_no_concern_is_open(monkeypatch):
    readiness = Readiness()
    monkeypatch.setattr(health, "readiness", readiness)
    with monitored("example", load_settings()) as address:

        def state():
            answer = httpx.get(f"http://{address}/readyz")
            gauge = 'meshstream_ready{service="example"} 1.0'
            assert (gauge in httpx.get(f"http://{address}/metrics").text) == answer.is_success
            return answer.status_code, answer.text.strip()

        assert state() == (503, "Starting.")
        readiness.waiting("No broker.", "kafka")
        readiness.ready("stage")
        assert state() == (503, "No broker.")
        readiness.ready("kafka")
        assert state() == (200, "ready")


def test_a_service_lists_itself_for_prometheus_while_it_runs(tmp_path):
    with monitored("example", load_settings(metrics_targets=tmp_path)) as address:
        (path,) = tmp_path.iterdir()
        assert json.loads(path.read_text()) == [{"targets": [address]}]
    assert not path.exists()


def test_a_port_in_use_is_explained():
    with monitored("first", load_settings()) as address:
        taken = load_settings(metrics_port=address.partition(":")[2])
        with pytest.raises(MeshstreamError, match="METRICS_PORT"), monitored("second", taken):
            pass


def test_fallbacks_and_only_the_current_bundle_are_shown():
    metrics = ServiceMetrics("example")
    metrics.use_model("old-bundle")
    metrics.use_model("new-bundle")
    count_fallback("example", "no_pmid", 3)
    with monitored("example", load_settings()) as address:
        text = httpx.get(f"http://{address}/metrics").text
    assert 'meshstream_fallbacks_total{reason="no_pmid",service="example"} 3.0' in text
    assert 'meshstream_model_info{model="new-bundle",service="example"} 1.0' in text
    assert "old-bundle" not in text


def test_a_json_log_entry_is_one_line_even_with_a_traceback():
    error = ValueError("two\nlines")
    record = logging.LogRecord(
        "x", logging.ERROR, "", 0, "%s", ("a\nb",), (ValueError, error, None)
    )
    (line,) = JsonFormatter("ranker").format(record).splitlines()
    entry = json.loads(line)
    assert (entry["level"], entry["service"], entry["message"]) == ("error", "ranker", "a\nb")
    assert "two\nlines" in entry["exception"]
