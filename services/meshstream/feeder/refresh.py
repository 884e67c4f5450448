"""`refresh`: other models' results back into the input topic, unless a later input exists."""

from collections.abc import AsyncIterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass

import msgspec
from aiokafka import ConsumerRecord

from meshstream.steps import STEPS
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.records import Citation, Enriched
from meshstream_shared.runtime.progress import progress
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.heartbeats import roll_call
from meshstream_shared.streaming.latest_inputs import LatestInputs, input_id, scratch_database
from meshstream_shared.streaming.messages import Origin
from meshstream_shared.streaming.resending import Resend, resend
from meshstream_shared.streaming.scanning import Scan
from meshstream_shared.streaming.topics import DEAD_LETTERS, ENRICHED, topic_name

_PREDICTED = set(Enriched.__struct_fields__) - set(Citation.__struct_fields__)


class _Stamp(msgspec.Struct):
    id: str
    model: str


_stamp = msgspec.json.Decoder(_Stamp)
_fields = msgspec.json.Decoder(dict[str, msgspec.Raw])


@dataclass
class Tally:
    """Counts of ids, by their last message in the enriched topic."""

    current: int
    outdated: int
    """From another model."""
    foreign: int
    """Not a result of the stages."""
    sent: int = 0


async def running_model(settings: Settings) -> str:
    """The id of the bundle that new input gets stamped with."""
    first = STEPS[0].name
    models = {beat.model for beat in await roll_call(settings, first)}
    if not models:
        raise MeshstreamError(
            f"No {first} is running on the topics `{topic_name(settings, '*')}`, so there is no "
            "model to refresh with. Start the stages: `meshstream serve all --model DIR`."
        )
    if None in models:
        raise MeshstreamError(
            f"A {first} has not loaded its model yet. Try again once it is ready."
        )
    model, *others = sorted(filter(None, models))
    if others:
        raise MeshstreamError(
            f"The {first}'s replicas run different models: {', '.join([model, *others])}. "
            "Restart them all on the new one first."
        )
    return model


async def refresh(settings: Settings, model: str, dry_run: bool = False) -> Tally:
    with closing(_Results(settings, model)) as results, closing(LatestInputs(settings)) as inputs:
        ends = await results.find()
        tally = results.tally()
        if tally.outdated:
            await _note_later_inputs(settings, inputs, ends)
            with progress("Refreshing", tally.outdated) as advance:
                async for _ in resend(settings, "refresh", results.outdated(), inputs, dry_run):
                    tally.sent += 1
                    advance(1)
    return tally


async def _note_later_inputs(
    settings: Settings, inputs: LatestInputs, results_from: Mapping[int, int]
) -> None:
    """The input topic is trimmed, so a revision may be nowhere but behind a stopped stage.

    A record leaves a topic only once it is in the next, so a search in their order misses none.
    Even an aborted message proves its input, and reading those is never held up by a transaction.
    """
    await inputs.catch_up()
    for topic in [*(step.writes for step in STEPS), DEAD_LETTERS]:
        starts = results_from if topic == ENRICHED else {}
        async for message in Scan(settings, topic, starts, committed_only=False):
            # A letter keeps its input's key, which may be anything.
            identifier = input_id(message) if topic == DEAD_LETTERS else _key(message)
            if identifier and (origin := Origin.carried_by(message)):
                inputs.note(identifier, origin)


def _key(message: ConsumerRecord) -> str:
    return str((message.key or b"").decode(errors="replace"))


class _Results:
    """Where each id's last result is. Until Kafka compacts it, the topic has earlier ones too."""

    def __init__(self, settings: Settings, model: str) -> None:
        self._settings = settings
        self._model = model
        self._database = scratch_database("results (id PRIMARY KEY, part, position, kind)")

    async def find(self) -> Mapping[int, int]:
        """Return where the search stopped."""
        stretch = Scan(self._settings, ENRICHED)
        with progress("Reading the results") as advance:
            async for message in stretch:
                row = (_key(message), message.partition, message.offset, self._kind(message))
                self._database.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", row)
                advance(1)
        return stretch.ends

    def _kind(self, message: ConsumerRecord) -> str:
        if message.value is None:
            return "deleted"
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            stamp = _stamp.decode(message.value)
            if stamp.id == _key(message) and Origin.carried_by(message):
                return "current" if stamp.model == self._model else "outdated"
        return "foreign"

    def tally(self) -> Tally:
        counts = dict(self._database.execute("SELECT kind, count(*) FROM results GROUP BY kind"))
        return Tally(*(counts.get(kind, 0) for kind in ("current", "outdated", "foreign")))

    async def outdated(self) -> AsyncIterator[Resend]:
        query = "SELECT part, position FROM results WHERE id = ? AND kind = 'outdated'"
        async for message in Scan(self._settings, ENRICHED):
            last = self._database.execute(query, (_key(message),)).fetchone()
            if last == (message.partition, message.offset) and (
                origin := Origin.carried_by(message)
            ):
                fields = _fields.decode(message.value)
                given = {name: value for name, value in fields.items() if name not in _PREDICTED}
                yield Resend(_key(message), origin, message.key, msgspec.json.encode(given))

    def close(self) -> None:
        self._database.close()
