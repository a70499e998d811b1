"""Refuses what does not come from this machine's own user, or is too much, before any route sees it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from elometer.web import limits
from elometer.web.access import cookie_for
from elometer.web.replies import NO_FRAMING, refusal

# Any other name may be a site's own, pointed at this machine (DNS rebinding). Any port, for tunnels' sake.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.ASCII)
_HEADERS = {
    # Observable Plot puts a style element in each chart, and the pieces are drawn in their style sheet.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    f"base-uri 'none'; form-action 'self'; {NO_FRAMING}",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guards:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._sending = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received, is_work = 0, scope["method"] == "POST" and not scope["path"].endswith("/cancel")

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(scope, received)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-cache" if scope["path"].startswith(("/static/", "/shared/")) else "no-store"
                for name, value in {**_HEADERS, "Cache-Control": caching}.items():
                    MutableHeaders(scope=message).setdefault(name, value)
                if cookie := cookie_for(HTTPConnection(scope)):
                    MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        try:
            _check_sender(scope)
            _check_size(scope, int(Headers(scope=scope).get("content-length", 0)))
            if is_work and self._sending >= limits.REQUESTS_AT_ONCE:
                raise HTTPException(429, f"{limits.REQUESTS_AT_ONCE} requests are being worked on; try again shortly")
        except HTTPException as error:
            await refusal(error.status_code, error.detail)(scope, receive, marked)
            return
        self._sending += is_work
        try:
            await self._app(scope, counted, marked)
        finally:
            self._sending -= is_work


def _check_sender(scope: Scope) -> None:
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        raise HTTPException(403, "this server answers only as 127.0.0.1 or localhost")
    # A link from elsewhere may open one of the pages, which tells the other site nothing and does nothing.
    opens_page = (
        scope["method"] == "GET"
        and headers.get("sec-fetch-dest") == "document"
        and not scope["path"].startswith(("/api/", "/work/"))
    )
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not opens_page
    if from_elsewhere or headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(403, "requests from other origins are refused")


def _check_size(scope: Scope, size: int) -> None:
    """An export holds the uploads of many requests."""
    is_import = scope["path"].endswith("/import")
    if size > (limits.IMPORT_MB if is_import else limits.REQUEST_MB) * 1_000_000:
        raise HTTPException(413, limits.IMPORT_TOO_LARGE if is_import else limits.TOO_LARGE)
