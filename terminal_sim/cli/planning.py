"""The commands that read a study, and predict."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite, Seed, Threads
from terminal_sim.cli.display import answer_of, conclude
from terminal_sim.cli.progress import progress_bars
from terminal_sim.report.folder import (
    OPTIONAL_FILES,
    RANKING_FILES,
    ROSTER_FILES,
    TODAY_FILES,
    claimed,
    scenario_files,
)

TARGET_MISSED = 3
"""The exit status of `plan` when its plan is written, but misses the target."""


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.", show_default=False)],
    example: Annotated[str, Option(metavar="NAME", help="shuangliu, regional, bwi or sfo.")] = "shuangliu",
    overwrite: Overwrite = False,
) -> None:
    """Copy a bundled study, to edit it into your own."""
    ts.init(folder, example=example, overwrite=overwrite)
    print(f"Wrote {folder}. Edit its terminal.yaml and flights.csv, then run `terminal-sim check` on it.")


def check(
    source: options.StudyOptions,
    counts: options.CountOptions,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a drawing of the plan there.")] = None,
    overwrite: Overwrite = False,
    accept: Annotated[
        bool, Option("--accept", help="Take the answer that is proposed for each question.")
    ] = False,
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
            print(f"Wrote {ts.save(checked, out, overwrite=True)}. Open {out / 'report.html'}")


def run(
    source: options.StudyOptions,
    out: Out,
    scenario: options.Scenario = None,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    replications: options.Replications = 1,
    engine: Annotated[Literal["compiled", "mesa"], Option(help="Both give the same results.")] = "compiled",
    interval: options.Interval = 5,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: options.Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Simulate a study, and write its counts, waits, Level of Service and each flight's figures."""
    from terminal_sim.metrics.intervals import ENOUGH_FOR_90  # which imports numpy

    with claimed(out, "run", overwrite=overwrite) as folder:
        if replications >= ENOUGH_FOR_90:
            folder.require_room_for(OPTIONAL_FILES["run"])
        study = source.load()
        with progress_bars() as progress:
            result = ts.run(
                study,
                scenario=scenario,
                fit=fit,
                rewards=rewards,
                replications=replications,
                engine=engine,
                interval_min=interval,
                seed=seed,
                workers=workers if scheduler is None else scheduler,
                progress=progress,
            )
        conclude(result, ts.save(result, out, overwrite=True))


def validate(
    source: options.StudyOptions,
    counts: options.CountOptions,
    out: Out,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    replications: options.Replications = 40,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: options.Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Forecast a period, and score that against its counts and the four-week mean."""
    with claimed(out, "validate", overwrite=overwrite):
        study = source.load()
        observed = counts.read(study)
        with progress_bars() as progress:
            result = ts.validate(
                study,
                observed,
                fit=fit,
                rewards=rewards,
                replications=replications,
                seed=seed,
                workers=workers if scheduler is None else scheduler,
                progress=progress,
            )
        conclude(result, ts.save(result, out, overwrite=True))


def whatif(
    source: options.StudyOptions,
    scenario: Annotated[
        list[str], Option(metavar="NAME|FILE", help="Repeat it for several. A+B combines two.")
    ],
    out: Out,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    replications: options.Replications = 40,
    vary_capacity: Annotated[
        bool,
        Option(help="Also try assumed capacities at 20% less and more or, for options, find flip points."),
    ] = True,
    base: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Rank the scenarios as options, with this one under all."),
    ] = None,
    growth: Annotated[
        str | None, Option(metavar="RATE", help="Of traffic a year, like 4%, for the years that each buys.")
    ] = None,
    staff_cost: Annotated[float, Option(metavar="COST", help="Of a staff hour, in the options' costs.")] = 0,
    discount: Annotated[str, Option(metavar="RATE", help="The interest on an option's capital.")] = "5%",
    interval: options.Interval = 5,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: options.Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare scenarios with the baseline, with intervals, or rank them as options."""
    from terminal_sim.planning.whatif import are_options  # which imports numpy

    with claimed(out, "whatif", overwrite=overwrite) as folder:
        study = source.load()
        asked = [study.scenario(name) for name in scenario]
        yearly = None if growth is None else _share("--growth", growth)
        is_ranked = are_options(asked, base, yearly, staff_cost)
        folder.require_room_for(scenario_files(own.name for own in asked))
        if is_ranked:
            folder.require_room_for(RANKING_FILES)
        if vary_capacity:
            folder.require_room_for(["flip_points.csv" if is_ranked else "sensitivity.csv"])
        with progress_bars() as progress:
            result = ts.whatif(
                study,
                scenario,
                base=base,
                growth=yearly,
                staff_cost=staff_cost,
                discount=_share("--discount", discount),
                fit=fit,
                rewards=rewards,
                replications=replications,
                vary_capacity=vary_capacity,
                interval_min=interval,
                seed=seed,
                workers=workers if scheduler is None else scheduler,
                progress=progress,
            )
        conclude(result, ts.save(result, out, overwrite=True))


def plan(
    source: options.StudyOptions,
    out: Out,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    scenario: options.Scenario = None,
    kind: Annotated[
        list[str] | None, Option(metavar="NAME", help="Plan only this kind, like security.")
    ] = None,
    target_wait: Annotated[
        float | None, Option(metavar="MINUTES", help="By default, each kind's own.")
    ] = None,
    target_share: Annotated[str | None, Option(metavar="SHARE", help="Who wait no longer, like 90%.")] = None,
    confidence: Annotated[
        str, Option(metavar="SHARE", help="Of the runs, which must meet the target.")
    ] = "90%",
    min_open: Annotated[float, Option(metavar="MINUTES", help="How long a server stays open at least.")] = 60,
    max_staff: Annotated[
        list[str] | None, Option(metavar="N|KIND=N", help="The most at work at once: in all, or at one kind.")
    ] = None,
    keep_hours: Annotated[
        bool, Option("--keep-hours", help="Never open outside a facility's hours.")
    ] = False,
    expected_day: Annotated[bool, Option("--expected-day", help="Leave no room for a busier day.")] = False,
    shifts: Annotated[
        Path | None, Option(metavar="FILE", help="Make a roster of these: length_h, break_min, cost_per_h.")
    ] = None,
    absence: Annotated[str, Option(metavar="SHARE", help="Of the rostered staff, like 5%.")] = "0%",
    today: Annotated[
        Path | None, Option(metavar="FILE", help="Today's opening plan, to compare with. It is no limit.")
    ] = None,
    replications: Annotated[int, Option(metavar="N", help="Fresh runs that confirm the plan.")] = 100,
    interval: options.Interval = 5,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: options.Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the fewest hours of lanes, desks and booths that meet a waiting target.

    With --shifts, cover them with the cheapest roster.

    If no plan meets it, the best one is written and marked as such, and the exit status is 3.
    """
    with claimed(out, "plan", overwrite=overwrite) as folder:
        unwritten = [*([] if shifts else ROSTER_FILES), *([] if shifts or today else TODAY_FILES)]
        folder.require_room_for([name for name in OPTIONAL_FILES["plan"] if name not in unwritten])
        study = source.load()
        caps = [cap.rpartition("=") for cap in max_staff or ()]
        with progress_bars() as progress:
            result = ts.plan(
                study,
                scenario=scenario,
                fit=fit,
                rewards=rewards,
                kinds=kind or (),
                target_min=target_wait,
                target_share=None if target_share is None else _share("--target-share", target_share),
                confidence=_share("--confidence", confidence),
                min_open_min=min_open,
                max_staff={
                    name.strip() or "all": _number("--max-staff", most, "20 or security=12")
                    for name, _, most in caps
                },
                keep_hours=keep_hours,
                expected_day=expected_day,
                shifts=shifts,
                absence=_share("--absence", absence),
                today=today,
                replications=replications,
                interval_min=interval,
                seed=seed,
                workers=workers if scheduler is None else scheduler,
                progress=progress,
            )
        conclude(result, ts.save(result, out, overwrite=True))
    if not result.is_met:
        typer.echo("The plan misses its target.", err=True)
        raise typer.Exit(TARGET_MISSED)


def _share(option: str, text: str) -> float:
    """90%, 90 and 0.9 are all nine in ten."""
    number = _number(option, text.strip().removesuffix("%"), "90%")
    return number / 100 if number > 1 or "%" in text else number


def _number(option: str, text: str, example: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ts.InputError(f"{option} '{text}' is not a number. Write it like {example}.") from None
