"""Whether an input is still the last one for its id."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress

from aiokafka import ConsumerRecord

from meshstream_shared.errors import RecordError
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.messages import Origin, read_input
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import NEW


def input_id(message: ConsumerRecord) -> str | None:
    """None if the message is no readable input, and so revises nothing."""
    with suppress(RecordError):
        return read_input(message.key, message.value).id
    return None


def scratch_database(table: str) -> sqlite3.Connection:
    """SQLite keeps a few megabytes of it in memory, and the rest in a file that it removes."""
    database = sqlite3.connect("")
    database.execute(f"CREATE TABLE {table} WITHOUT ROWID")
    return database


class LatestInputs:
    """Each id's highest offset and latest time in each input partition, from `starts` on."""

    def __init__(self, settings: Settings, starts: Mapping[int, int] | None = None) -> None:
        self.searched = dict(starts or {})
        """Where, in each partition, the next search goes on from."""
        self._settings = settings
        self._database = scratch_database(
            "inputs (id, part, position, received, PRIMARY KEY (id, part))"
        )

    async def catch_up(self) -> None:
        """Note what has been committed to the input topic since the last call."""
        stretch = Scan(self._settings, NEW, self.searched)
        async for message in stretch:
            if identifier := input_id(message):
                self.note(identifier, Origin.at(message))
        self.searched = stretch.ends

    def note(self, identifier: str, origin: Origin) -> None:
        self._database.execute(
            "INSERT INTO inputs VALUES (?, ?, ?, ?) ON CONFLICT (id, part) DO UPDATE "
            "SET position = max(position, excluded.position), "
            "received = max(received, excluded.received)",
            (identifier, *origin),
        )

    def has_later(self, identifier: str, than: Origin) -> bool:
        """Between partitions only time can tell, and a tie counts as later.

        Within one, time counts too, since a topic that was made again restarts its offsets.
        """
        rows = self._database.execute(
            "SELECT part, position, received FROM inputs WHERE id = ?", (identifier,)
        )
        return any(
            (offset > than.offset or received > than.received_ms)
            if partition == than.partition
            else received >= than.received_ms
            for partition, offset, received in rows
        )

    def close(self) -> None:
        self._database.close()
