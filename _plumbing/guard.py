"""Keeps other websites away from the page. Whoever has its websocket can run code in the server."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def guarded(app: ASGIApp, host: str) -> ASGIApp:
    """Refuses what another origin sends and, on loopback, any other name that has been pointed here."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope), host):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("Open the address that the command printed.", 403)(scope, receive, send)

    return checked


def _is_own(headers: Headers, host: str) -> bool:
    asked = headers.get("host", "")
    is_same_origin = urlsplit(headers.get("origin", f"//{asked}")).netloc == asked
    return is_same_origin and (host not in LOOPBACK or urlsplit(f"//{asked}").hostname in LOOPBACK)
