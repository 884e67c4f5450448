"""The feeder's folder, and the `place.json` in which release 0.1.0 kept its place there."""

import hashlib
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


async def adopt_place(settings: Settings, history: History) -> None:
    """Add what this machine's file says to the history, once."""
    place = await _read_place(settings)
    if place is None or history.marks.get("adopted") == place.last:
        return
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


async def _read_place(settings: Settings) -> _Place | None:
    path = await feed_folder(settings) / "place.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Place) if path.exists() else None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise MeshstreamError(f"{path} is damaged ({error}). Remove it to start afresh.") from error
