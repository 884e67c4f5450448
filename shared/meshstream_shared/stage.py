"""The contract between a stage and its two runners."""

from collections.abc import Sequence
from typing import Protocol, Self

from meshstream_shared.bundle import Bundle
from meshstream_shared.settings import Settings
from meshstream_shared.work import Work


class Stage(Protocol):
    """Turns a batch of records into a batch of records, and knows nothing of Kafka."""

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self: ...

    def process(self, batch: Sequence[Work]) -> list[Work]:
        """Give one result per record, in order, whatever else is in the batch.

        Raises OutageError when a server that the stage needs is down.
        """
        ...
