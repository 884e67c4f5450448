"""What the gateway has seen of the stream, wherever the stages run."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence

from meshstream.gateway.listeners import Listeners
from meshstream.gateway.meter import Meter
from meshstream.gateway.views import Latest, Snapshot
from meshstream_shared.records import Enriched, OutputRecord

_LATEST_SHOWN = 6
LONGEST_TEXT = 300


class Live(ABC):
    def __init__(self) -> None:
        self.listeners = Listeners()
        self.following = asyncio.Event()
        """Set once no further result can be missed."""
        self._enriched = Meter()
        self._latest: deque[Latest] = deque(maxlen=_LATEST_SHOWN)

    @abstractmethod
    async def run(self) -> None:
        """Keep the figures current, until cancelled."""

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    def _saw(self, records: Sequence[OutputRecord]) -> None:
        self.listeners.tell(records)
        enriched = [record for record in records if isinstance(record, Enriched)]
        self._enriched.total += len(enriched)
        self._latest.extendleft(map(_brief, enriched[-_LATEST_SHOWN:]))


def _brief(record: Enriched) -> Latest:
    mentions = (mention.text for mention in record.malignancies if not mention.negated)
    return Latest(
        record.id,
        (record.title or record.abstract)[:LONGEST_TEXT],
        [heading.name for heading in record.headings if not heading.check_tag][:4],
        list({text.casefold(): text[:LONGEST_TEXT] for text in mentions}.values())[:2],
    )
