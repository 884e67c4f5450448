"""How the HTTP gateway listens."""

from pydantic import BaseModel, Field


class GatewaySettings(BaseModel):
    port: int = Field(8000, ge=0, le=65535, description="The gateway's port.")
