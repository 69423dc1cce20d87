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
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder to copy it into.", show_default=False)
    ],
    example: Annotated[
        str, Option(metavar="NAME", help="The study to copy: shuangliu, regional, bwi or sfo.")
    ] = "shuangliu",
    overwrite: Overwrite = False,
) -> None:
    """Copy a bundled study, to edit it into your own."""
    ts.init(folder, example=example, overwrite=overwrite)
    print(f"Wrote {folder}. Edit its terminal.yaml and flights.csv, then run `terminal-sim check` on it.")


def check(
    source: options.StudyOptions,
    counts: options.CountOptions,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also write a report with a drawing of the floor plan into this folder."),
    ] = None,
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
    engine: Annotated[
        Literal["compiled", "mesa"],
        Option(help="Whether to simulate in the fast compiled loop or with Mesa. The results are the same."),
    ] = "compiled",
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
    """Check the model against counts that it has not seen, beside the mean of the four weeks before."""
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
        list[str],
        Option(
            metavar="NAME|FILE",
            help="A scenario to compare with the baseline. Repeat it for several. A+B makes both changes at "
            "once.",
        ),
    ],
    out: Out,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    replications: options.Replications = 40,
    vary_capacity: Annotated[
        bool,
        Option(
            help="Also try desks and lanes that are 20% slower and faster than assumed or, for options, "
            "find what would change the choice. This takes over half of the time."
        ),
    ] = True,
    base: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="A scenario that applies to the baseline and to every option, such as a future year's "
            "traffic. Its own cost is not counted.",
        ),
    ] = None,
    growth: Annotated[
        str | None,
        Option(
            metavar="RATE",
            help="The yearly growth of traffic, like 4%. The report then gives the years of capacity that "
            "each option buys.",
        ),
    ] = None,
    staff_cost: Annotated[
        float,
        Option(
            metavar="COST",
            help="The cost of a staff hour. With 0, the options' staff hours are shown but not priced.",
        ),
    ] = 0,
    discount: Annotated[
        str, Option(metavar="RATE", help="The interest at which an option's capital is spread over its life.")
    ] = "5%",
    interval: options.Interval = 5,
    seed: Seed = 0,
    workers: Threads = None,
    scheduler: options.Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Say what each scenario changes and how surely, or rank the scenarios as investments."""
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
        list[str] | None,
        Option(
            metavar="NAME",
            help="The kind of facility to plan, like security. Repeat it for several. By default, every "
            "kind of desk, lane and booth is planned.",
        ),
    ] = None,
    target_wait: Annotated[
        float | None,
        Option(
            metavar="MINUTES",
            help="The longest wait that meets the target. By default each kind has its own.",
        ),
    ] = None,
    target_share: Annotated[
        str | None,
        Option(
            metavar="SHARE",
            help="The share of passengers who must wait no longer, like 90%. By default each kind has its "
            "own.",
        ),
    ] = None,
    confidence: Annotated[
        str, Option(metavar="SHARE", help="The share of simulated days on which the target must be met.")
    ] = "90%",
    min_open: Annotated[
        float, Option(metavar="MINUTES", help="The shortest time for which a desk or lane stays open.")
    ] = 60,
    max_staff: Annotated[
        list[str] | None,
        Option(
            metavar="N|KIND=N",
            help="The most staff at work at one time, in all or at one kind of facility. Repeat it for "
            "several.",
        ),
    ] = None,
    keep_hours: Annotated[
        bool,
        Option(
            "--keep-hours",
            help="Never open outside a facility's hours, even if passengers find everything closed.",
        ),
    ] = False,
    expected_day: Annotated[
        bool,
        Option("--expected-day", help="Plan for the expected demand, and leave no room for a busier day."),
    ] = False,
    shifts: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Also make a roster, from this table of shifts with the columns length_h, break_min and "
            "cost_per_h.",
        ),
    ] = None,
    absence: Annotated[
        str,
        Option(
            metavar="SHARE",
            help="The share of the rostered staff who may be absent, like 5%, and at most 50%.",
        ),
    ] = "0%",
    today: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The opening plan that is worked today. It is compared with the new one, and does not "
            "limit it.",
        ),
    ] = None,
    replications: Annotated[
        int,
        Option(
            metavar="N",
            help="How many simulated days confirm the plan. They are doubled, up to 400, while it may pass "
            "only by luck.",
        ),
    ] = 100,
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
