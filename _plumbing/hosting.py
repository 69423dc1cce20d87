"""Serving a Solara page, with nothing fetched from or sent to another machine."""

import os
import socket
import sys
import threading
import warnings
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from _plumbing.errors import InputError, require_whole

SOLARA_SETTINGS = {
    "SOLARA_MODE": "production",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_TELEMETRY_SERVER_USER_ID": "none",
    "SOLARA_ASSETS_PROXY": "true",
    "SOLARA_ASSETS_CDN": "offline:",  # an asset that is not installed is not fetched either
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_LOADER": "plain",
}


@contextmanager
def hosting(
    module: str, title: str, host: str, port: int, *, open_browser: bool, message_bytes: int = 2**24
) -> Iterator[None]:
    """Take the port and set Solara up, let the caller prepare, then serve the module's page until Ctrl-C."""
    require_whole("--port", port, 0, 65_535)
    if "solara" in sys.modules:
        raise RuntimeError(
            "Solara reads its settings when it is imported. Call serve() before that, and once."
        )
    with _listening(host, port) as listener:
        os.environ.update(SOLARA_SETTINGS, SOLARA_APP=module, SOLARA_THEME_TITLE=title)
        import uvicorn
        from solara.server.starlette import app

        from _plumbing.guard import guarded

        yield
        config = uvicorn.Config(
            guarded(app, host),
            log_level="warning",
            ws_max_size=message_bytes,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )
        warnings.filterwarnings("ignore", "Cookies with samesite=none")  # which only an embedded page needs
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"The page is at {address}. Ctrl-C stops it.", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Nothing can listen on {host}, port {port}: {error.strerror}. Choose another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
