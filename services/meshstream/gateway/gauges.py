"""The page's counts for Prometheus. A stage with no worker has nobody else to report them."""

from collections.abc import Callable, Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from meshstream.gateway.views import StageState


class StageCollector(Collector):
    def __init__(self, current_stages: Callable[[], list[StageState]]) -> None:
        self._current_stages = current_stages

    def collect(self) -> Iterator[GaugeMetricFamily]:
        waiting = GaugeMetricFamily(
            "meshstream_stage_waiting_records",
            "Records that wait for a stage, whether or not it has a worker.",
            labels=["service"],
        )
        stalled = GaugeMetricFamily(
            "meshstream_stage_stalled_seconds",
            "The longest that a record has been next in its partition.",
            labels=["service"],
        )
        for stage in self._current_stages():
            waiting.add_metric([stage.name], stage.lag)
            stalled.add_metric([stage.name], stage.stalled_seconds)
        yield from (waiting, stalled)
