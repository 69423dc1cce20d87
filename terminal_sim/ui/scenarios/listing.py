"""The list of a study's scenarios, to which new ones are added."""

import asyncio
from functools import partial

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.ui.context import Context
from terminal_sim.ui.form import Form
from terminal_sim.ui.parts import (
    Fault,
    Refresh,
    Upload,
    box,
    button,
    details,
    text,
    upload_button,
    watched,
)
from terminal_sim.ui.scenarios.summary import show_head, show_what_is_missing
from terminal_sim.ui.wording import moment_in_words
from terminal_sim.workspace.scenarios import files
from terminal_sim.workspace.scenarios.editing import Summary, add_uploads, summaries
from terminal_sim.workspace.scenarios.files import StoredScenario

NEW_FORM = "new scenario"
MOST_SENTENCES = 6
MOST_REMOVED = 20


async def show(context: Context) -> None:
    workspace = context.workspace
    text("Scenarios", "h1")
    text("A scenario is a list of changes to the terminal or its flights, such as two closed lanes.")
    form = Form(workspace, NEW_FORM)
    row = box("actions new-scenario")
    fault = Fault(workspace)
    taken = text("").classes("taken").props("role=status")

    def create() -> None:
        with fault.catching():
            scenario = files.create(workspace, form.values()["name"])
            workspace.forget(NEW_FORM)
            ui.navigate.to(context.address("scenarios", scenario.name))

    async def receive(uploads: list[Upload]) -> None:
        added, faults = await asyncio.to_thread(add_uploads, workspace, uploads)
        taken.text = "\n".join(added)
        await refresh()
        if faults:
            raise InputError("\n".join(faults))

    with row:
        form.text("name", "Name of a new scenario").on("keydown.enter", create)
        button("Make it", create, is_main=True)
        upload_button("Upload scenario files", receive, fault, multiple=True)
    refresh: Refresh = await watched(lambda: files.scenarios_stamp(workspace), lambda: _all(context, fault))


async def _all(context: Context, fault: Fault) -> None:
    await show_what_is_missing(context)
    listed = await asyncio.to_thread(summaries, context.workspace)
    if not listed:
        text("The study has no scenario yet.").classes("quiet")
    with box("cards"):
        for scenario, summary in listed:
            _card(context, scenario, summary)
    if removed := files.removed_scenarios(context.workspace):
        _removed(context, removed, fault)


def _card(context: Context, scenario: StoredScenario, summary: Summary) -> None:
    address = context.address("scenarios", scenario.name)
    with box("card", "section"):
        with box(tag="h2"):
            ui.link(scenario.name, address)
        show_head(scenario, summary)
        sentences = list(summary.review.sentences.values()) if summary.review else []
        with box(tag="ul"):
            for sentence in sentences[:MOST_SENTENCES]:
                text(sentence, "li")
            if sentences[MOST_SENTENCES:]:
                text(f"And {len(sentences) - MOST_SENTENCES:,} more.", "li")
        if summary.faults:
            text("\n".join(summary.faults[:MOST_SENTENCES])).classes("fault")
            ui.link("Mend or remove it", address)
        elif not summary.changes:
            ui.link("Add its first change", address)


def _removed(context: Context, removed: list[StoredScenario], fault: Fault) -> None:
    def restore(scenario: StoredScenario) -> None:
        with fault.catching():
            ui.navigate.to(context.address("scenarios", files.restore(context.workspace, scenario).name))

    with details("Removed scenarios and earlier versions"):
        text("They lie in the study's folder “removed”. One that is put back replaces no other.").classes(
            "quiet"
        )
        for scenario in removed[:MOST_REMOVED]:
            with box("actions"):
                put_back = button("Put back", partial(restore, scenario))
                put_back.props["aria-label"] = f"Put back {scenario.name}"
                text(f"{scenario.name}, set aside on {moment_in_words(scenario.saved)}", "span")
