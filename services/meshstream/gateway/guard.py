"""Who may ask, and what a browser may do with the answers."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_POSTS_AT_ONCE = 32
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """The page's own files are open to all. The API under /v1 is not."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token
        self._posts = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        is_post = scope["method"] == "POST"
        answer = self._refusal(Headers(scope=scope), scope["path"], is_post) or self._app
        self._posts += is_post
        try:
            await answer(scope, receive, send_safely)
        finally:
            self._posts -= is_post

    def _refusal(self, headers: Headers, path: str, is_post: bool) -> JSONResponse | None:
        # Another site can point a name of its own at 127.0.0.1, and would then be our origin.
        if not self._token and not is_loopback(_host_name(headers.get("host", ""))):
            return _refuse(403, "With no token set, the gateway answers only to localhost.")
        if not (is_post or path.startswith("/v1")):
            return None
        if _is_from_another_site(headers):
            return _refuse(403, "Other web sites may not call this gateway.")
        if self._token and not self._has_token(headers, self._token):
            detail = "Send the gateway's token as `Authorization: Bearer TOKEN`."
            return _refuse(401, detail, {"WWW-Authenticate": "Bearer"})
        if is_post and self._posts >= MOST_POSTS_AT_ONCE:
            return _refuse(503, "The gateway is busy. Try again shortly.", {"Retry-After": "1"})
        return None

    @staticmethod
    def _has_token(headers: Headers, token: str) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(
            given.strip().encode(), token.encode()
        )


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_from_another_site(headers: Headers) -> bool:
    # The browser's own verdict holds behind a proxy too, where Host may have been rewritten.
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _refuse(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
