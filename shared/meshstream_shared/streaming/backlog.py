"""How many committed records wait beyond a reader's position.

Offsets overcount, since transaction markers and aborted records take some too. So the log itself
is read, once, though no further into a batch than its header.
"""

import asyncio
from array import array
from bisect import bisect_right
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.consumer.fetcher import READ_COMMITTED
from aiokafka.errors import KafkaError, OffsetOutOfRangeError, for_code
from aiokafka.protocol.fetch import FetchRequest

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_consumer
from meshstream_shared.streaming.record_batches import headers_in

BYTES_PER_COUNT = 8 << 20
_FETCHES_PER_PARTITION = 8


class Waiting(NamedTuple):
    records: int
    exact: bool
    """False while a long backlog is still being counted. `records` is then an upper bound."""


class Backlog:
    """What waits for one reader. Several may share a consumer, which must not be fetching."""

    def __init__(self, consumer: AIOKafkaConsumer, bytes_per_count: int = BYTES_PER_COUNT) -> None:
        self._consumer = consumer
        self._bytes_per_count = bytes_per_count
        self._tallies: dict[TopicPartition, _Tally] = {}

    async def count(self, positions: Mapping[TopicPartition, int]) -> Waiting:
        """The records at or after these offsets. 0 stands for a partition's beginning."""
        firsts = ends = await self._consumer.end_offsets(list(positions))
        if any(positions[each] < end for each, end in ends.items()):
            firsts = await self._consumer.beginning_offsets(list(positions))
        self._tallies = {each: self._tallies.get(each) or _Tally() for each in positions}
        for each, tally in self._tallies.items():
            tally.move(min(max(positions[each], firsts[each]), ends[each]), ends[each])
        behind = {each: tally for each, tally in self._tallies.items() if tally.uncounted}
        share = self._bytes_per_count // max(1, len(behind))
        await asyncio.gather(*(self._read(each, tally, share) for each, tally in behind.items()))
        uncounted = sum(tally.uncounted for tally in behind.values())
        counted = sum(tally.records for tally in self._tallies.values())
        return Waiting(counted + uncounted, exact=not uncounted)

    def occupied(self) -> list[TopicPartition]:
        """The partitions in which the last count found records."""
        return [each for each, tally in self._tallies.items() if tally.records]

    async def _read(self, partition: TopicPartition, tally: "_Tally", budget: int) -> None:
        # One fetch gives no more than one segment of the log.
        for _ in range(_FETCHES_PER_PARTITION):
            log, aborted = await self._fetch(partition, tally.counted_to, budget)
            for end, records in _committed_batches(log, aborted):
                tally.add(end, records)
            budget -= len(log)
            if not log or not tally.uncounted or budget <= 0:
                return

    async def _fetch(
        self, partition: TopicPartition, offset: int, size: int
    ) -> tuple[bytes, list[tuple[int, int]]]:
        """A stretch of the log, and its aborted transactions as producer id and first offset."""
        client = self._consumer._client  # aiokafka's public interface decompresses all it fetches.
        wanted = [(partition.topic, [(partition.partition, offset, size)])]
        request = FetchRequest(0, 0, size, READ_COMMITTED, wanted)
        try:
            response = await client.send(client.cluster.leader_for_partition(partition), request)
            answer = response.to_object()["topics"][0]["partitions"][0]
            if answer["error_code"]:
                raise for_code(answer["error_code"])(partition)
        except KafkaError as error:
            if not (error.retriable or isinstance(error, OffsetOutOfRangeError)):
                raise
            # The leader changed or the log was trimmed just now. The next count starts from that.
            return b"", []
        aborted = answer["aborted_transactions"] or []
        return answer["message_set"] or b"", [
            (each["producer_id"], each["first_offset"]) for each in aborted
        ]


@asynccontextmanager
async def open_backlog(settings: Settings) -> AsyncIterator[Backlog]:
    async with open_consumer(settings) as consumer:
        yield Backlog(consumer)


def _committed_batches(log: bytes, aborted: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """For each batch, the offset that follows it and how many records a reader gets from it."""
    to_come = sorted(aborted, key=lambda transaction: transaction[1], reverse=True)
    aborting: set[int] = set()
    for batch in headers_in(log):
        while to_come and to_come[-1][1] <= batch.last_offset:
            aborting.add(to_come.pop()[0])
        if batch.is_marker:
            aborting.discard(batch.producer)
        is_hidden = batch.is_marker or (batch.is_transactional and batch.producer in aborting)
        yield batch.last_offset + 1, 0 if is_hidden else batch.records


class _Tally:
    """The records of one partition from a position on, as runs of consecutive offsets.

    A run takes 16 bytes. Where compaction has thinned a batch, its records are taken to be its
    last, so a position inside that batch may count some that were read.
    """

    def __init__(self) -> None:
        self._end = 0
        self._restart(0)

    def _restart(self, position: int) -> None:
        self._position = self.counted_to = position
        # Where each run ends, and the records up to there. The first run is behind the position.
        self._run_ends = array("q", [position])
        self._totals = array("q", [0])

    def move(self, position: int, end: int) -> None:
        """Take the reader's position, and the end of what is committed."""
        if not self._position <= position <= self.counted_to <= end:
            self._restart(position)
        self._position, self._end = position, end
        passed = bisect_right(self._run_ends, position) - 1
        del self._run_ends[:passed], self._totals[:passed]

    def add(self, end: int, records: int) -> None:
        """Take the next batch, which ends just before that offset."""
        if end <= self.counted_to:
            return
        records = min(records, end - self.counted_to)
        self.counted_to = end
        if len(self._run_ends) > 1 and end - records == self._run_ends[-1]:
            self._run_ends[-1] = end
            self._totals[-1] += records
        elif records:
            self._run_ends.append(end)
            self._totals.append(self._totals[-1] + records)

    @property
    def records(self) -> int:
        if len(self._run_ends) == 1:
            return 0
        in_first_run = min(self._totals[1] - self._totals[0], self._run_ends[1] - self._position)
        return in_first_run + self._totals[-1] - self._totals[1]

    @property
    def uncounted(self) -> int:
        """The offsets that are still to be read."""
        return max(0, self._end - self.counted_to)
