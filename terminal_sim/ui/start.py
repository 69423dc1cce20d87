"""The first screen: what a study has, what it lacks, and what to do next."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from nicegui import ui

from calibration.errors import InputError, some
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.files import fingerprint
from terminal_sim.report.words import counted, listed
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import box, text, watched
from terminal_sim.ui.wording import fit_in_words, schedule_in_words
from terminal_sim.workspace.profile_words import MEASURES
from terminal_sim.workspace.results import results_of, results_stamp
from terminal_sim.workspace.scenarios.files import BASELINE
from terminal_sim.workspace.workspace import Workspace


class Status(NamedTuple):
    words: str
    is_done: bool


class Step(NamedTuple):
    heading: str
    status: Callable[[Workspace], Status]
    link: str
    screen: str
    part: str = ""
    is_optional: bool = False


def _terminal(workspace: Workspace) -> Status:
    workspace.require_whole_terminal()
    terminal = workspace.terminal()
    areas = counted(len(terminal.areas), "area")
    return Status(f"{terminal.name} has {areas}, with desks, lanes, gates or shops in them.", True)


def _schedule(workspace: Workspace) -> Status:
    if not workspace.has_schedule:
        return Status("There is no schedule yet. Add it as your system exports it.", False)
    study = workspace.study()
    samples = {fingerprint(path) for path in BUNDLED.glob("*/flights.csv")}
    example = " They are an example's." if study.inputs["flights"] in samples else ""
    return Status(f"The schedule has {schedule_in_words(study)}.{example}", True)


def _counts(workspace: Workspace) -> Status:
    if not workspace.choices.observed:
        return Status(
            "There are no counts yet. Add what your sensors, scanners or wait displays read.", False
        )
    measures = list(dict.fromkeys(MEASURES[counts.measure].lower() for counts in workspace.observed()))
    return Status(f"There are counts of {listed(measures)}.", True)


def _fit(workspace: Workspace) -> Status:
    return Status(fit_in_words(workspace), workspace.fit() is not None)


def _scenarios(workspace: Workspace) -> Status:
    paths = sorted(workspace.folder.glob("scenarios/*.y*ml"))
    if names := [path.stem for path in paths if path.stem != BASELINE]:
        return Status(f"The study has {counted(len(names), 'scenario')}: {some(names)}.", True)
    return Status("There is no scenario yet. A scenario is a change, such as two closed lanes.", False)


def _results(workspace: Workspace) -> Status:
    if results := [result for result in results_of(workspace) if result.state == "done"]:
        return Status(f"The study has {counted(len(results), 'result')}.", True)
    return Status("Ask what a change does, how many lanes to open, or when the terminal is full.", False)


STEPS = (
    Step("Describe the terminal", _terminal, "Open the terminal", "terminal"),
    Step("Add the schedule", _schedule, "Add a schedule", "files"),
    Step("Add counts", _counts, "Add counts", "files", is_optional=True),
    Step("Fit the model to the counts", _fit, "Calibrate", "ask", "calibrate", is_optional=True),
    Step("Build scenarios", _scenarios, "Build a scenario", "scenarios", is_optional=True),
    Step("Ask a question", _results, "Choose a question", "ask"),
)


async def show(context: Context) -> None:
    workspace = context.workspace
    text("Predict the queues and crowds in a terminal", "h1")
    with text(f"This is the study “{workspace.name}”. All that you do in it is saved at once. "):
        ui.link("Start a study of your own terminal, or open another.", context.address("studies"))
    await watched(lambda: (workspace.stamp(), results_stamp(workspace)), lambda: _steps(context))
    text(f"The study lies in {workspace.folder}.").classes("quiet")


async def _steps(context: Context) -> None:
    with box("cards"):
        for number, step in enumerate(STEPS, 1):
            with box("card", "section"):
                text(f"{number}. {step.heading}", "h2")
                await _status(context.workspace, step)
                ui.link(step.link, context.address(step.screen, step.part))


async def _status(workspace: Workspace, step: Step) -> None:
    try:
        status = await asyncio.to_thread(step.status, workspace)
    except InputError as error:
        text("Needs attention", "strong")
        text(workspace.in_words(error)).classes("fault")
        return
    to_do = "Optional" if step.is_optional else "To do"
    text("✓ Done" if status.is_done else to_do, "strong")
    text(status.words)
