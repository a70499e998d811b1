"""The launch's token, without which no request reaches what is kept."""

import secrets

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request

from elometer.notes import Note


def has_token(request: HTTPConnection) -> bool:
    """In the address, in `Authorization` as `token …` or `Bearer …`, or in the cookie that the address sets."""
    in_header = request.headers.get("authorization", "").partition(" ")[2].strip()
    given = request.query_params.get("token"), in_header, request.cookies.get(_cookie_name(request))
    return any(_is_ours(request, token) for token in given)


async def require_token(request: Request) -> None:
    if not has_token(request):
        raise HTTPException(403, Note("web.no-token"))


def cookie_for(request: HTTPConnection) -> str | None:
    """If the address has the token. `Lax`, as the browser comes by way of a file, which is another site."""
    if _is_ours(request, token := request.query_params.get("token")):
        return f"{_cookie_name(request)}={token}; Path=/; HttpOnly; SameSite=Lax"
    return None


def _cookie_name(request: HTTPConnection) -> str:
    """A browser keeps one set of cookies for all the ports of a host."""
    return f"elometer-{request.scope['server'][1]}"


def _is_ours(request: HTTPConnection, token: str | None) -> bool:
    return secrets.compare_digest((token or "").encode(errors="replace"), request.app.state.token.encode())
