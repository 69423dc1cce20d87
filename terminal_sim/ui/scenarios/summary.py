"""What both the list and a scenario's own page say."""

import asyncio

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import notice, text
from terminal_sim.ui.wording import moment_in_words
from terminal_sim.workspace.scenarios.editing import Summary
from terminal_sim.workspace.scenarios.files import StoredScenario
from terminal_sim.workspace.scenarios.review import readable_study

NO_TERMINAL = "The terminal cannot be read yet, so changes can be neither checked nor entered. "
NO_SCHEDULE = "The study has no readable schedule yet, so changes are checked against the terminal alone. "


async def show_what_is_missing(context: Context) -> None:
    try:
        await asyncio.to_thread(context.workspace.terminal)
    except InputError:
        with notice(NO_TERMINAL):
            ui.link("Go to Terminal", context.address("terminal"))
        return
    if not await asyncio.to_thread(readable_study, context.workspace):
        with notice(NO_SCHEDULE):
            ui.link("Go to Files", context.address("files"))


def show_head(scenario: StoredScenario, summary: Summary) -> None:
    if summary.description:
        text(summary.description)
    text(f"Saved on {moment_in_words(scenario.saved)}.{_cost_in_words(summary)}").classes("quiet")


def _cost_in_words(summary: Summary) -> str:
    if not (cost := summary.cost):
        return ""
    words = (
        f" It needs {cost.capital:,.15g} in capital, over {cost.life_years:g} years." if cost.capital else ""
    )
    if running := cost.running_per_year:
        words += f" It {'saves' if running < 0 else 'adds'} {abs(running):,.15g} a year in running costs."
    return words
