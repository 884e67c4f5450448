"""Settings. Each comes from a flag, else from its MESHSTREAM_* variable, else from its default."""

from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.settings.gateway import GatewaySettings
from meshstream_shared.settings.kafka import KafkaSettings
from meshstream_shared.settings.model import ModelSettings
from meshstream_shared.settings.monitoring import MonitoringSettings
from meshstream_shared.settings.outside import OutsideSettings


class Settings(
    BaseSettings, ModelSettings, KafkaSettings, MonitoringSettings, OutsideSettings, GatewaySettings
):
    model_config = SettingsConfigDict(env_prefix="MESHSTREAM_", env_ignore_empty=True)


def load_settings(**flags: Any) -> Settings:
    """The settings under these flags; a flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        # Pydantic's own message repeats the value, which may be a secret.
        faults = (
            f"{fault['loc'][0]} (MESHSTREAM_{str(fault['loc'][0]).upper()}): {fault['msg']}"
            if fault["loc"]
            else fault["msg"]
            for fault in error.errors()
        )
        raise MeshstreamError(f"Bad setting: {'; '.join(faults)}") from None
