"""The commands that search. Those that take long continue when they are repeated."""

import sys
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

import typer

import terminal_sim as ts
from calibration.storage.result_folder import LOG_FOLDER, read_summary
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite, Seed, Threads
from terminal_sim.cli.display import conclude
from terminal_sim.cli.progress import progress_bars
from terminal_sim.report.folder import can_continue, claimed


def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, a new folder under out/.")
    ] = None,
    budget: options.Budget = 2000,
    seed: Seed = 0,
    workers: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn from synthetic counts and predict two closures."""
    names = (Path("out", f"demo-{number}" if number > 1 else "demo") for number in count(1))
    out = out or next(name for name in names if overwrite or not name.exists())
    with claimed(out, "demo", overwrite=overwrite):
        with progress_bars() as progress:
            result = ts.demo(budget=budget, seed=seed, workers=workers, progress=progress)
        conclude(result, ts.save(result, out, overwrite=True))


def calibrate(
    source: options.StudyOptions,
    counts: options.CountOptions,
    out: Out,
    budget: options.Budget = 3000,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="dparmg; or dparmg-paper, cma, eki or random.")
    ] = "dparmg",
    days: Annotated[
        int, typer.Option(metavar="N", help="On how many days to sample the hours that teach most.")
    ] = 2,
    demand: Annotated[
        Literal["auto", "fit", "assume"], typer.Option(help="Whether to fit passengers per seat and show-up.")
    ] = "auto",
    sensors: Annotated[
        Literal["auto", "fit", "trust"],
        typer.Option(help="Whether to fit each sensor's detection share, background and offset."),
    ] = "auto",
    reuse: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A calibration of the same days, whose simulations answer for these counts."
        ),
    ] = None,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Learn preferences and demand from counts. Repeat it to continue, or to extend with a larger budget."""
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
            with progress_bars() as progress:
                result = ts.calibrate(
                    study,
                    observed,
                    budget=budget,
                    method=method,
                    days=days,
                    demand=demand,
                    sensors=sensors,
                    reuse=reuse,
                    seed=seed,
                    log_folder=out / LOG_FOLDER,
                    overwrite=overwrite,
                    workers=workers if scheduler is None else scheduler,
                    device=device,
                    progress=progress,
                )
        except ts.Interrupted as stop:
            if stop.calibration.simulations > reached:
                conclude(stop.calibration, ts.save(stop.calibration, out, overwrite=True))
            raise _stopped() from None
        except KeyboardInterrupt:
            raise _stopped() from None
        conclude(result, ts.save(result, out, overwrite=True))


def paper(
    out: Out,
    quick: Annotated[
        bool, typer.Option("--quick", help="A small budget and two seeds, to try it out.")
    ] = False,
    budget: Annotated[
        int | None, typer.Option(metavar="N", help="For each search. By default 1,000.")
    ] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Repetitions. By default 5.")] = None,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Reproduce the DPARMG paper's experiment. Repeat it to continue."""
    with claimed(out, "paper", overwrite=overwrite or can_continue(out, "paper")):
        try:
            with progress_bars() as progress:
                result = ts.reproduce_paper(
                    budget=budget,
                    seeds=seeds,
                    quick=quick,
                    seed=seed,
                    log_folder=out / LOG_FOLDER,
                    overwrite=overwrite,
                    workers=workers if scheduler is None else scheduler,
                    device=device,
                    progress=progress,
                )
        except KeyboardInterrupt:
            raise _stopped() from None
        conclude(result, ts.save(result, out, overwrite=True))


def _simulations_behind(out: Path) -> int:
    """Returns the simulations that the fit in a folder has spent, or 0 if it holds none."""
    try:
        return int(read_summary(out)["simulations"])
    except (ValueError, KeyError, TypeError):
        return 0


def _stopped() -> typer.Exit:
    print("Stopped. Repeat the command to continue.", file=sys.stderr)
    return typer.Exit(130)
