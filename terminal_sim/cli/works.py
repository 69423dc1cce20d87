"""The command that finds the best weeks for some works."""

from typing import Annotated

from typer import Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import conclude
from terminal_sim.report.folder import claimed


def works(
    *,
    scenario: Annotated[
        list[str],
        Option(
            metavar="NAME|FILE",
            help="The scenario that describes the works. Repeat it for phases that follow each other. A+B "
            "makes both changes at once.",
        ),
    ],
    weeks: Annotated[
        list[int],
        Option(metavar="N", help="How many weeks the works last. Give it once, or once for each scenario."),
    ],
    out: Out,
    phases: Annotated[
        int,
        Option(metavar="N", help="Split the weeks into this many parts, which may have gaps between them."),
    ] = 1,
    blackout: Annotated[
        list[str] | None,
        Option(
            metavar="DATE[..DATE]",
            help="Days on which there must be no works, with both ends included. Repeat it for several.",
        ),
    ] = None,
    starts_on: Annotated[
        str | None,
        Option(
            metavar="WEEKDAY|any",
            help="The weekday on which the works may start. By default it is that of the period's first day.",
        ),
    ] = None,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    replications: options.Replications = 4,
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
) -> None:
    """Find the weeks in which a closure hurts least, and what would relieve its worst days."""
    with claimed(out, "works", overwrite=overwrite):
        study = source.load()
        with running.with_progress() as keywords:
            result = ts.works(
                study,
                scenario,
                weeks,
                phases=phases,
                blackout=list(blackout or ()),
                starts_on=starts_on,
                fit=fit,
                rewards=rewards,
                replications=replications,
                **keywords,
            )
        conclude(result, out)
