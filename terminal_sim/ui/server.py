"""Starting the server of the planner's page."""

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from calibration.errors import InputError, Setting, require_whole
from calibration.storage.writing import PathLike
from terminal_sim.behaviour.fit_warning import FitWarning
from terminal_sim.ui.hosting import DEFAULT_HOST, guarded, listening, needs_token, run_server
from terminal_sim.workspace.jobs import Jobs
from terminal_sim.workspace.requests import CallWording, as_python
from terminal_sim.workspace.start import take_files, take_live_settings
from terminal_sim.workspace.studies import Studies
from terminal_sim.workspace.workspace import Workspace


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
    studies: PathLike = "studies",
    call_wording: CallWording = as_python,
) -> None:
    """Serve the planner's page until Ctrl-C. It keeps all that is done in it in the study's folder.

    Args:
        study: A study's folder, or a bundled name. A bundled study is first copied into `studies`.
        study_options: Keywords for `load_study`.
        observed: Counts files.
        count_options: Keywords for `read_observed`.
        fit: The folder of a fit.
        scenario: For the live view, the name of a scenario or a scenario file. Several combine.
        seed: Decides every draw of the live view.
        host: The address to listen on. Any but the default needs a token, which is printed.
        port: 0 takes any that is free.
        open_browser: Whether to open the page in one.
        studies: The folder in which new studies are made. The page offers all that it holds.
        call_wording: Writes what the page offers for repeating a result. By default it is Python.
    """
    require_whole(Setting("seed"), seed, 0, 2**64)
    with listening(host, port) as listener:
        offered = Studies(studies, study)
        take_files(offered.first, {**(study_options or {}), **(count_options or {})}, _several(observed), fit)
        take_live_settings(offered.first, _several(scenario), seed)
        print(f"Your work is kept in {offered.first.folder}.", file=sys.stderr)
        for sentence in _fit_warnings(offered.first):
            print(f"Warning: {sentence}", file=sys.stderr)
        warnings.simplefilter("ignore", FitWarning)  # the page shows them

        from terminal_sim.ui.page import application

        jobs = Jobs()
        for workspace in offered.all():
            jobs.take_up_unfinished(workspace)
        app = guarded(application(offered, jobs, call_wording), host, needs_token=needs_token(listener))
        run_server(app, listener, host, app.token, open_browser=open_browser)


def _fit_warnings(workspace: Workspace) -> tuple[str, ...]:
    try:
        fit = workspace.fit()
    except InputError as error:
        return (str(error),)
    return fit.warnings if fit else ()


def _several(given: PathLike | Sequence[PathLike] | None) -> tuple[PathLike, ...]:
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given or ())
