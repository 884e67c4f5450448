"""How a service reports on itself."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field


class MonitoringSettings(BaseModel):
    metrics_host: str = Field(
        "127.0.0.1", description="Where a service answers /metrics, /healthz and /readyz."
    )
    metrics_port: int = Field(
        0,
        ge=0,
        le=65535,
        description="Their port; 0 takes any free one. Services started together count up from it.",
    )
    metrics_targets: Path | None = Field(
        None, description="A folder where each service lists its port, for Prometheus's file_sd."
    )
    log_format: Literal["text", "json"] = Field("text", description="`text` or `json`.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="`debug`, `info`, `warning` or `error`."
    )
