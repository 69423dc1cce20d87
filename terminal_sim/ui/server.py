"""Starting the page's server."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibration.storage.writing import PathLike
from terminal_sim.behaviour.fit_warning import FitWarning
from terminal_sim.ui.hosting import DEFAULT_HOST, hosting
from terminal_sim.workspace.folder import MAX_UPLOAD_BYTES
from terminal_sim.workspace.inputs import Inputs, RunWording, as_python

if TYPE_CHECKING:
    from terminal_sim.ui.workspace import Workspace

new_workspaces: "list[Callable[[], Workspace]]" = []
"""Solara imports the page by its name, so this is how `serve` tells it what each tab begins with."""


def serve(
    study: PathLike = "shuangliu",
    *,
    study_options: Mapping[str, Any] | None = None,
    observed: Sequence[PathLike] = (),
    count_options: Mapping[str, Any] | None = None,
    fit: PathLike | None = None,
    scenario: PathLike | Sequence[PathLike] | None = None,
    seed: int = 0,
    host: str = DEFAULT_HOST,
    port: int = 8765,
    open_browser: bool = True,
    run_wording: RunWording = as_python,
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
        host: The address to listen on. Any but the default needs a token, which is printed.
        port: 0 takes any that is free.
        open_browser: Whether to open the page in one.
        run_wording: Writes the command that the page offers for repeating a run. By default it is Python.
    """
    loaded = Inputs(study, study_options or {}, _several(observed), count_options or {}, fit).read()
    page = "terminal_sim.ui.page"
    message_bytes = 2 * MAX_UPLOAD_BYTES
    with hosting(page, "terminal-sim", host, port, open_browser=open_browser, message_bytes=message_bytes):
        print("Starting. The first start compiles the engine, which takes about a minute.", file=sys.stderr)
        for sentence in loaded.fit_warnings:
            print(f"Warning: {sentence}", file=sys.stderr)
        warnings.simplefilter("ignore", FitWarning)  # the page shows them
        from terminal_sim.ui.player import Player
        from terminal_sim.ui.workspace import Start, Workspace

        scenarios = tuple(Path(name) if Path(name).is_file() else name for name in _several(scenario))
        start = Start(loaded, scenarios, seed)
        new_workspaces.append(partial(Workspace, start, run_wording))
        Player(*start).warm_up()


def _several(given: PathLike | Sequence[PathLike] | None) -> tuple[PathLike, ...]:
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given or ())
