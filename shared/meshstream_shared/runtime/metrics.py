"""What services count. No label carries an id or a heading, so the series stay few."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)
_BY_SERVICE = ["service"]

_RECORDS_IN = Counter("meshstream_records_in_total", "Records taken in.", _BY_SERVICE)
_RECORDS_OUT = Counter("meshstream_records_out_total", "Records handed on.", _BY_SERVICE)
_DEAD_LETTERS = Counter("meshstream_dead_letters_total", "Records set aside.", _BY_SERVICE)
_BATCH = Histogram(
    "meshstream_batch_duration_seconds", "Time spent on one batch.", _BY_SERVICE, buckets=_SECONDS
)
_LATENCY = Histogram(
    "meshstream_latency_seconds",
    "Time from a record's arrival in the input topic until this service handed it on.",
    _BY_SERVICE,
    buckets=_SECONDS,
)
_LAG = Gauge(
    "meshstream_consumer_lag_records", "Records waiting in this replica's partitions.", _BY_SERVICE
)
_FALLBACKS = Counter(
    "meshstream_fallbacks_total", "Records served by a second choice.", ["service", "reason"]
)
_MODEL = Gauge("meshstream_model_info", "The bundle last used.", ["service", "model"])
READY = Gauge("meshstream_ready", "1 while the service can work, 0 while it waits.", _BY_SERVICE)
_own_model: str | None = None


class ServiceMetrics:
    """One service's series. They exist from the start, so that a first increase is seen."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._model: str | None = None
        self.records_in = _RECORDS_IN.labels(service)
        self.records_out = _RECORDS_OUT.labels(service)
        self.dead_letters = _DEAD_LETTERS.labels(service)
        self.batch_seconds = _BATCH.labels(service)
        self.latency_seconds = _LATENCY.labels(service)
        self.lag = _LAG.labels(service)

    def use_model(self, bundle_id: str) -> None:
        """The first that a process names is its own."""
        global _own_model
        _own_model = _own_model or bundle_id
        if self._model not in (None, bundle_id):
            _MODEL.remove(self._service, self._model)
        self._model = bundle_id
        _MODEL.labels(self._service, bundle_id).set(1)


def own_model() -> str | None:
    """The id of the bundle that this process was started with, once it is loaded."""
    return _own_model


def own_lag(service: str) -> int:
    """The records that wait for this replica, as it last counted them."""
    samples = (sample for family in _LAG.collect() for sample in family.samples)
    return int(sum(each.value for each in samples if each.labels["service"] == service))


def count_fallback(service: str, reason: str, records: int = 1) -> None:
    """Count records that a stage served by its second choice. `reason` is one of a fixed few."""
    _FALLBACKS.labels(service, reason).inc(records)
