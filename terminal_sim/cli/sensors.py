"""The command that says what to measure next."""

from typing import Annotated

from typer import Option

import terminal_sim as ts
from terminal_sim.cli import options
from terminal_sim.cli.commands import Out, Overwrite
from terminal_sim.cli.display import conclude
from terminal_sim.report.folder import claimed


def sensors(
    *,
    scenario: Annotated[
        list[str],
        Option(
            metavar="NAME|FILE",
            help="The scenario whose effect you want to know more surely. Repeat it to combine several.",
        ),
    ],
    out: Out,
    add: Annotated[int, Option(metavar="N", help="How many further sensors to rank, at most 50.")] = 3,
    draws: Annotated[
        int,
        Option(
            metavar="N",
            help="How many possible versions of the terminal to simulate, three times each. Give 50 to "
            "10,000.",
        ),
    ] = 400,
    fit: options.Fit = None,
    rewards: options.Rewards = None,
    running: options.Running,
    overwrite: Overwrite = False,
    source: options.StudyOptions,
    counts: options.CountOptions,
) -> None:
    """Rank what to measure next, by how much it would narrow a what-if's answer."""
    with claimed(out, "sensors", overwrite=overwrite):
        study = source.load()
        observed = counts.read(study)
        with running.with_progress() as keywords:
            result = ts.rank_sensors(
                study, scenario, observed, add=add, draws=draws, fit=fit, rewards=rewards, **keywords
            )
        conclude(result, out)
