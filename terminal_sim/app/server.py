"""Starting the page's server."""

import os
import socket
import sys
import threading
import warnings
import webbrowser
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from terminal_sim.app.folder import MAX_UPLOAD_BYTES
from terminal_sim.app.guard import guarded
from terminal_sim.app.inputs import Inputs
from terminal_sim.errors import InputError, require_range
from terminal_sim.files import PathLike

if TYPE_CHECKING:
    from terminal_sim.app.desk import Start

SOLARA_SETTINGS = {
    "SOLARA_APP": "terminal_sim.app.page",
    "SOLARA_MODE": "production",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_TELEMETRY_SERVER_USER_ID": "none",
    "SOLARA_ASSETS_PROXY": "true",
    "SOLARA_ASSETS_CDN": "offline:",  # an asset that is not installed is not fetched either
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_TITLE": "terminal-sim",
    "SOLARA_THEME_LOADER": "plain",
}

starts: "list[Start]" = []
"""How `serve` tells the page, which Solara imports by its name, what to begin with."""


def serve(
    study: PathLike = "shuangliu",
    *,
    study_options: Mapping[str, Any] | None = None,
    observed: Sequence[PathLike] = (),
    count_options: Mapping[str, Any] | None = None,
    fit: PathLike | None = None,
    scenario: PathLike | Sequence[PathLike] | None = None,
    seed: int = 0,
    host: str = "127.0.0.1",
    port: int = 8765,
    open_browser: bool = True,
) -> None:
    """Serve the page until Ctrl-C. Each browser tab begins with these inputs, and has its own model.

    Args:
        study: A study's folder, or a bundled name.
        study_options: Keywords for `load_study`.
        observed: Counts files.
        count_options: Keywords for `read_observed`.
        fit: The folder of a fit.
        scenario: The name of one of the study's scenarios, or a scenario file. Several combine.
        seed: Decides every draw.
        host: The address to listen on. Whoever can reach the page can run code as you.
        port: 0 takes any that is free.
        open_browser: Whether to open the page in one.
    """
    require_range("--port", port, 0, 65_535)
    if "solara" in sys.modules:
        raise RuntimeError(
            "Solara reads its settings when it is imported. Call serve() before that, and once."
        )
    loaded = Inputs(study, study_options or {}, _several(observed), count_options or {}, fit).read()
    with _listening(host, port) as listener:
        print("Starting. The first start compiles the engine, which takes about a minute.", file=sys.stderr)
        os.environ.update(SOLARA_SETTINGS)
        import uvicorn
        from solara.server.starlette import app

        from terminal_sim.app.desk import Start
        from terminal_sim.app.player import Player

        scenarios = tuple(Path(one) if Path(one).is_file() else one for one in _several(scenario))
        starts.append(Start(loaded, scenarios, seed))
        Player(*starts[-1]).warm_up()
        config = uvicorn.Config(
            guarded(app, host),
            log_level="warning",
            ws_max_size=2 * MAX_UPLOAD_BYTES,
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


def _several(given: PathLike | Sequence[PathLike] | None) -> tuple[PathLike, ...]:
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given or ())


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Nothing can listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
