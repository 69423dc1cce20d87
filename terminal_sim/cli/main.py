"""The program terminal-sim, with its commands in the order of its help."""

import warnings

from terminal_sim.behaviour.fit_warning import FitWarning
from terminal_sim.cli.brief import brief
from terminal_sim.cli.capacity import capacity
from terminal_sim.cli.commands import command_line, execute, with_groups
from terminal_sim.cli.fitting import calibrate, demo, paper
from terminal_sim.cli.forecast import forecast
from terminal_sim.cli.plan import plan
from terminal_sim.cli.predicting import run, validate, whatif
from terminal_sim.cli.sensors import sensors
from terminal_sim.cli.serving import serve
from terminal_sim.cli.studies import check, init
from terminal_sim.cli.works import works

app = command_line(
    "Learn passengers' preferences from area counts, then predict a terminal under disruption."
)
for command in (
    demo,
    init,
    check,
    run,
    calibrate,
    validate,
    whatif,
    forecast,
    plan,
    capacity,
    works,
    sensors,
    brief,
    serve,
    paper,
):
    app.command()(with_groups(command))


def main() -> None:
    warnings.simplefilter("ignore", FitWarning)  # each command prints it with its findings
    execute(app)
