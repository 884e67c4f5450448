"""A Work as the msgpack map that the topics between the stages carry.

Workers are upgraded one at a time, so a record may come from an older or a newer release, and go
on to either. A key therefore never changes its meaning, and one that is not known is passed on.
A key may be left out only of the records whose bundle the releases that read it cannot run.

That holds for the map's top-level keys only: an older worker drops a new field inside a value that
it knows, such as the citation or a heading.
"""

from msgspec import Raw, msgpack
from msgspec.structs import replace

from meshstream_shared.work import Neighborhood, Work

# Release 0.1 has these two neighborhoods as keys of the map.
_TOP_LEVEL_SOURCES = ("bm25", "prc")
_OWN_KEYS = set(Work.__struct_fields__)

_decode_work = msgpack.Decoder(Work).decode
_decode_neighborhood = msgpack.Decoder(Neighborhood).decode
_decode_map = msgpack.Decoder(dict[str, Raw]).decode
_encode = msgpack.Encoder().encode


def pack_work(work: Work) -> bytes:
    if not work.unknown:
        return _encode(work)
    return _encode(_decode_map(_encode(replace(work, unknown={}))) | work.unknown)


def pack_as_first_released(work: Work) -> bytes:
    """With its neighborhoods where a worker of release 0.1 looks for them."""
    nested = dict(work.neighborhoods)
    top_level = {name: nested.pop(name) for name in _TOP_LEVEL_SOURCES if name in nested}
    return _encode(_decode_map(pack_work(replace(work, neighborhoods=nested))) | top_level)


def unpack_work(message: bytes) -> Work:
    work, packed = _decode_work(message), _decode_map(message)
    if packed.keys() <= _OWN_KEYS:
        return work
    others = {key: value for key, value in packed.items() if key not in _OWN_KEYS}
    top_level = {
        name: _decode_neighborhood(others.pop(name))
        for name in _TOP_LEVEL_SOURCES
        if name in others
    }
    return replace(work, neighborhoods=top_level | work.neighborhoods, unknown=others)
