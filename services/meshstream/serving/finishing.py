"""The ranker's long lists, which reach the last stage as the JSON that its result will hold.

That stage reads none of them. To unpack them and write them again would add a quarter to its work.
"""

from msgspec import Raw, json
from msgspec.structs import replace

from meshstream_shared.records import Predictions
from meshstream_shared.work import Work

_LISTS = ("headings", "related", "supplementary_concepts", "candidates")
_EMPTIED = {name: getattr(Predictions(), name) for name in _LISTS}

_encode = json.Encoder().encode
_decode_lists = json.Decoder(dict[str, Raw]).decode


def with_lists_finished(work: Work) -> Work:
    lists = {name: value for name in _LISTS if (value := getattr(work, name)) is not None}
    return replace(work, **_EMPTIED, finished_lists=_encode(lists))


def result_of(work: Work) -> bytes:
    """The public record as JSON, whether or not its lists were finished before."""
    lists = _decode_lists(work.finished_lists) if work.finished_lists else {}
    return _encode(replace(work.enriched(), **lists))
