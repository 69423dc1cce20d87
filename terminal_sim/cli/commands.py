"""What both command lines do alike."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from calibration.errors import InputError
from terminal_sim.cli.flags import as_option

Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.", show_default=False)]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace the folder's earlier result. Your own files stay.")
]
Seed = Annotated[
    int,
    Option(
        metavar="N", help="The number that decides every random draw. The same seed gives the same result."
    ),
]
Threads = Annotated[
    int | None,
    Option(
        metavar="N", help="How many threads to use, by default one for each core. No result depends on it."
    ),
]
Port = Annotated[int, Option(metavar="N", help="The port to listen on. With 0, any free one is taken.")]
OpenBrowser = Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")]


def command_line(description: str) -> Typer:
    return Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def execute(app: Typer) -> None:
    """Runs a command line. Bad input ends in one message and status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks ΔQ's first letter
    gc.set_threshold(10_000)  # at the usual 700, looking for garbage is a tenth of loading the libraries
    atexit.register(_leave_the_garbage)
    try:
        app()
    except InputError as error:
        print(f"Error: {error.message.worded(as_option)}", file=sys.stderr)
        sys.exit(2)


def _leave_the_garbage() -> None:
    """Saves the half second that collecting it takes on the way out.

    Some builds of torch complain of that, so with torch it is collected.
    """
    if "torch" not in sys.modules:
        gc.freeze()
