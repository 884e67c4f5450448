"""Dead letters back into the input topic, unless that would undo a later revision.

Replay keeps no state. A replayed record is itself a later input, so a second run passes it over.
"""

from collections.abc import AsyncIterator, Collection
from contextlib import closing
from enum import StrEnum

from meshstream_shared.settings import Settings
from meshstream_shared.streaming.dead_letters import DeadLetter
from meshstream_shared.streaming.latest_inputs import LatestInputs, input_id
from meshstream_shared.streaming.messages import Origin
from meshstream_shared.streaming.resending import Resend, resend
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import DEAD_LETTERS, NEW


class Verdict(StrEnum):
    REPLAYED = "replayed"
    SUPERSEDED = "superseded"
    """The input topic has a later record or deletion for the id, perhaps an earlier replay."""
    UNREADABLE = "unreadable"
    EXPIRED = "expired"
    """The input topic no longer reaches back to it, so a later revision cannot be ruled out."""


async def letters(settings: Settings) -> AsyncIterator[DeadLetter]:
    async for message in Scan(settings, DEAD_LETTERS):
        yield DeadLetter.read(message)


async def replay(settings: Settings, dry_run: bool = False) -> dict[str, Verdict]:
    """Return the verdict on each letter, by its place."""
    origins = {each.place: each.origin async for each in letters(settings)}
    verdicts = await _replay(settings, set(filter(None, origins.values())), dry_run)
    return {
        place: verdicts[origin] if origin else Verdict.UNREADABLE
        for place, origin in origins.items()
    }


async def _replay(
    settings: Settings, origins: Collection[Origin], dry_run: bool
) -> dict[Origin, Verdict]:
    verdicts = dict.fromkeys(origins, Verdict.EXPIRED)
    if not origins:
        return verdicts
    starts = {origin.partition: origin.offset for origin in sorted(origins, reverse=True)}

    async def originals() -> AsyncIterator[Resend]:
        """The input topic has each record as it was sent, however it was mangled afterwards."""
        async for message in Scan(settings, NEW, starts):
            if (origin := Origin.at(message)) not in verdicts:
                continue
            identifier = input_id(message)
            verdicts[origin] = Verdict.SUPERSEDED if identifier else Verdict.UNREADABLE
            if identifier:
                yield Resend(identifier, origin, message.key, message.value)

    # One partition's offsets say nothing of where a letter from another has its revisions.
    with closing(LatestInputs(settings, starts if len(starts) == 1 else None)) as inputs:
        async for sent in resend(settings, "replay", originals(), inputs, dry_run):
            verdicts[sent.origin] = Verdict.REPLAYED
    return verdicts
