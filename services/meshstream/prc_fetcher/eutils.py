"""Requests to NCBI's E-utilities.

Bio.Entrez's own have no timeout, retry a 429 with no pause, and cannot be pointed elsewhere.
"""

import logging
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any, TypeVar

import httpx

from meshstream.prc_fetcher.cache import Cache
from meshstream.prc_fetcher.replies import LINK_NAME, BadReplyError, Link, citations_in, links_in
from meshstream_shared.records import Citation
from meshstream_shared.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

# A little under 3 and 10 a second, since requests spaced exactly still draw some refusals.
GAP_SECONDS = 0.4
KEYED_GAP_SECONDS = 0.125
PAUSES_SECONDS = (0, 1, 2, 4)
REST_SECONDS = 60


class NcbiDownError(Exception):
    """Every attempt failed, now or within the last minute."""


class EUtilities:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._url = settings.ncbi_url
        self._cache = cache
        self._client = httpx.Client(timeout=settings.ncbi_timeout_seconds)
        key = settings.ncbi_api_key and settings.ncbi_api_key.get_secret_value()
        self._gap = KEYED_GAP_SECONDS if key else GAP_SECONDS
        given = {"db": "pubmed", "tool": "meshstream", "email": settings.ncbi_email, "api_key": key}
        self._common = {name: value for name, value in given.items() if value}
        self._resting_until = 0.0

    def elink(self, pmids: Sequence[str]) -> dict[str, list[Link]]:
        # `id` is repeated, since ids joined by commas get one merged list.
        fields = {"dbfrom": "pubmed", "linkname": LINK_NAME, "cmd": "neighbor_score", "id": pmids}
        # The list without its scores has been seen to work while the one with them kept failing.
        return self._ask("elink", fields, links_in, last_resort={"cmd": "neighbor"})

    def efetch(self, pmids: Sequence[str]) -> list[Citation]:
        fields = {"retmode": "xml", "id": ",".join(pmids)}
        return self._ask("efetch", fields, citations_in, last_resort={})

    def _ask(
        self,
        utility: str,
        fields: dict[str, Any],
        read: Callable[[bytes], T],
        last_resort: dict[str, str],
    ) -> T:
        if time.monotonic() < self._resting_until:
            raise NcbiDownError
        for attempt, pause in enumerate(PAUSES_SECONDS, 1):
            time.sleep(pause)
            changed = last_resort if attempt == len(PAUSES_SECONDS) else {}
            try:
                return read(self._post(utility, fields | changed))
            except BadReplyError as error:
                cause = str(error)
        self._resting_until = time.monotonic() + REST_SECONDS
        log.warning(
            "NCBI's %s failed (%s), so related citations are computed locally for %d s.",
            *(utility, cause, REST_SECONDS),
        )
        raise NcbiDownError

    def _post(self, utility: str, fields: dict[str, Any]) -> bytes:
        """By POST, which keeps the key out of every address. A refusal's body repeats the key."""
        self._cache.wait_for_turn(self._gap)
        try:
            reply = self._client.post(f"{self._url}/{utility}.fcgi", data=self._common | fields)
        except httpx.HTTPError as error:
            raise BadReplyError(type(error).__name__) from None
        if reply.status_code == HTTPStatus.OK:
            return reply.content
        # Even a 400 is tried again, as NCBI's backends report some of their own failures so.
        if b"ID list is empty" in reply.content and utility == "efetch":
            return b"<PubmedArticleSet/>"
        hint = "; check MESHSTREAM_NCBI_API_KEY" if b"API key invalid" in reply.content else ""
        raise BadReplyError(f"HTTP {reply.status_code}{hint}")
