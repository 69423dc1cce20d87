"""The command that plans how many lanes, desks and booths to open."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import conclude
from terminal_sim.report.folder import (
    OPTIONAL_FILES,
    ROSTER_FILES,
    TODAY_FILES,
    claimed,
)

TARGET_MISSED = 3
"""The exit status of `plan` when its plan is written, but misses the target."""


def plan(
    *,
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
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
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
        with running.with_progress() as keywords:
            result = ts.plan(
                study,
                scenario=scenario,
                fit=fit,
                rewards=rewards,
                kinds=kind or (),
                target_min=target_wait,
                target_share=None if target_share is None else options.share("--target-share", target_share),
                confidence=options.share("--confidence", confidence),
                min_open_min=min_open,
                max_staff={
                    name.strip() or "all": options.number("--max-staff", most, "20 or security=12")
                    for name, _, most in caps
                },
                keep_hours=keep_hours,
                expected_day=expected_day,
                shifts=shifts,
                absence=options.share("--absence", absence),
                today=today,
                replications=replications,
                interval_min=interval,
                **keywords,
            )
        conclude(result, out)
    if not result.is_met:
        typer.echo("The plan misses its target.", err=True)
        raise typer.Exit(TARGET_MISSED)
