"""terminal-sim."""

import io
import json
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import terminal_sim as ts
from terminal_sim.cli import options as opt
from terminal_sim.cli.display import conclude, progress_bars
from terminal_sim.files import require_free

if TYPE_CHECKING:
    from terminal_sim.study.study import Study

LOG_FOLDER = "search"

app = typer.Typer(
    help="Learn passengers' preferences from area counts, then predict a terminal under disruption.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, a new folder under out/.")
    ] = None,
    budget: opt.Budget = 2000,
    seed: opt.Seed = 0,
    workers: opt.Workers = None,
    overwrite: opt.Overwrite = False,
) -> None:
    """Learn from synthetic counts and predict two closures."""
    names = (Path("out", f"demo-{number}" if number > 1 else "demo") for number in count(1))
    out = out or next(name for name in names if overwrite or not name.exists())
    require_free(out, overwrite=overwrite)
    with progress_bars() as progress:
        result = ts.demo(budget=budget, seed=seed, workers=workers, progress=progress)
    conclude(result, ts.save(result, out, overwrite=overwrite))


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.", show_default=False)],
    example: Annotated[str, typer.Option(metavar="NAME", help="shuangliu or bwi.")] = "shuangliu",
    overwrite: opt.Overwrite = False,
) -> None:
    """Copy a bundled study, to edit it into your own."""
    ts.init(folder, example=example, overwrite=overwrite)
    print(f"Wrote {folder}. Edit its terminal.yaml and flights.csv, then run `terminal-sim check` on it.")


@app.command()
def check(
    study: opt.Study,
    observed: opt.Observed = None,
    measure: opt.Measure = None,
    missing: opt.Missing = "gap",
    interval: opt.CountInterval = None,
    flights: opt.Flights = None,
    openings: opt.Openings = None,
    first_day: opt.FirstDay = None,
    last_day: opt.LastDay = None,
    date_order: opt.DateOrder = None,
) -> None:
    """Validate a study and its counts, and say what was understood."""
    loaded = _load(study, flights, openings, first_day, last_day, date_order)
    counts = [
        ts.read_counts(path, loaded, measure=measure, missing=missing, interval_min=interval)
        for path in observed or ()
    ]
    print(ts.check(loaded, counts))


@app.command()
def run(
    study: opt.Study,
    out: opt.Out,
    scenario: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="The changes to make.")] = None,
    fit: opt.Fit = None,
    rewards: opt.Rewards = None,
    replications: opt.Replications = 1,
    engine: Annotated[
        Literal["compiled", "mesa"], typer.Option(help="Both give the same results.")
    ] = "compiled",
    interval: opt.Interval = 5,
    flights: opt.Flights = None,
    openings: opt.Openings = None,
    first_day: opt.FirstDay = None,
    last_day: opt.LastDay = None,
    date_order: opt.DateOrder = None,
    seed: opt.Seed = 0,
    workers: opt.Workers = None,
    overwrite: opt.Overwrite = False,
) -> None:
    """Simulate a study, and write occupancy, throughput and waits."""
    require_free(out, overwrite=overwrite)
    loaded = _load(study, flights, openings, first_day, last_day, date_order)
    with progress_bars() as progress:
        result = ts.run(
            loaded,
            scenario=scenario,
            fit=fit,
            rewards=rewards,
            replications=replications,
            engine=engine,
            interval_min=interval,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    conclude(result, ts.save(result, out, overwrite=overwrite))


@app.command()
def calibrate(
    study: opt.Study,
    observed: opt.Observed,
    out: opt.Out,
    measure: opt.Measure = None,
    missing: opt.Missing = "gap",
    interval: opt.CountInterval = None,
    budget: opt.Budget = 1000,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="dparmg; or dparmg-paper, cma, eki or random.")
    ] = "dparmg",
    days: Annotated[int, typer.Option(metavar="N", help="How many typical days each simulation runs.")] = 2,
    demand: Annotated[
        Literal["auto", "fit", "assume"], typer.Option(help="Whether to fit passengers per seat and show-up.")
    ] = "auto",
    flights: opt.Flights = None,
    openings: opt.Openings = None,
    first_day: opt.FirstDay = None,
    last_day: opt.LastDay = None,
    date_order: opt.DateOrder = None,
    seed: opt.Seed = 0,
    workers: opt.Workers = None,
    overwrite: opt.Overwrite = False,
) -> None:
    """Learn preferences and demand from counts. Repeat it to continue, or to extend with a larger budget."""
    require_free(out, overwrite=overwrite or (out / LOG_FOLDER / "search.json").exists())
    reached = 0 if overwrite else _simulations_behind(out)
    if budget < reached:
        raise ts.InputError(
            f"{out} holds a fit from {reached:,} simulations. Raise --budget, choose another folder, "
            "or pass --overwrite."
        )
    loaded = _load(study, flights, openings, first_day, last_day, date_order)
    counts = [
        ts.read_counts(path, loaded, measure=measure, missing=missing, interval_min=interval)
        for path in observed or ()
    ]
    try:
        with progress_bars() as progress:
            result = ts.calibrate(
                loaded,
                counts,
                budget=budget,
                method=method,
                days=days,
                demand=demand,
                seed=seed,
                log_folder=out / LOG_FOLDER,
                overwrite=overwrite,
                workers=workers,
                progress=progress,
            )
    except ts.Interrupted as stop:
        if stop.calibration.simulations > reached:
            conclude(stop.calibration, ts.save(stop.calibration, out, overwrite=True))
        raise _stopped() from None
    except KeyboardInterrupt:
        raise _stopped() from None
    conclude(result, ts.save(result, out, overwrite=True))


@app.command()
def paper(
    out: opt.Out,
    quick: Annotated[
        bool, typer.Option("--quick", help="A small budget and two seeds, to try it out.")
    ] = False,
    budget: Annotated[
        int | None, typer.Option(metavar="N", help="For each search. By default 1,000.")
    ] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Repetitions. By default 5.")] = None,
    seed: opt.Seed = 0,
    workers: opt.Workers = None,
    overwrite: opt.Overwrite = False,
) -> None:
    """Reproduce the DPARMG paper's experiment. Repeat it to continue."""
    require_free(out, overwrite=overwrite or (out / LOG_FOLDER / "experiment.json").exists())
    try:
        with progress_bars() as progress:
            result = ts.reproduce_paper(
                budget=budget,
                seeds=seeds,
                quick=quick,
                seed=seed,
                log_folder=out / LOG_FOLDER,
                overwrite=overwrite,
                workers=workers,
                progress=progress,
            )
    except KeyboardInterrupt:
        raise _stopped() from None
    conclude(result, ts.save(result, out, overwrite=True))


@app.command()
def whatif(
    study: opt.Study,
    scenario: Annotated[list[str], typer.Option(metavar="NAME|FILE", help="Repeat it for several.")],
    out: opt.Out,
    fit: opt.Fit = None,
    rewards: opt.Rewards = None,
    replications: opt.Replications = 40,
    interval: opt.Interval = 5,
    flights: opt.Flights = None,
    openings: opt.Openings = None,
    first_day: opt.FirstDay = None,
    last_day: opt.LastDay = None,
    date_order: opt.DateOrder = None,
    seed: opt.Seed = 0,
    workers: opt.Workers = None,
    overwrite: opt.Overwrite = False,
) -> None:
    """Compare scenarios with the baseline, with intervals."""
    require_free(out, overwrite=overwrite)
    loaded = _load(study, flights, openings, first_day, last_day, date_order)
    with progress_bars() as progress:
        result = ts.whatif(
            loaded,
            scenario,
            fit=fit,
            rewards=rewards,
            replications=replications,
            interval_min=interval,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    conclude(result, ts.save(result, out, overwrite=overwrite))


def _simulations_behind(out: Path) -> int:
    """Those of the fit that a folder holds, if any."""
    try:
        return int(json.loads((out / "summary.json").read_bytes())["simulations"])
    except (OSError, ValueError, KeyError, TypeError):
        return 0


def _stopped() -> typer.Exit:
    print("Stopped. Repeat the command to continue.", file=sys.stderr)
    return typer.Exit(130)


def _load(
    study: str,
    flights: opt.Flights,
    openings: opt.Openings,
    first: opt.FirstDay,
    last: opt.LastDay,
    order: opt.DateOrder,
) -> "Study":
    return ts.load_study(
        study, flights=flights, openings=openings, first_day=first, last_day=last, date_order=order
    )


def main() -> None:
    """Bad input ends in one message and status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks ΔQ's first letter
    try:
        app()
    except ts.InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
