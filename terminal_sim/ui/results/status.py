"""How a result stands: running, stopped, out of date or in use, and what can be done about that."""

import asyncio
from collections.abc import Callable
from functools import partial

from nicegui import ui

from terminal_sim.report.words import listed
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import Fault, Refresh, Timer, box, button, notice, text
from terminal_sim.ui.wording import moment_in_words
from terminal_sim.workspace.changed_inputs import changed_inputs
from terminal_sim.workspace.choices import path_from
from terminal_sim.workspace.job import JobRecord
from terminal_sim.workspace.question_forms import fill_as_asked
from terminal_sim.workspace.results import StoredResult

PROGRESS_POLL_S = 0.5
STATES = {"running": "Running", "done": "Finished", "cancelled": "Cancelled", "failed": "Failed"}
OUT_OF_DATE = "This result is out of date. Since it was made, there has been a change to {}."
DIFFERS = "This result is out of date, or its command had other options. It differs from the study in {}."


async def show_status(context: Context, result: StoredResult, refresh: Refresh) -> None:
    workspace = context.workspace
    made = "It was asked" if result.record else "It was written"
    text(f"{STATES[result.state]}. {made} on {moment_in_words(result.made)}.").classes("quiet")
    if result.state == "running":
        _progress(result)
        return
    if result.error:
        text(workspace.shown(result.error)).classes("fault")
    if changed := await asyncio.to_thread(changed_inputs, workspace, result):
        notice((OUT_OF_DATE if result.record else DIFFERS).format(listed(changed)))
    fault = Fault(workspace)

    def action(label: str, act: Callable[[], None], *, is_main: bool = False) -> None:
        async def pressed() -> None:
            with fault.catching():
                act()
                await refresh()

        button(label, pressed, is_main=is_main)

    async def resume() -> None:
        again.disable()  # so that a double click starts one job
        with fault.catching():
            job = await asyncio.to_thread(context.jobs.resume, workspace, result.job)
            ui.navigate.to(context.address("results", path_from(workspace.folder, job.folder)))
            return
        again.enable()

    def go_to_question(record: JobRecord) -> None:
        with fault.catching():
            fill_as_asked(workspace, record)
            ui.navigate.to(context.address("ask", result.command))

    with box("actions"):
        if result.has_fit and workspace.choices.fit == result.name:
            text("This fit is in use.", "strong")
            action("Use no fit", lambda: workspace.choose(fit=None))
        elif result.has_fit:
            is_whole = result.state == "done"
            label = "Use this fit" if is_whole else "Use this unfinished fit"
            action(label, lambda: workspace.choose(fit=result.name), is_main=is_whole)
        if result.record and result.state != "done":
            goes_on = result.command == "calibrate" and result.state == "cancelled"
            again = button("Continue" if goes_on else "Try again", resume)
        if result.record and (changed or result.state == "failed"):
            button("Go to the question", partial(go_to_question, result.record))


def _progress(result: StoredResult) -> None:
    job = result.job

    def follow() -> None:
        step = job.step()
        words.text = "Stopping" if job.is_cancelled else step.words
        cancel.set_enabled(not job.is_cancelled)
        if step.total > 1:
            bar.props(f"value={int(step.done)} max={int(step.total)}")
        else:
            bar.props(remove="value")

    with box("job"):
        words = text("")
        bar = box(tag="progress").props("aria-label=Progress")
        with box("actions"):
            cancel = button("Cancel", job.cancel)
            text("You can close this tab. The job goes on.", "span").classes("quiet")
    follow()
    Timer(PROGRESS_POLL_S, follow)
