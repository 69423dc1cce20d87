"""The command that opens the page."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import OpenBrowser, Port, Seed
from terminal_sim.cli.flags import as_command
from terminal_sim.ui.hosting import DEFAULT_HOST


@dataclass(frozen=True)
class AnyStudy(options.StudyOptions):
    study: Annotated[str, Argument(metavar="STUDY", help="A study folder, or a bundled name.")] = "shuangliu"


def serve(
    *,
    fit: options.Fit = None,
    scenario: options.Scenario = None,
    seed: Seed = 0,
    port: Port = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="The address to listen on. Any but the default needs a token.")
    ] = DEFAULT_HOST,
    open_browser: OpenBrowser = True,
    studies: Annotated[
        Path, Option(metavar="DIR", help="Where new studies, and copies of bundled ones, are kept.")
    ] = Path("studies"),
    source: AnyStudy,
    counts: options.CountOptions,
) -> None:
    """Work on a study in a browser: describe the terminal, add files, watch it, and ask questions."""
    ts.serve(
        source.study,
        study_options=source.keywords(),
        observed=counts.observed or (),
        count_options=counts.keywords(),
        fit=fit,
        scenario=scenario,
        seed=seed,
        host=host,
        port=port,
        open_browser=open_browser,
        studies=studies,
        call_wording=as_command,
    )
