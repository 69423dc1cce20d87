"""The command that says how many passengers a terminal can take."""

from typing import Annotated

from typer import Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import conclude
from terminal_sim.report.folder import claimed


def capacity(
    *,
    out: Out,
    growth: Annotated[
        str | None,
        Option(
            metavar="PERCENT",
            help="The yearly growth of traffic, like 3%. The report then says when each facility is full.",
        ),
    ] = None,
    years: Annotated[
        int | None,
        Option(
            metavar="N",
            help="How many years of that growth to look ahead: by default 20, or fewer if it is very fast.",
        ),
    ] = None,
    scenario: options.Scenario = None,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    replications: options.Replications = 24,
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
) -> None:
    """Say what each facility can take, which is the bottleneck, and when each is full."""
    with claimed(out, "capacity", overwrite=overwrite):
        study = source.load()
        with running.with_progress() as keywords:
            result = ts.capacity(
                study,
                growth=growth,
                years=years,
                scenario=scenario,
                fit=fit,
                rewards=rewards,
                replications=replications,
                **keywords,
            )
        conclude(result, out)
