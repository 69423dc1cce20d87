"""The command that forecasts the next hours."""

from typing import Annotated

from typer import Option

import terminal_sim as ts
from calibration.errors import Message, Setting
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import conclude
from terminal_sim.report.folder import claimed


def forecast(
    *,
    out: Out,
    now: Annotated[
        str | None,
        Option(
            metavar="TIME",
            help='When the forecast starts, in local time, like "2026-03-14 11:00". By default it is the '
            "end of the last count.",
        ),
    ] = None,
    hours: Annotated[
        float | None,
        Option(
            metavar="HOURS",
            help="How long the forecast lasts, from 0.25 to 48 hours. By default 3 hours from --now or from "
            "the last count, or else the period's first 24.",
        ),
    ] = None,
    queue: Annotated[
        list[str] | None,
        Option(
            metavar="FACILITY=N",
            help="How many people are waiting at a facility now, at most 10,000. Repeat it for several.",
        ),
    ] = None,
    open_now: Annotated[
        list[str] | None,
        Option(
            metavar="FACILITY=N",
            help="How many lanes or desks are really open at a facility. Repeat it for several.",
        ),
    ] = None,
    open_since: Annotated[
        str | None,
        Option(
            metavar="TIME",
            help="Since when those have been open. By default it is since the opening plan last changed.",
        ),
    ] = None,
    scenario: options.Scenario = None,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    remedy: Annotated[bool, Option(help="Look for the smallest change that keeps the targets.")] = True,
    replications: options.Replications = 32,
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
    counts: options.CountOptions,
) -> None:
    """Forecast the next hours' queues from the counts so far, and say what would keep the targets."""
    queues, lanes = _by_facility("queues", queue), _by_facility("open_now", open_now)
    with claimed(out, "forecast", overwrite=overwrite):
        study = source.load()
        observed = (
            ts.read_observed(counts.observed, study, now=now, **counts.keywords()) if counts.observed else []
        )
        with running.with_progress() as keywords:
            result = ts.forecast(
                study,
                observed,
                now=now,
                hours=hours,
                queues=queues,
                open_now=lanes,
                open_since=open_since,
                scenario=scenario,
                fit=fit,
                rewards=rewards,
                remedy=remedy,
                replications=replications,
                interval_min=counts.interval,
                **keywords,
            )
        conclude(result, out)


def _by_facility(name: str, pairs: list[str] | None) -> dict[str, int]:
    numbers = {}
    for pair in pairs or ():
        facility, _, number = (part.strip() for part in pair.rpartition("="))
        if not facility or not number.isdecimal():
            cause = Message("{} needs a facility and a whole number.", Setting(name, pair))
            raise ts.InputError(cause, "Write it like Security=4.")
        numbers[facility] = int(number)
    return numbers
