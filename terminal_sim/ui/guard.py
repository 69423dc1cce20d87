"""Keeps strangers and other web pages away from a server. Whoever has the page's websocket can run code.

This is plain ASGI middleware, which knows nothing of the application behind it.
"""

import ipaddress
import re
import secrets
from collections.abc import Iterable
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = frozenset({"127.0.0.1", "localhost", "::1"})
HOST_HEADER = re.compile(r"(?:(?P<name>[\w.-]+)|\[(?P<ipv6>[0-9a-f:.]+)\])(?::(?P<port>\d{1,5}))?", re.ASCII)
RESPONSE_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
"""These tell the browser that no other page may frame this one, hold its window or load its files."""

UNKNOWN_NAME = "The server does not answer to this name. Open the address that the command printed."
OTHER_PAGE = "Other web pages may not use this server. Open the address that the command printed."
NO_TOKEN = (
    "This page needs its token. Open the whole address that the command printed, which ends in ?token=... "
    "The token changes each time that the command is started."
)


class Token:
    """The secret that admits a visitor. Each server makes its own."""

    def __init__(self) -> None:
        self.secret = secrets.token_hex(24)
        self._single_use: str | None = None

    def single_use(self) -> str:
        """Return a stand-in that works once, for a command line, which the machine's other users can read."""
        self._single_use = secrets.token_hex(24)
        return self._single_use

    def admits(self, offered: str) -> bool:
        """Return whether this is the secret or its stand-in, which is then used up."""
        if self._single_use and _is_same_secret(offered, self._single_use):
            self._single_use = None
            return True
        return _is_same_secret(offered, self.secret)


class Guard:
    """Passes on only what the server's own page, or its user, asks for.

    Args:
        app: The application to protect.
        token: What every visitor must show, in the query or in the cookie that they then get.
            Without one, the server must listen on this machine alone.
        names: What the server is called, beside this machine's own names for itself.
    """

    def __init__(self, app: ASGIApp, token: Token | None = None, names: Iterable[str] = ()) -> None:
        self.app = app
        self.token = token
        self.names = LOOPBACK_NAMES | {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        else:
            answer = self._answer_to(HTTPConnection(scope))
            await _with_headers(answer, RESPONSE_HEADERS)(scope, receive, send)

    def _answer_to(self, request: HTTPConnection) -> ASGIApp:
        host = HOST_HEADER.fullmatch(request.headers.get("host", "").lower())
        if not host or not self._answers_to(host["name"] or host["ipv6"]):
            return _refusal(request, UNKNOWN_NAME)
        if _is_from_another_page(request):
            return _refusal(request, OTHER_PAGE)
        if self.token is None:
            return self.app

        cookie = f"token-{host['port'] or 80}"  # a browser keeps one set of cookies for all of a host's ports
        offered = (request.query_params.get("token", ""), request.cookies.get(cookie, ""))
        if not any(map(self.token.admits, offered)):
            return _refusal(request, NO_TOKEN)
        if "token" not in request.query_params:
            return self.app
        set_cookie = f"{cookie}={self.token.secret}; Path=/; HttpOnly; SameSite=Lax"
        return _with_headers(self._without_token(request), {"Set-Cookie": set_cookie})

    def _answers_to(self, name: str) -> bool:
        """Any website can point its own name at this machine (DNS rebinding), but not an IP address."""
        return name in self.names or (self.token is not None and _is_ip_address(name))

    def _without_token(self, request: HTTPConnection) -> ASGIApp:
        """Return an answer that keeps the token out of the address bar, the application and its logs."""
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        if request.scope["type"] == "http" and "text/html" in request.headers.get("accept", ""):
            address = f"{_own_origin(request)}/{request.scope['path'].lstrip('/')}"
            return RedirectResponse(f"{address}?{query}" if query else address, status_code=303)

        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            await self.app({**scope, "query_string": query.encode()}, receive, send)

        return answer


def _is_from_another_page(request: HTTPConnection) -> bool:
    """Return whether a page of any other origin sent this, unless it is a link that opens the page whole.

    Browsers name the origin on websockets, posted forms and scripts' requests. On images, frames and the like
    they only say, in the Sec-Fetch headers, whether it is another.
    """
    headers = request.headers
    if any(origin.lower() != _own_origin(request) for origin in headers.getlist("origin")):
        return True
    is_link = request.scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link


def _own_origin(request: HTTPConnection) -> str:
    scheme = "https" if request.scope.get("scheme") in ("https", "wss") else "http"
    return f"{scheme}://{request.headers['host'].lower()}"


def _refusal(request: HTTPConnection, reason: str) -> ASGIApp:
    async def close(scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "websocket.close"})  # before the handshake, this answers 403

    return close if request.scope["type"] == "websocket" else PlainTextResponse(reason, status_code=403)


def _with_headers(app: ASGIApp, headers: dict[str, str]) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                for name, value in headers.items():
                    MutableHeaders(scope=message).append(name, value)
            await send(message)

        await app(scope, receive, send_with_headers)

    return answer


def _is_same_secret(offered: str, secret: str) -> bool:
    """Compare in a time that tells nothing of the secret."""
    return secrets.compare_digest(offered.encode(), secret.encode())


def _is_ip_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
