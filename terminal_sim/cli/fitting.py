"""The commands that search. Those that take long continue when they are repeated."""

import sys
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

import typer

import terminal_sim as ts
from calibration.storage.result_folder import LOG_FOLDER, read_summary
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import conclude
from terminal_sim.report.folder import can_continue, claimed


def demo(
    *,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder to write to. By default it is a new one under out/."),
    ] = None,
    budget: options.Budget = 2000,
    running: options.Running,
    overwrite: Overwrite = False,
) -> None:
    """Show the method at work: fit the model to simulated counts, and predict two closures."""
    names = (Path("out", f"demo-{number}" if number > 1 else "demo") for number in count(1))
    out = out or next(name for name in names if overwrite or not name.exists())
    with claimed(out, "demo", overwrite=overwrite):
        with running.with_progress() as keywords:
            result = ts.demo(budget=budget, **keywords)
        conclude(result, out)


def calibrate(
    *,
    out: Out,
    budget: options.Budget = 3000,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The method of the search: dparmg or, to compare with it, dparmg-paper, cma, eki or random.",
        ),
    ] = "dparmg",
    days: Annotated[
        int, typer.Option(metavar="N", help="On how many days to simulate the hours that teach the most.")
    ] = 2,
    demand: Annotated[
        Literal["auto", "fit", "assume"],
        typer.Option(
            help="Whether to fit how many passengers come and when. With auto, they are fitted if the "
            "counts allow and call for it."
        ),
    ] = "auto",
    sensors: Annotated[
        Literal["auto", "fit", "trust"],
        typer.Option(
            help="Whether to fit each sensor's errors or to trust its readings. With auto, the errors that "
            "the counts show are fitted."
        ),
    ] = "auto",
    reuse: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="An earlier calibration of the same days. Its simulations answer for these counts, with no "
            "new search.",
        ),
    ] = None,
    running: options.Running,
    device: options.Device = "cpu",
    overwrite: Overwrite = False,
    source: options.StudyOptions,
    counts: options.CountOptions,
) -> None:
    """Fit the model to your counts. Repeat the command to continue it, or to give it a larger budget."""
    with claimed(out, "calibrate", overwrite=overwrite or (not reuse and can_continue(out, "calibrate"))):
        reached = 0 if overwrite else _simulations_behind(out)
        if budget < reached:
            raise ts.InputError(
                f"{out} holds a fit from {reached:,} simulations.",
                "Raise --budget, choose another folder, or pass --overwrite.",
            )
        study = source.load()
        observed = counts.read(study)
        try:
            with running.with_progress() as keywords:
                result = ts.calibrate(
                    study,
                    observed,
                    budget=budget,
                    method=method,
                    days=days,
                    demand=demand,
                    sensors=sensors,
                    reuse=reuse,
                    log_folder=out / LOG_FOLDER,
                    overwrite=overwrite,
                    device=device,
                    **keywords,
                )
        except ts.Interrupted as stop:
            if stop.calibration.simulations > reached:
                conclude(stop.calibration, out)
            raise _stopped() from None
        except KeyboardInterrupt:
            raise _stopped() from None
        conclude(result, out)


def paper(
    *,
    out: Out,
    quick: Annotated[
        bool, typer.Option("--quick", help="Use a budget of 200 and two seeds, to try it out.")
    ] = False,
    budget: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many simulations each search may spend, by default 1,000."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="How often to repeat the experiment, by default 5 times.")
    ] = None,
    running: options.Running,
    device: options.Device = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Repeat the experiment of the paper that the method comes from. Repeat the command to continue it."""
    with claimed(out, "paper", overwrite=overwrite or can_continue(out, "paper")):
        try:
            with running.with_progress() as keywords:
                result = ts.reproduce_paper(
                    budget=budget,
                    seeds=seeds,
                    quick=quick,
                    log_folder=out / LOG_FOLDER,
                    overwrite=overwrite,
                    device=device,
                    **keywords,
                )
        except KeyboardInterrupt:
            raise _stopped() from None
        conclude(result, out)


def _simulations_behind(out: Path) -> int:
    """Returns the simulations that the fit in a folder has spent, or 0 if it holds none."""
    try:
        return int(read_summary(out)["simulations"])
    except (ValueError, KeyError, TypeError):
        return 0


def _stopped() -> typer.Exit:
    print("Stopped. Repeat the command to continue.", file=sys.stderr)
    return typer.Exit(130)
