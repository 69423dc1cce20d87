"""fishbait."""

from dataclasses import replace
from typing import Annotated

from typer import Option

import fishbait
from terminal_sim.cli.commands import (
    OpenBrowser,
    Out,
    Overwrite,
    Port,
    Scheduler,
    Seed,
    Threads,
    command_line,
    execute,
)
from terminal_sim.cli.progress import progress_bars

Quick = Annotated[bool, Option("--quick", help="Use a coarse grid and few runs, to try it out.")]

app = command_line("An agent's best reward need not be its designer's objective.")


@app.command()
def study(
    out: Out,
    quick: Quick = False,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Give every reward all the runs. That is ten times the work.")
    ] = False,
    searches: Annotated[
        bool, Option("--searches", help="Also count the runs that each of calibration's searches needs.")
    ] = False,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Search the paper's grid of rewards, and draw its Figure 2."""
    from fishbait.experiment import claimed  # which imports numpy

    effort = replace(fishbait.Effort.quick() if quick else fishbait.Effort(), exhaustive=exhaustive)
    with claimed(out, searches=searches, overwrite=overwrite):
        with progress_bars() as progress:
            result = fishbait.study(
                effort,
                searches=searches,
                seed=seed,
                workers=workers if scheduler is None else scheduler,
                progress=progress,
            )
        print(result)
        print(f"Wrote {result.save(out, overwrite=True)}. Open {out / 'figure2.png'}")


@app.command()
def serve(port: Port = 8766, open_browser: OpenBrowser = True) -> None:
    """Watch two agents learn in a browser: one with your reward, and one with the designer's."""
    fishbait.serve(port=port, open_browser=open_browser)


def main() -> None:
    execute(app)
