"""An indexed citation as a search server holds it.

The server gets the tokenizer's own terms, so it needs no analyzer beyond splitting at spaces and
scores what the embedded index scores. It keeps headings as UIs, which outlive any one bundle.
"""

from collections.abc import Sequence
from typing import Any

from meshstream.neighbor_finder.bm25 import K1, B, Bm25
from meshstream_shared.search.identity import NO_FINGERPRINT, fingerprints
from meshstream_shared.work import Work

SIMILARITY = {"bm25": {"type": "BM25", "k1": K1, "b": B}}
MAPPINGS = {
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
        "prints": {"type": "keyword", "doc_values": False},
    },
}


def document(work: Work, uis: Sequence[str]) -> dict[str, Any]:
    return {
        "id": work.citation.id,
        "mesh": uis,
        "terms": Bm25().terms(work),
        "prints": prints(work),
    }


def prints(work: Work) -> list[str]:
    """A document that has one of these is the citation itself."""
    parts = enumerate(fingerprints(work))
    return [f"{part}:{each:x}" for part, each in parts if each != NO_FINGERPRINT]
