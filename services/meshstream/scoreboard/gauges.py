"""The scoreboard's figures for Prometheus: those of real traffic and of the latest simulation."""

from collections.abc import Iterator

from prometheus_client import Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from meshstream.scoreboard.summary import Standing, Summary

SKIPPED = Counter("meshstream_scoreboard_skipped_total", "Messages that could not be scored.")
_WEEKS_SHOWN = 15
# Over fewer citations, micro-F moves by several points from chance alone.
_ENOUGH_FOR_A_TREND = 200
_FAMILIES = {
    "predicted_citations": ("Predictions held.", ()),
    "scored_citations": ("Predictions whose answer has come.", ()),
    "micro_precision_ratio": ("Micro precision over all weeks.", ()),
    "micro_recall_ratio": ("Micro recall over all weeks.", ()),
    "micro_f_ratio": ("Micro-F over all weeks.", ()),
    "week_micro_f_ratio": ("Micro-F of each recent week.", ("week",)),
    "latest_micro_f_ratio": ("Micro-F of the last week that has enough answers to judge.", ()),
}


class ScoreCollector(Collector):
    summary = Summary()

    def collect(self) -> Iterator[GaugeMetricFamily]:
        families = {
            name: GaugeMetricFamily(f"meshstream_scoreboard_{name}", text, labels=["traffic", *by])
            for name, (text, by) in _FAMILIES.items()
        }
        latest = {
            "real" if standing.run is None else "simulated": standing
            for standing in reversed(self.summary.standings)
        }
        for traffic, standing in latest.items():
            for name, labels, value in _samples(standing):
                if value is not None:
                    families[name].add_metric([traffic, *labels], value)
        yield from families.values()


def _samples(standing: Standing) -> Iterator[tuple[str, list[str], float | None]]:
    yield "predicted_citations", [], standing.overall.predicted
    yield "scored_citations", [], standing.overall.scored
    yield "micro_precision_ratio", [], standing.overall.micro_precision
    yield "micro_recall_ratio", [], standing.overall.micro_recall
    yield "micro_f_ratio", [], standing.overall.micro_f
    for week in standing.weeks[-_WEEKS_SHOWN:]:
        yield "week_micro_f_ratio", [week.week], week.micro_f
    if judged := [week for week in standing.weeks if week.scored >= _ENOUGH_FOR_A_TREND]:
        yield "latest_micro_f_ratio", [], judged[-1].micro_f
