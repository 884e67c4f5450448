"""`feed --follow`: NLM's update files into the input topics, in order, as they appear."""

import asyncio
import fcntl
import hashlib
import logging
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from meshstream.feeder.feeding import feed
from meshstream.nlm.mirror import MissingFileError, open_mirror
from meshstream.nlm.pubmed_files import PubmedFolder
from meshstream_shared.errors import MeshstreamError, OutageError
from meshstream_shared.formats.destination import replacing
from meshstream_shared.formats.nlm_order import PubmedFile
from meshstream_shared.formats.reading import read_records
from meshstream_shared.formats.revisions import Versions
from meshstream_shared.runtime.health import monitored, readiness
from meshstream_shared.runtime.logs import configure_logs
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.clients import broker_of, open_admin
from meshstream_shared.streaming.topics import INDEXED, NEW

log = logging.getLogger(__name__)

NAME = "feeder"


class Place(msgspec.Struct):
    """`last` is the newest file that Kafka has all of; `versions` are those above 1 fed so far."""

    last: PubmedFile
    versions: dict[str, int] = {}


def follow(settings: Settings) -> None:
    """Run until a signal, waiting out any absence of Kafka or of NLM."""
    broker_of(settings)
    configure_logs(NAME, settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    metrics = ServiceMetrics(NAME)
    pause = 1.0
    with suppress(KeyboardInterrupt), monitored(NAME, settings):
        while True:
            try:
                catch_up(settings, metrics)
            except (OutageError, MissingFileError) as error:
                readiness.waiting(str(error))
                time.sleep(min(pause, settings.follow_seconds))
                pause = min(2 * pause, settings.follow_seconds)
            else:
                pause = 1
                time.sleep(settings.follow_seconds)


def catch_up(settings: Settings, metrics: ServiceMetrics) -> None:
    """Feed each file that is newer than the saved place. One cut short is fed again whole."""
    folder = settings.home / "feed" / asyncio.run(_destination(settings))
    with _alone_in(folder), open_mirror() as mirror:
        updates = PubmedFolder(mirror, settings, "updates")
        listed = updates.files()
        first = listed[-(settings.follow_last or 0) :][0]
        # Saved at once, or a restart would choose again and pass over the files in between.
        place = _read_place(folder) or _save(Place(first._replace(number=first.number - 1)), folder)
        for file in [each for each in listed if each > place.last]:
            _check_follows(file, place.last, updates.url)
            path = updates.fetch(file, folder)
            readiness.ready()
            place = _save(Place(file, _feed(settings, path, place.versions, metrics)), folder)
            path.unlink()
    readiness.ready()


async def _destination(settings: Settings) -> str:
    """A name for these very topics, under whatever address the cluster is reached."""
    async with open_admin(settings) as admin:
        cluster = (await admin.describe_cluster())["cluster_id"]
    return f"{settings.topic_prefix}-{hashlib.sha256(str(cluster).encode()).hexdigest()[:8]}"


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OutageError("Another `feed --follow` is feeding these topics.") from None
        yield


def _read_place(folder: Path) -> Place | None:
    path = folder / "place.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=Place) if path.exists() else None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise MeshstreamError(f"{path} is damaged ({error}). Remove it to start afresh.") from error


def _save(place: Place, folder: Path) -> Place:
    with replacing(folder / "place.json") as file:
        file.write(msgspec.json.encode(place))
    return place


def _check_follows(file: PubmedFile, last: PubmedFile, url: str) -> None:
    if file.year > last.year:
        log.warning(
            "NLM has a new baseline, for %d. Changes between %s and it are in the baseline alone; "
            "see docs/medline.md.",
            *(file.year, last.name),
        )
    elif file.number != last.number + 1:
        missing = last._replace(number=last.number + 1)
        raise OutageError(f"{url} lacks {missing.name}, and later files must wait for it.")


def _feed(
    settings: Settings, path: Path, highest: dict[str, int], metrics: ServiceMetrics
) -> dict[str, int]:
    def report(fault: str) -> None:
        # A fault with no line in it is the file's, and hides every record after it.
        if fault.startswith(f"{path}: "):
            raise OutageError(fault)
        log.error("Left out: %s", fault)
        metrics.dead_letters.inc()

    records = read_records([path], report)
    # NLM may revise a paper's first version long after it has sent the second.
    versions = Versions(highest)
    sent = feed(settings, records, (NEW, INDEXED), report, versions)
    metrics.records_in.inc(sent[NEW])
    metrics.records_out.inc(sent[NEW])
    log.info("Fed %s: %d records, %d of them also as indexed", path.name, sent[NEW], sent[INDEXED])
    return versions.highest
