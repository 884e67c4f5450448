"""The feeder's folder, and the `place.json` in which release 0.1.0 kept its place there."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec

from meshstream.feeder.history import History, State
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.formats.nlm_order import PubmedFile
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import open_admin


class _Place(msgspec.Struct):
    """`last` is the newest file that both topics had all of; `versions` are those above 1."""

    last: PubmedFile
    versions: dict[str, int] = {}


async def feed_folder(settings: Settings) -> Path:
    """One for these very topics, under whatever address the cluster is reached."""
    async with open_admin(settings) as admin:
        cluster = (await admin.describe_cluster())["cluster_id"]
    digest = hashlib.sha256(str(cluster).encode()).hexdigest()
    return settings.home / "feed" / f"{settings.topic_prefix}-{digest[:8]}"


def adopt_place(folder: Path, history: History, commit: Callable[[], None]) -> None:
    """Move what this machine's file says into the history, and retire the file.

    Left as it was, it would be adopted again whenever the history is deleted to start afresh.
    """
    path = folder / "place.json"
    if not path.exists():
        return
    place = _read_place(path)
    # The mark is there already if a feeder died between the commit and the renaming.
    if history.marks.get("adopted") != place.last:
        _add_to_history(place, history)
        commit()
    path.replace(folder / "place.adopted.json")


def _add_to_history(place: _Place, history: History) -> None:
    history.mark("adopted", place.last)
    start = history.marks.get("start", place.last.following)
    history.mark("start", min(start, place.last.following))
    for topic in history.topics.values():
        oldest_since = min(topic.files, default=place.last)
        # The file does not say where the feeder began, so every earlier one counts as fed.
        for number in range(1, place.last.number + 1):
            if (file := place.last._replace(number=number)) not in topic.files:
                topic.set_state(file, State.STALE if file > oldest_since else State.WHOLE)
        for identifier, version in place.versions.items():
            if version > topic.versions.highest.get(identifier, 1):
                topic.set_version(identifier, version)


def _read_place(path: Path) -> _Place:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Place)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise MeshstreamError(f"{path} is damaged ({error}). Remove it to start afresh.") from error
