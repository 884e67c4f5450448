"""BM25 neighbors from a search server."""

from collections import Counter
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import numpy as np
from msgspec.structs import replace

from meshstream.neighbor_finder.bm25 import Bm25
from meshstream.neighbor_finder.documents import fingerprint_keywords, scheme_of
from meshstream.neighbor_finder.server import SearchServer, ndjson
from meshstream_shared.arrays.lexicon import Tokens
from meshstream_shared.errors import OutageError
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.runtime.batching import batched
from meshstream_shared.search.stage import Searcher
from meshstream_shared.search.term_schemes import OLDER_TERMS
from meshstream_shared.work import Neighborhood, Work

# As in the embedded index, the heaviest terms nominate a shortlist and the whole query scores it.
NOMINATING_TERMS = 25
SHORTLIST = 100
# Lucene refuses a query of more than 1,024 tokens, and cuts a longer token than 255 into several.
_MOST_TOKENS = 700
_MOST_REPEATS = 20
_LONGEST_TERM = 127  # each character may be two of Java's
_SEARCHES_PER_REQUEST = 64
_WANTED = [
    f"responses.{path}"
    for path in (
        "status",
        "error",
        "timed_out",
        "_shards.failed",
        "hits.hits._score",
        "hits.hits._source",
    )
]


class RemoteIndex:
    """`embedded` only says which terms are rare. The scores are the server's own."""

    def __init__(self, server: SearchServer, embedded: Searcher, vocabulary: Vocabulary) -> None:
        self._server = server
        self._term_scheme = self._index_scheme = embedded.term_scheme
        self._lexicon = embedded.index.lexicon
        # An unknown term is number -1, and as rare as any.
        self._idf = np.append(embedded.index.idf, embedded.index.idf.max(initial=1))
        self._row_of = vocabulary.row_of

    def search(self, batch: Sequence[Work], count: int) -> list[Neighborhood]:
        found: list[Neighborhood] = []
        for some in batched(batch, _SEARCHES_PER_REQUEST):
            replies = self._replies(some, count)
            # Terms of another scheme may match nothing at all, and then any document can tell.
            hits = [hit for reply in replies for hit in _hits(reply)]
            hits = hits or _hits(self._ask([{}, {"size": 1, "track_total_hits": False}])[0])
            schemes = {scheme_of(hit["_source"]) for hit in hits}
            if others := schemes - {self._index_scheme}:
                self._adopt(min(others))
                replies = self._replies(some, count)
            found += map(self._neighborhood, replies)
        return found

    def _adopt(self, scheme: str) -> None:
        """An older index is searched with the terms that it was built with."""
        if scheme != self._term_scheme and (self._term_scheme, scheme) not in OLDER_TERMS:
            # An outage, since no record is to blame.
            raise OutageError(
                f"The index `{self._server.alias}` on {self._server.url} holds terms of the scheme "
                f"`{scheme}`, and the model's are `{self._term_scheme}`. Run `meshstream index` "
                "with this model."
            )
        self._index_scheme = scheme

    def _replies(self, batch: Sequence[Work], count: int) -> list[dict[str, Any]]:
        if terms := OLDER_TERMS.get((self._term_scheme, self._index_scheme)):
            batch = [
                replace(
                    w,
                    title_terms=terms(w.citation.title),
                    abstract_terms=terms(w.citation.abstract),
                )
                for w in batch
            ]
        return self._ask([line for work in batch for line in self._request(work, count)])

    def _ask(self, lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
        with self._server.explained():
            reply = self._server.client.msearch(
                index=self._server.alias, body=ndjson(lines), filter_path=_WANTED
            )
        return list(reply["responses"])

    def _request(self, work: Work, count: int) -> tuple[dict[str, Any], dict[str, Any]]:
        terms = self._heaviest_first(work)
        own = fingerprint_keywords(work)
        nominating = {
            "must": _match(terms[:NOMINATING_TERMS]),
            "must_not": {"terms": {"prints": own}},
        }
        search = {"size": count, "track_total_hits": False, "query": {"bool": nominating}}
        if others := terms[NOMINATING_TERMS:]:
            search["rescore"] = {
                "window_size": max(SHORTLIST, count),
                "query": {"rescore_query": _match(others)},
            }
        # Copies of a shard score slightly differently, so a citation always asks the same one.
        return {"preference": own[0]}, search

    def _heaviest_first(self, work: Work) -> list[tuple[str, int]]:
        counts = Counter(
            each for each in Bm25.fields.text_of(work).split() if len(each) <= _LONGEST_TERM
        )
        idf = self._idf[self._lexicon.numbers(Tokens.of([" ".join(counts)]).keys)]
        terms = list(counts.items())
        return [terms[at] for at in np.argsort(-idf * list(counts.values()), kind="stable")]

    def _neighborhood(self, reply: dict[str, Any]) -> Neighborhood:
        # Failures arrive item by item inside a reply of 200, and a lost shard as fewer hits.
        if "error" in reply:
            raise self._server.failure(reply.get("status", HTTPStatus.BAD_GATEWAY), reply)
        if reply["timed_out"] or reply["_shards"]["failed"]:
            raise OutageError(f"The search server at {self._server.url} gave a partial answer.")
        neighbors = [
            (hit["_source"]["id"], hit["_score"], self._rows(hit["_source"]["mesh"]))
            for hit in _hits(reply)
        ]
        return Neighborhood.of(sorted(neighbors, key=lambda each: (-each[1], each[0])))

    def _rows(self, uis: list[str]) -> list[int]:
        return [self._row_of[ui] for ui in uis if ui in self._row_of]


def _hits(reply: dict[str, Any]) -> list[dict[str, Any]]:
    return list(reply.get("hits", {}).get("hits", ()))


def _match(terms: list[tuple[str, int]]) -> dict[str, Any]:
    """Lucene weighs a token by how often the query repeats it."""
    tokens = [term for term, count in terms for _ in range(min(count, _MOST_REPEATS))]
    return {"match": {"terms": " ".join(tokens[:_MOST_TOKENS])}}
