"""One scenario: its changes in their order, and all that can be done with it."""

import asyncio
import json
from collections.abc import Callable
from functools import partial

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import Fault, Refresh, box, button, details, download_button, notice, text, watched
from terminal_sim.ui.scenarios.summary import show_head, show_what_is_missing
from terminal_sim.workspace.question_forms import fill_whatif
from terminal_sim.workspace.scenarios import files
from terminal_sim.workspace.scenarios.change_form import ChangeForm
from terminal_sim.workspace.scenarios.editing import Editor, Summary
from terminal_sim.workspace.scenarios.forms import COMMONEST, GROUPS, form_of
from terminal_sim.workspace.workspace import LIVE_FORM

ORDER = "Changes are made in this order, each to what the earlier ones left."


async def show(context: Context, editor: Editor) -> None:
    await _ScenarioPage(context, editor).show()


class _ScenarioPage:
    def __init__(self, context: Context, editor: Editor) -> None:
        self._context = context
        self._editor = editor
        self._workspace = context.workspace
        text(editor.scenario.name, "h1").props("id=scenario tabindex=-1")
        self._fault = Fault(self._workspace)
        self._refresh: Refresh

    async def show(self) -> None:
        self._refresh = await watched(self._workspace.study_stamp, self._draw)

    async def _draw(self) -> None:
        try:
            summary = await asyncio.to_thread(self._editor.summary)
            show_head(self._editor.scenario, summary)
        except InputError as error:
            notice(self._workspace.in_words(error))
            return
        await show_what_is_missing(self._context)
        if summary.fault:
            text(summary.fault).classes("fault")
            ui.link("Mend it in the file's text", self._address("text"))
        if summary.changes:
            self._changes(summary)
        if summary.changes and summary.review and not summary.faults:
            with box("actions"):
                button("Ask what it does", self._ask, is_main=True)
                button("Watch it live", self._watch)
        if summary.review:
            self._kinds()
        self._file_actions()

    def _changes(self, summary: Summary) -> None:
        text("Changes", "h2")
        if len(summary.changes) > 1:
            text(ORDER).classes("quiet")
        ids = files.change_ids(summary.changes)
        with box("changes", "ol"):
            for index in range(len(ids)):
                with box(tag="li"), box("change"):
                    self._sentence(summary, index)
                    self._change_actions(summary, ids, index)
        if review := summary.review:
            for sentence in filter(None, (review.unfinished, *review.notices)):
                notice(sentence)

    def _sentence(self, summary: Summary, index: int) -> None:
        review = summary.review
        if review and index in review.sentences:
            text(review.sentences[index])
            return
        with box():
            text(summary.written(index)).classes("code")
            if review:
                text(review.faults[index]).classes("fault")

    def _change_actions(self, summary: Summary, ids: list[str], index: int) -> None:
        own, number = ids[index], index + 1
        with box("actions"):
            if summary.review:
                part = f"edit/{own}" if form_of(summary.changes[index]) else "text"
                ui.link("Edit", self._address(part)).props["aria-label"] = f"Edit change {number}"
            if index:
                swap = partial(self._editor.swap, ids[index - 1], own)
                self._edit_button("Up", f"Move change {number} up", swap, own)
            if number < len(ids):
                swap = partial(self._editor.swap, own, ids[index + 1])
                self._edit_button("Down", f"Move change {number} down", swap, own)
            self._edit_button(
                "Take out", f"Take out change {number}", partial(self._editor.take_out, own), own
            )

    def _edit_button(self, label: str, spoken: str, edit: Callable[[], None], change_id: str) -> None:
        """Shows a button that edits the list. Since that is drawn anew, it hands the keyboard's focus on."""

        async def act() -> None:
            with self._fault.catching():
                edit()
            await self._refresh()
            selectors = [
                f"[data-change='{change_id}'][data-action='{label}']",
                f"[data-change='{change_id}']",
            ]
            found = f"{json.dumps([*selectors, '#scenario'])}.map(own => document.querySelector(own))"
            self._fault.client.run_javascript(f"{found}.find(Boolean).focus({{preventScroll: true}})")

        made = ui.button(label, on_click=act).props("flat dense")
        made.props.update({"aria-label": spoken, "data-change": change_id, "data-action": label})

    def _kinds(self) -> None:
        text("Add a change", "h2")
        self._links_to(COMMONEST)
        with details("Other changes"):
            for heading, forms in GROUPS.items():
                text(heading, "h3")
                self._links_to(forms)

    def _links_to(self, forms: dict[str, ChangeForm]) -> None:
        with box("kinds"):
            for kind, form in forms.items():
                ui.link(form.title, self._address(f"add/{kind}"))

    def _file_actions(self) -> None:
        text("This scenario", "h2")
        with box("actions"):
            ui.link("Name, description and cost", self._address("details"))
            ui.link("Edit the file's text", self._address("text"))
        with box("actions"):
            path = self._editor.scenario.path
            button("Make a copy", self._copy)
            download_button("Download", path.name, path.read_bytes)
            button("Remove", self._remove)
        text("What is removed, taken out or edited can be put back from the list of scenarios.").classes(
            "quiet"
        )

    def _copy(self) -> None:
        with self._fault.catching():
            made = files.copy(self._workspace, self._editor.scenario)
            ui.navigate.to(self._context.address("scenarios", made.name))

    def _remove(self) -> None:
        with self._fault.catching():
            files.remove(self._workspace, self._editor.scenario)
            ui.navigate.to(self._context.address("scenarios"))

    def _ask(self) -> None:
        with self._fault.catching():
            fill_whatif(self._workspace, [self._editor.scenario.name])
            ui.navigate.to(self._context.address("ask", "whatif"))

    def _watch(self) -> None:
        with self._fault.catching():
            self._workspace.enter(LIVE_FORM, {"scenario": [self._editor.scenario.name]})
            ui.navigate.to(self._context.address("live"))

    def _address(self, part: str) -> str:
        return self._context.address("scenarios", f"{self._editor.name}/{part}")
