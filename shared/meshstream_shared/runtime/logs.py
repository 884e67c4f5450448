"""A service's log, on standard error, as text or as one JSON object a line."""

import json
import logging
from datetime import UTC, datetime

from meshstream_shared.settings import Settings

# At their lower levels these write out whole messages, or URLs that hold keys.
_TALKATIVE = ("elastic_transport", "elasticsearch", "httpcore", "httpx", "opensearch", "urllib3")


class JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def configure_logs(service: str, settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        JsonFormatter(service)
        if settings.log_format == "json"
        else logging.Formatter(f"%(asctime)s %(levelname)-7s {service}: %(message)s")
    )
    logging.basicConfig(level=settings.log_level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for library in _TALKATIVE:
        logging.getLogger(library).setLevel(logging.ERROR)
    # aiokafka reports every retry, ten times a second; a service reports an outage once.
    debugging = settings.log_level == "debug"
    logging.getLogger("aiokafka").setLevel(logging.INFO if debugging else logging.CRITICAL)
