"""terminal-sim."""

import io
import sys

import typer

import terminal_sim as ts
from terminal_sim.cli.fitting import calibrate, demo, paper
from terminal_sim.cli.options import with_groups
from terminal_sim.cli.planning import check, init, plan, run, validate, whatif
from terminal_sim.cli.serving import serve

app = typer.Typer(
    help="Learn passengers' preferences from area counts, then predict a terminal under disruption.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (demo, init, check, run, calibrate, validate, whatif, plan, serve, paper):
    app.command()(with_groups(command))


def main() -> None:
    """Bad input ends in one message and status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks ΔQ's first letter
    try:
        app()
    except ts.InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
