"""How services reach Kafka."""

import re
from typing import Literal

from pydantic import BaseModel, Field, FilePath, SecretStr, field_validator

_SERVER = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?")


class KafkaSettings(BaseModel):
    broker: str | None = Field(
        None, description="Kafka's bootstrap servers, as HOST:PORT, separated by commas."
    )
    topic_prefix: str = Field(
        "citations",
        pattern=r"^[A-Za-z0-9._-]{1,200}$",
        description="What the name of every topic and consumer group starts with.",
    )
    partitions: int | None = Field(
        None,
        ge=1,
        description="Partitions of the stages' output topics, and so the most replicas of a stage "
        "that have work. New topics get 3.",
    )
    input_partitions: int | None = Field(
        None, ge=1, description="Partitions of the two input topics. New topics get 1."
    )
    replication: int | None = Field(
        None,
        ge=1,
        description="Copies of each new topic. If not set: 3, or more if that is the cluster's "
        "default, and fewer only in a smaller cluster.",
    )
    batch_size: int = Field(1024, ge=1, description="The most records that a worker takes at once.")
    session_seconds: float = Field(
        10, ge=1, description="How long a worker may be silent before a replica takes its work."
    )
    lost_bundle: str | None = Field(
        None,
        description="A bundle's id whose records are to be dead-lettered, not waited on, "
        "because it is gone for good.",
    )
    kafka_tls: bool | None = Field(
        None,
        description="Reach Kafka over TLS. If not set, a user name or a certificate turns it on.",
    )
    kafka_ca_file: FilePath | None = Field(
        None, description="The authorities to trust, as PEM, in place of the system's."
    )
    kafka_cert_file: FilePath | None = Field(None, description="A client certificate, as PEM.")
    kafka_key_file: FilePath | None = Field(
        None, description="That certificate's unencrypted key, if it is in a file of its own."
    )
    kafka_username: str | None = Field(None, description="The SASL user name.")
    kafka_password: SecretStr | None = Field(None, description="The SASL password.")
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        "PLAIN", description="PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."
    )

    @field_validator("broker")
    @classmethod
    def _check_servers(cls, broker: str | None) -> str | None:
        if broker is None:
            return None
        servers = [server.strip() for server in broker.split(",")]
        for server in servers:
            if not (match := _SERVER.fullmatch(server)) or int(match["port"] or 0) > 65535:
                raise ValueError("give HOST:PORT with no scheme, such as localhost:9092")
        return ",".join(servers)
