"""What each input topic has had, as every feeder records it in the compacted topic `feeds`.

| Key                | Value                                                    |
| `TOPIC file NAME`  | The `State` of one of NLM's files                        |
| `TOPIC version ID` | A paper's highest version, where that is above 1         |
| `follow start`     | The first file that `feed --follow` must not pass over   |
| `follow adopted`   | The last file of the `place.json` that it has taken over |
"""

from collections.abc import Collection
from enum import StrEnum
from typing import Literal, Self, TypeAlias

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.formats.nlm_order import PubmedFile, in_spans
from meshstream_shared.formats.revisions import Versions
from meshstream_shared.records import Citation, InputRecord
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import FEEDS, INPUTS, topic_name

Entries: TypeAlias = dict[str, str | None]
"""Messages for the topic `feeds`. None is a tombstone."""
Mark: TypeAlias = Literal["start", "adopted"]


class State(StrEnum):
    WHOLE = "whole"
    PARTIAL = "partial"
    """It has been begun, and never finished."""
    STALE = "stale"
    """Older records have been sent since, so the topic is behind until it is fed again."""


class TopicHistory:
    """One topic's files and versions. Each change is also noted in `unsaved`."""

    def __init__(self, topic: str, name: str, unsaved: Entries) -> None:
        self.files: dict[PubmedFile, State] = {}
        self.versions = Versions()
        self._topic = topic
        self._name = name
        self._unsaved = unsaved

    def admits(self, record: InputRecord) -> bool:
        """Note the record, unless the topic has had a higher version."""
        if isinstance(record, Citation) and record.version is None:
            return True  # An export or a correction is of the paper as it stands.
        before = self.versions.highest.get(record.id)
        if self.versions.is_superseded(record):
            return False
        if (after := self.versions.highest.get(record.id)) != before:
            self.set_version(record.id, after)
        return True

    def set_version(self, identifier: str, version: int | None) -> None:
        if version:
            self.versions.highest[identifier] = version
        self._unsaved[f"{self._topic} version {identifier}"] = str(version) if version else None

    def set_state(self, file: PubmedFile, state: State) -> None:
        if self.files.get(file) is not state:
            self.files[file] = state
            self._unsaved[f"{self._topic} file {file.name}"] = state

    def begin(self, file: PubmedFile) -> None:
        for later in [each for each in self.files if each > file]:
            self.set_state(later, State.STALE)
        # A file's last records may revise or delete its first, so it can undo itself too.
        first_time = self.files.get(file, State.PARTIAL) is State.PARTIAL
        self.set_state(file, State.PARTIAL if first_time else State.STALE)

    def missing_from(self, run: Collection[PubmedFile]) -> list[PubmedFile]:
        """The files that the topic would be behind on after this run, oldest first."""
        if not run:
            return []
        first, year = min(run), max(run).year
        # NLM withdraws a year's files, so those that are stale cannot hold up the next year's.
        return sorted(
            file
            for file in self.files.keys() - set(run)
            if file > first or (self.files[file] is State.STALE and file.year == year)
        )

    def check(self, run: Collection[PubmedFile]) -> None:
        if not (missing := self.missing_from(run)):
            return
        if missing[0] < min(run):
            raise MeshstreamError(f"{self.unfinished(missing)} Nothing was sent.")
        raise MeshstreamError(
            f"{self._name} has had {in_spans(missing)}, and feeding {min(run).name} now would "
            "undo revisions and deletions. Nothing was sent. Give the newer files too, which "
            "`meshstream download` fetches, or leave the older out. To apply a new model, run "
            "`meshstream refresh`."
        )

    def unfinished(self, stale: Collection[PubmedFile]) -> str:
        return (
            f"A feed of older files stopped short, and left {self._name} behind. "
            f"Feed these again, in one run with any later ones: {in_spans(stale)}."
        )


class History:
    def __init__(self, settings: Settings) -> None:
        self.unsaved: Entries = {}
        self.marks: dict[str, PubmedFile] = {}
        self.topics = {
            topic: TopicHistory(topic, topic_name(settings, topic), self.unsaved)
            for topic in INPUTS
        }

    @classmethod
    async def load(cls, settings: Settings) -> Self:
        history = cls(settings)
        async for message in Scan(settings, FEEDS):
            try:
                history._restore((message.key or b"").decode(), (message.value or b"").decode())
            except (ValueError, KeyError) as error:
                raise MeshstreamError(
                    f"{message.topic} has a message at offset {message.offset} that is not a "
                    "feeder's. Delete the topic to have the feeders forget what they have sent."
                ) from error
        return history

    def mark(self, name: Mark, file: PubmedFile) -> None:
        if self.marks.get(name) != file:
            self.marks[name] = file
            self.unsaved[f"follow {name}"] = file.name

    def _restore(self, key: str, value: str) -> None:
        match key.split(" ", 2):
            case [topic, "version", identifier] if value:
                self.topics[topic].versions.highest[identifier] = int(value)
            case [topic, "version", identifier]:
                self.topics[topic].versions.highest.pop(identifier, None)
            case [topic, "file", name] if file := PubmedFile.named(name):
                self.topics[topic].files[file] = State(value)
            case ["follow", mark] if file := PubmedFile.named(value):
                self.marks[mark] = file
            case _:
                raise ValueError(key)
