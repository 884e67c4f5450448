"""Publishing from a source that blocks, such as a file or a pipe."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse

from anyio.from_thread import start_blocking_portal

from meshstream_shared.errors import RecordError
from meshstream_shared.formats.revisions import Versions
from meshstream_shared.records import InputRecord
from meshstream_shared.settings import Settings
from meshstream_shared.streaming.publishing import open_publisher
from meshstream_shared.streaming.topics import NEW


def feed(
    settings: Settings,
    records: Iterable[InputRecord],
    to: Sequence[str] = (NEW,),
    on_fault: Callable[[str], None] | None = None,
    versions: Versions | None = None,
) -> Counter[str]:
    """Deliver the records in order, and return how many each topic took.

    `on_fault` hears of each record that is too large for Kafka; without it, one ends the feed.
    A paper's version that is lower than one already sent, or noted in `versions`, is left out.
    """
    # The client has a thread of its own, so that it sends while this one waits for input.
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(open_publisher(settings)) as publisher,
    ):
        for record in filterfalse((versions or Versions()).is_superseded, records):
            try:
                portal.call(publisher.send, record, to)
            except RecordError as error:
                if on_fault is None:
                    raise
                on_fault(f"Record {record.id}: {error}")
    return publisher.delivered
