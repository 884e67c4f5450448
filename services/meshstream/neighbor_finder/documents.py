"""An indexed citation as a search server holds it.

The server gets the tokenizer's own terms, so it needs no analyzer beyond splitting at spaces and
scores what the embedded index scores. It keeps headings as UIs, which outlive any one bundle.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from meshstream.neighbor_finder.bm25 import K1, B, Bm25
from meshstream.neighbor_finder.server import SearchServer
from meshstream_shared.errors import OutageError
from meshstream_shared.search.identity import NO_FINGERPRINT, fingerprints
from meshstream_shared.work import Work

SIMILARITY = {"bm25": {"type": "BM25", "k1": K1, "b": B}}
_MAPPINGS = {
    "dynamic": False,
    # Never read back, and most of the index's size if kept.
    "_source": {"excludes": ["terms", "prints"]},
    "properties": {
        "terms": {
            "type": "text",
            "analyzer": "whitespace",
            "index_options": "freqs",
            "similarity": "bm25",
        },
        # The citation's fingerprints, under the name that existing indexes have them by.
        "prints": {"type": "keyword", "doc_values": False},
    },
}
# Release 0.1 had only this scheme, and did not record it.
_UNRECORDED_TERM_SCHEME = "light-stems"


def mappings(term_scheme: str) -> dict[str, Any]:
    return _MAPPINGS | {"_meta": {"term_scheme": term_scheme}}


def check_index(server: SearchServer, term_scheme: str) -> None:
    """For a writer. One who only searches may not read the mapping, and checks the hits instead."""
    with server.explained():
        indexes = server.client.indices.get_mapping(index=server.alias)
    for name in indexes:
        check_term_scheme(server, indexes[name]["mappings"].get("_meta", {}), term_scheme)


def check_term_scheme(server: SearchServer, stored: Mapping[str, Any], term_scheme: str) -> None:
    """Refuse other terms than the model's. It is an outage, since no record is to blame."""
    if (built_with := stored.get("term_scheme", _UNRECORDED_TERM_SCHEME)) != term_scheme:
        raise OutageError(
            f"The index `{server.alias}` on {server.url} holds terms of the scheme "
            f"`{built_with}`, and the model's are `{term_scheme}`. Run `meshstream index` "
            "with this model."
        )


def document(work: Work, uis: Sequence[str], term_scheme: str) -> dict[str, Any]:
    return {
        "id": work.citation.id,
        "mesh": uis,
        "terms": Bm25().terms(work),
        "term_scheme": term_scheme,
        "prints": fingerprint_keywords(work),
    }


def fingerprint_keywords(work: Work) -> list[str]:
    """A document that has one of these is the citation itself."""
    parts = enumerate(fingerprints(work))
    return [f"{part}:{each:x}" for part, each in parts if each != NO_FINGERPRINT]
