"""Serving a page behind the guard, with nothing fetched from or sent to another machine."""

import errno
import os
import socket
import sys
import threading
import warnings
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from calibration.errors import InputError, Message, Setting, require_whole

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from terminal_sim.ui.guard import Guard, Token

DEFAULT_HOST = "127.0.0.1"
"""The only address that is served without a token."""
LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
SOLARA_SERVER = "solara.server.starlette"


@contextmanager
def hosting(page: str, title: str, host: str, port: int, *, open_browser: bool) -> Iterator[None]:
    """Take the port and set Solara up, let the caller prepare, then serve the page until Ctrl-C.

    `page` is the name of a module or the path of a script.
    """
    if SOLARA_SERVER in sys.modules:
        raise RuntimeError("Solara serves one page in a process, and this process has already loaded one.")
    with listening(host, port) as listener:
        os.environ["SOLARA_APP"] = page
        _configure_solara(title)
        token = _guard_solara(host, needs_token=needs_token(listener))
        yield
        run_server(f"{SOLARA_SERVER}:app", listener, host, token, open_browser=open_browser)


def needs_token(listener: socket.socket) -> bool:
    return listener.getsockname()[0] != DEFAULT_HOST


def guarded(app: "ASGIApp", host: str, *, needs_token: bool) -> "Guard":
    """Return an application behind the guard."""
    from terminal_sim.ui.guard import Guard, Token

    if needs_token:
        return Guard(app, Token(), names=(host, socket.gethostname()))
    return Guard(app, names=(host,))


def run_server(
    app: "ASGIApp | str", listener: socket.socket, host: str, token: "Token | None", *, open_browser: bool
) -> None:
    """Say where a guarded application is, and serve it until Ctrl-C."""
    import uvicorn

    config = uvicorn.Config(
        app,
        log_level="warning",  # the lines below this level quote addresses, and so the token
        access_log=False,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    address, port = listener.getsockname()[:2]
    host = address if address in LOOPBACK_OF_WILDCARD else host
    print(announcement(host, port, token), flush=True)
    if open_browser:
        url = _url(host, port, token.single_use() if token else None)
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def serve_page(
    script: str | os.PathLike[str], *, host: str = DEFAULT_HOST, port: int = 0, open_browser: bool = True
) -> None:
    """Serve a Solara page of your own until Ctrl-C, guarded as `serve` is, and with no telemetry.

    End the script with `if __name__ == "__main__": serve_page(__file__)`, and start it with Python. If it is
    started with `solara run`, the same call guards that server, on the address that Solara was given.

    Args:
        script: The file that defines `page` or `Page`.
        host: The address to listen on. Any but the default needs a token, which is printed.
        port: 0 takes any that is free.
        open_browser: Whether to open the page in one.
    """
    path = Path(script).resolve()
    if SOLARA_SERVER not in sys.modules:
        with hosting(str(path), path.stem, host, port, open_browser=open_browser):
            return
    if not _is_solara_guarded():  # a server runs the script again, this call included
        host = os.environ.get("SERVER_NAME", "0.0.0.0")  # both are set by `solara run`
        port = int(os.environ.get("SERVER_PORT", 80))
        _configure_solara(path.stem)
        token = _guard_solara(host, needs_token=host not in (DEFAULT_HOST, "localhost"))
        print(announcement(host, port, token), flush=True)


def announcement(host: str, port: int, token: "Token | None") -> str:
    """Return the words that tell the user where the page is."""
    if token is None:
        return f"The page is at {_url(host, port, None)}. Ctrl-C stops it."
    lines = [f"The page is at {_url(host, port, token.secret)}"]
    if host in LOOPBACK_OF_WILDCARD:
        lines.append(f"From other machines, it is at {_url(socket.gethostname(), port, token.secret)}")
    lines += [
        "Warning: there is no login but this token. Whoever has it can run code as you.",
        "The connection is not encrypted, so use an SSH tunnel on a network that you do not trust.",
        "Ctrl-C stops the page.",
    ]
    return "\n".join(lines)


def _url(host: str, port: int, token: str | None) -> str:
    host = LOOPBACK_OF_WILDCARD.get(host, host)
    origin = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return f"{origin}/?token={token}" if token else origin


def _configure_solara(title: str) -> None:
    """Override Solara's defaults, and whatever it has read from the environment."""
    import solara.server.settings as server
    import solara.settings

    server.telemetry.mixpanel_enable = False
    server.main.mode = "production"  # in development, the page reports to Solara's website
    solara.settings.assets.proxy = True
    solara.settings.assets.cdn = "offline:"  # an asset that is not installed is not fetched either
    server.theme.title = title
    server.theme.show_banner = False
    server.theme.loader = "plain"
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # which only an embedded page needs


def _guard_solara(host: str, *, needs_token: bool) -> "Token | None":
    """Put the guard before all of Solara's server, also if that is already starting, and return the token."""
    from solara.server.starlette import app

    unguarded = app.middleware_stack or app.build_middleware_stack()
    app.middleware_stack = guarded(unguarded, host, needs_token=needs_token)
    app.state.is_guarded = True
    return app.middleware_stack.token


def _is_solara_guarded() -> bool:
    return getattr(sys.modules[SOLARA_SERVER].app.state, "is_guarded", False)


def listening(host: str, port: int) -> socket.socket:
    """Take a port, or say why that cannot be done."""
    require_whole(Setting("port"), port, 0, 65_535)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # a name that cannot be encoded is a TypeError
        if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(
                f"Port {port} of {host} is in use or reserved.",
                Message("Choose another {}, or 0 for any free one.", Setting("port")),
            ) from None
        raise InputError(
            f"'{host}' is not an address of this machine.",
            Message(
                "Give {} one of its names or IP addresses, without a port, or leave it out.", Setting("host")
            ),
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
