"""The commands that simulate a study as it is, or beside its scenarios."""

from typing import Annotated, Literal

from typer import Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import conclude
from terminal_sim.report.folder import (
    OPTIONAL_FILES,
    RANKING_FILES,
    claimed,
    scenario_files,
)


def run(
    *,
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
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
) -> None:
    """Simulate a study, and write its counts, waits, Level of Service and each flight's figures."""
    from terminal_sim.metrics.intervals import ENOUGH_FOR_90  # which imports numpy

    with claimed(out, "run", overwrite=overwrite) as folder:
        if replications >= ENOUGH_FOR_90:
            folder.require_room_for(OPTIONAL_FILES["run"])
        study = source.load()
        with running.with_progress() as keywords:
            result = ts.run(
                study,
                scenario=scenario,
                fit=fit,
                rewards=rewards,
                replications=replications,
                engine=engine,
                interval_min=interval,
                **keywords,
            )
        conclude(result, out)


def validate(
    *,
    out: Out,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    replications: options.Replications = 40,
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
    counts: options.CountOptions,
) -> None:
    """Check the model against counts that it has not seen, beside the mean of the four weeks before."""
    with claimed(out, "validate", overwrite=overwrite):
        study = source.load()
        observed = counts.read(study)
        with running.with_progress() as keywords:
            result = ts.validate(
                study, observed, fit=fit, rewards=rewards, replications=replications, **keywords
            )
        conclude(result, out)


def whatif(
    *,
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
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
) -> None:
    """Say what each scenario changes and how surely, or rank the scenarios as investments."""
    from terminal_sim.planning.whatif import are_options  # which imports numpy

    with claimed(out, "whatif", overwrite=overwrite) as folder:
        study = source.load()
        asked = [study.scenario(name) for name in scenario]
        yearly = None if growth is None else options.share("--growth", growth)
        is_ranked = are_options(asked, base, yearly, staff_cost)
        folder.require_room_for(scenario_files(own.name for own in asked))
        if is_ranked:
            folder.require_room_for(RANKING_FILES)
        if vary_capacity:
            folder.require_room_for(["flip_points.csv" if is_ranked else "sensitivity.csv"])
        with running.with_progress() as keywords:
            result = ts.whatif(
                study,
                scenario,
                base=base,
                growth=yearly,
                staff_cost=staff_cost,
                discount=options.share("--discount", discount),
                fit=fit,
                rewards=rewards,
                replications=replications,
                vary_capacity=vary_capacity,
                interval_min=interval,
                **keywords,
            )
        conclude(result, out)
