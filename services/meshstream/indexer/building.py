"""A new search index from a corpus, which replaces the old one only when it is whole."""

import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from meshstream.indexer.changes import Changes, apply
from meshstream.neighbor_finder.documents import SIMILARITY, mappings
from meshstream.neighbor_finder.server import SearchServer
from meshstream_shared.errors import InputError, MeshstreamError
from meshstream_shared.formats.revisions import Versions
from meshstream_shared.records import InputRecord
from meshstream_shared.runtime.batching import batched

_PER_REQUEST = 500
# Once in use: a replica where there is a second node, and deletions remembered for long enough
# to stop the write of an indexer that had been paused.
_IN_USE = {"refresh_interval": "1s", "auto_expand_replicas": "0-1", "gc_deletes": "1h"}


def current_indexes(server: SearchServer) -> list[str]:
    """What the alias stands for: one index, or none before the first build."""
    with server.explained():
        indexes = server.client.indices.get_alias(index=server.alias, ignore_unavailable=True)
    if server.alias in indexes:
        raise MeshstreamError(
            f"`{server.alias}` is an index on {server.url}, and meshstream needs the name for an "
            "alias. Set MESHSTREAM_SEARCH_INDEX to another."
        )
    return sorted(indexes)


def build_index(
    server: SearchServer, records: Iterable[InputRecord], changes: Changes, shards: int = 1
) -> int:
    """Load the records, move the alias to them, and return how many citations it now has."""
    current_indexes(server)
    name = f"{server.alias}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    settings = {
        "number_of_shards": shards,
        "number_of_replicas": 0,
        "refresh_interval": "-1",
        "similarity": SIMILARITY,
    }
    body = {"settings": settings, "mappings": mappings(changes.term_scheme)}
    with server.explained():
        server.client.indices.create(index=name, body=body)
    try:
        count = _load(server, name, records, changes)
    except BaseException:
        with suppress(MeshstreamError), server.explained():
            server.client.indices.delete(index=name)
        raise
    _swap(server, name)
    return count


def _load(server: SearchServer, name: str, records: Iterable[InputRecord], changes: Changes) -> int:
    versions = Versions()
    current = (record for record in records if not versions.is_superseded(record))
    for some in batched(filter(None, map(changes.of, current)), _PER_REQUEST):
        apply(server, name, some)
    with server.explained():
        server.client.indices.put_settings(index=name, body=_IN_USE)
        server.client.indices.refresh(index=name)
        count: int = server.client.count(index=name)["count"]
    if not count:
        raise InputError(
            "No citation has both text and MeSH headings, so the search index stays as it was."
        )
    return count


def _swap(server: SearchServer, name: str) -> None:
    # One request, so that no search finds the alias missing. Another's index only loses the alias.
    own = re.compile(rf"{re.escape(server.alias)}-\d{{8}}-\d{{6}}-[0-9a-f]{{6}}")
    actions = [{"add": {"index": name, "alias": server.alias}}] + [
        {"remove_index": {"index": old}}
        if own.fullmatch(old)
        else {"remove": {"index": old, "alias": server.alias}}
        for old in current_indexes(server)
    ]
    with server.explained():
        server.client.indices.update_aliases(body={"actions": actions})
