"""How services reach Kafka."""

from pydantic import BaseModel, Field


class KafkaSettings(BaseModel):
    broker: str | None = Field(None, description="Kafka's bootstrap servers, as HOST:PORT.")
    topic_prefix: str = Field("citations", description="What every topic's name starts with.")
