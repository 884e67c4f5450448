"""A Work as the msgpack map that the topics between the stages carry.

Workers are upgraded one at a time, so a record may come from an older or a newer release, and go
on to either. A key therefore never changes its meaning, and one that is not known is passed on.

That holds for the map's top-level keys only: an older worker drops a new field inside a value that
it knows, such as the citation or a heading.
"""

from msgspec import NODEFAULT, Raw, msgpack, structs

from meshstream_shared.errors import RecordError
from meshstream_shared.work import Neighborhood, Work

# Release 0.1 has these two neighborhoods as keys of the map. Its ranker would take them for empty
# if they moved into `neighborhoods`, where those of later sources are.
_TOP_LEVEL_SOURCES = ("bm25", "prc")

_FIELDS = [field for field in structs.fields(Work) if field.name != "unknown"]
_DEFAULTS = {
    field.name: field.default if field.default_factory is NODEFAULT else field.default_factory()
    for field in _FIELDS
}
_TYPES = {field.name: field.type for field in _FIELDS} | dict.fromkeys(
    _TOP_LEVEL_SOURCES, Neighborhood
)
_DECODERS = [(name, msgpack.Decoder(kind).decode) for name, kind in _TYPES.items()]
_decode_map = msgpack.Decoder(dict[str, Raw]).decode
_encode = msgpack.Encoder().encode


def pack_work(work: Work) -> bytes:
    fields = structs.asdict(work)
    unknown = fields.pop("unknown")
    nested = fields["neighborhoods"] = dict(work.neighborhoods)
    top_level = {name: nested.pop(name) for name in _TOP_LEVEL_SOURCES if name in nested}
    filled = {name: value for name, value in fields.items() if value != _DEFAULTS[name]}
    return _encode(filled | top_level | unknown)


def unpack_work(message: bytes) -> Work:
    packed = _decode_map(message)
    if "citation" not in packed:
        raise RecordError("the record holds no citation")
    fields = {name: decode(packed.pop(name)) for name, decode in _DECODERS if name in packed}
    top_level = {name: fields.pop(name) for name in _TOP_LEVEL_SOURCES if name in fields}
    neighborhoods = top_level | fields.pop("neighborhoods", {})
    return Work(**fields, neighborhoods=neighborhoods, unknown=packed)
