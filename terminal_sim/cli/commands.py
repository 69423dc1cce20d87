"""What both command lines do alike."""

import atexit
import gc
import inspect
import io
import sys
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option, Typer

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
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Simulate on this Dask scheduler's workers, not on threads.")
]
Port = Annotated[int, Option(metavar="N", help="The port to listen on. With 0, any free one is taken.")]
OpenBrowser = Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version  # which would add a tenth to the time of any help

        print(f"terminal-sim {version('terminal-sim')}")
        raise Exit


def _general_options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def command_line(description: str) -> Typer:
    """Returns a program to which commands can be added."""
    return Typer(
        callback=_general_options,
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Offers each field of a dataclass argument as an option of its own. Typer has no groups of options."""
    groups: dict[str, Any] = {}
    offered: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            offered += inspect.signature(groups[name]).parameters.values()
        else:
            offered.append(parameter)

    @wraps(command)
    def call(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    by_keyword = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in offered]
    call.__signature__ = inspect.Signature(by_keyword)  # type: ignore[attr-defined]
    return call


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
