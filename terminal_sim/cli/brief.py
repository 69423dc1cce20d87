"""The command that gathers several results for a director."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import terminal_sim as ts
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import where_written
from terminal_sim.report.folder import claimed


def brief(
    folders: Annotated[
        list[Path],
        Argument(
            metavar="RESULT_FOLDER...",
            help="The folders of up to six results of one terminal, in the order in which they are to stand.",
            show_default=False,
        ),
    ],
    out: Out,
    overwrite: Overwrite = False,
) -> None:
    """Gather several results into a brief of two pages for a director. Nothing is simulated."""
    from terminal_sim.report.brief.writing import brief_lines, save_brief

    with claimed(out, "brief", overwrite=overwrite):
        result = ts.brief(folders)
        save_brief(result, out, overwrite=True)
    print(*brief_lines(result), where_written(out), sep="\n")
