"""How the HTTP gateway listens, and how much it and the scoreboard take on."""

from pydantic import BaseModel, Field, SecretStr, field_validator


class GatewaySettings(BaseModel):
    host: str = Field(
        "127.0.0.1", description="The gateway's address. Any but loopback needs a token."
    )
    port: int = Field(8000, ge=0, le=65535, description="The gateway's port; 0 takes a free one.")
    gateway_token: SecretStr | None = Field(
        None, description="What the gateway's callers must send as `Authorization: Bearer`."
    )
    gateway_max_bytes: int = Field(
        10_000_000, ge=1, description="The largest request, and the most that it may unpack to."
    )
    gateway_max_records: int = Field(1_000, ge=1, description="The most records in a request.")
    scoreboard_capacity: int = Field(
        250_000,
        ge=1,
        description="How many scored citations the scoreboard keeps, and as many predictions and "
        "answers that still lack their other half.",
    )

    @field_validator("gateway_token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        text = token.get_secret_value().strip()
        if len(text) < 12 or not (text.isascii() and text.isprintable()):
            raise ValueError("give at least 12 ASCII characters, as `openssl rand -hex 16` does")
        return SecretStr(text)
