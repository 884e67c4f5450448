"""What the gateway has seen of the stream, wherever the stages run."""

import asyncio
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from itertools import islice

from meshstream.gateway.listeners import Listeners
from meshstream.gateway.meter import Meter
from meshstream.gateway.views import Latest, Snapshot
from meshstream_shared.formats.tagged import by_kind, concepts_of, study_types_of
from meshstream_shared.formats.writers.wording import as_indexed
from meshstream_shared.records import Enriched, OutputRecord

_LATEST_SHOWN = 6
# The others take the places of those that are deleted.
_LATEST_KEPT = 30
LONGEST_TEXT = 300


class Live(ABC):
    def __init__(self) -> None:
        self.listeners = Listeners()
        self.following = asyncio.Event()
        """Set once no further result can be missed."""
        self._enriched = Meter()
        self._latest: OrderedDict[str, Enriched] = OrderedDict()

    @abstractmethod
    async def run(self) -> None:
        """Keep the figures current, until cancelled."""

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    def _saw(self, records: Sequence[OutputRecord]) -> None:
        self.listeners.tell(records)
        for record in records:
            self._latest.pop(record.id, None)
            if isinstance(record, Enriched):
                self._latest[record.id] = record
            if len(self._latest) > _LATEST_KEPT:
                self._latest.popitem(last=False)

    def _newest(self) -> list[Latest]:
        return [_brief(each) for each in islice(reversed(self._latest.values()), _LATEST_SHOWN)]


def _brief(record: Enriched) -> Latest:
    mentions = (mention.text for mention in record.malignancies if not mention.negated)
    topics = [each for each in by_kind(record) if each.major or not each.check_tag][:4]
    return Latest(
        id=record.id,
        title=(record.title or record.abstract)[:LONGEST_TEXT],
        headings=[heading.name for heading in topics],
        indexing=list(map(as_indexed, topics)),
        study_types=[each.name for each in study_types_of(record)[:2]],
        supplementary_concepts=[each.name for each in concepts_of(record)[:2]],
        malignancies=list({text.casefold(): text[:LONGEST_TEXT] for text in mentions}.values())[:2],
        unreadable=record.unreadable,
    )
