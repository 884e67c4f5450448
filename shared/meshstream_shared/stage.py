"""The contract between a stage and its two runners."""

from collections.abc import Sequence
from typing import Protocol

from meshstream_shared.work import Work


class Stage(Protocol):
    """Turns a batch of records into a batch of records, and knows nothing of Kafka."""

    def process(self, batch: Sequence[Work]) -> list[Work]:
        """Give one result per record, in order, whatever else is in the batch.

        Raises OutageError when a server that the stage needs is down.
        """
        ...
