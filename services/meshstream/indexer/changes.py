"""Input records as writes to a search index."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, NamedTuple, Self

from meshstream.neighbor_finder.documents import document
from meshstream.neighbor_finder.server import SearchServer, ndjson
from meshstream.tokenizer.analyzer import Analyzer
from meshstream.tokenizer.stage import schemes_of
from meshstream_shared.bundle import Bundle
from meshstream_shared.mesh.vocabulary import Vocabulary
from meshstream_shared.records import Citation, InputRecord, is_simulated
from meshstream_shared.search.term_schemes import LIGHT_STEMS
from meshstream_shared.work import Work

_UI = re.compile(r"D\d{6}(\d{3})?")
_LONGEST_ID = 512


class Change(NamedTuple):
    """A `document` of None withdraws the id. A change never undoes one of a later `time_ms`."""

    id: str
    document: dict[str, Any] | None
    time_ms: int | None = None


class Changes:
    """Turns records into changes, and counts what it leaves out."""

    def __init__(self, vocabulary: Vocabulary, term_scheme: str = LIGHT_STEMS) -> None:
        self.term_scheme = term_scheme
        self._analyzer = Analyzer.of(vocabulary, term_scheme)
        self._vocabulary = vocabulary
        self.skipped: Counter[str] = Counter()

    @classmethod
    def for_bundle(cls, bundle: Bundle) -> Self:
        return cls(bundle.vocabulary, schemes_of(bundle).terms)

    def of(self, record: InputRecord, time_ms: int | None = None) -> Change | None:
        if not isinstance(record, Citation):
            return Change(record.id, None, time_ms)
        if is_simulated(record):
            self.skipped["simulated citations"] += 1
            return None
        return Change(record.id, self._document(record), time_ms)

    def _document(self, citation: Citation) -> dict[str, Any] | None:
        # A UI that this MeSH lacks is kept, for the bundle that will know it.
        uis = [
            heading if _UI.fullmatch(heading) else self._vocabulary.resolve(heading)
            for heading in citation.mesh or ()
        ]
        self.skipped.update("unknown headings" for ui in uis if ui is None)
        if not any(uis):
            self.skipped["unlabelled citations"] += 1
            return None
        title, abstract = map(self._analyzer.terms, (citation.title, citation.abstract))
        if not (title or abstract):
            self.skipped["textless citations"] += 1
            return None
        work = Work(citation, title_terms=title, abstract_terms=abstract)
        return document(work, sorted(set(filter(None, uis))), self.term_scheme)


def apply(server: SearchServer, index: str, changes: Sequence[Change], **options: Any) -> None:
    """Write the changes in order. Doing so twice does no harm."""
    if not changes:
        return
    body = ndjson(line for change in changes for line in _lines(change))
    with server.explained():
        reply = server.client.bulk(index=index, body=body, **options)
    # Failures arrive item by item inside a reply of 200. A conflict means that a later change won.
    for item in reply["items"] if reply["errors"] else ():
        (outcome,) = item.values()
        if "error" in outcome and outcome["status"] != HTTPStatus.CONFLICT:
            raise server.failure(outcome["status"], outcome)


def _lines(change: Change) -> list[dict[str, Any]]:
    key = change.id.encode()
    target: dict[str, Any] = {
        "_id": change.id if len(key) <= _LONGEST_ID else hashlib.sha256(key).hexdigest()
    }
    if change.time_ms is not None:
        target |= {"version": change.time_ms, "version_type": "external_gte"}
    return [{"index": target}, change.document] if change.document else [{"delete": target}]
