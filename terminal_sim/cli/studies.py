"""The commands that start a study, and say what was understood of it."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import Overwrite
from terminal_sim.cli.display import answer_of, where_written
from terminal_sim.report.folder import (
    claimed,
)


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to copy it into.", show_default=False)],
    example: Annotated[
        str, Option(metavar="NAME", help="The study to copy: shuangliu, regional, bwi or sfo.")
    ] = "shuangliu",
    overwrite: Overwrite = False,
) -> None:
    """Copy a bundled study, to edit it into your own."""
    ts.init(folder, example=example, overwrite=overwrite)
    print(f"Wrote {folder}. Edit its terminal.yaml and flights.csv, then run `terminal-sim check` on it.")


def check(
    *,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also write a report with a drawing of the floor plan into this folder."),
    ] = None,
    overwrite: Overwrite = False,
    accept: Annotated[
        bool, Option("--accept", help="Take the answer that is proposed for each question.")
    ] = False,
    source: options.StudyOptions,
    counts: options.CountOptions,
) -> None:
    """Say what was understood of a study and its counts, and list every open question.

    The questions, and the answers that you give as options, are stored in the study's import profiles.
    """
    with claimed(out, "check", overwrite=overwrite) if out else nullcontext():
        checked = ts.check_files(
            source.study, counts.observed or (), accept=accept, **source.keywords(), **counts.keywords()
        )
        print(answer_of(checked), checked, sep="\n")
        if out:
            ts.save(checked, out, overwrite=True)
            print(where_written(out))
