"""Choosing some finished results, and downloading their brief."""

import asyncio
from functools import partial

from nicegui import events, ui

from terminal_sim.report.brief.gathering import MOST_RESULTS, brief
from terminal_sim.report.brief.writing import brief_page
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import Fault, box, button, details, text, watched
from terminal_sim.ui.wording import moment_in_words
from terminal_sim.workspace.results import StoredResult, results_of


async def offer_brief(context: Context) -> None:
    workspace = context.workspace
    chosen: dict[str, StoredResult] = {}
    """By name, in the order in which they were ticked. A result that ends meanwhile does not undo that."""

    def finished() -> list[StoredResult]:
        results = results_of(workspace)
        return [own for own in results if own.state == "done" and own.has_files and own.command != "brief"]

    def tick(result: StoredResult, event: events.ValueChangeEventArguments[bool | None]) -> None:
        chosen.pop(result.name, None)
        if event.value:
            chosen[result.name] = result

    def draw() -> None:
        results = finished()
        for name in chosen.keys() - {result.name for result in results}:
            del chosen[name]
        if not results:
            return
        with details("Make a brief for a director", is_open=bool(chosen)):
            text(
                f"Tick up to {MOST_RESULTS} results, in the order in which they are to stand. The brief "
                "gives their questions, recommendations and costs on two pages."
            )
            for result in results:
                with box():
                    label = f"{result.title}, of {moment_in_words(result.made)}"
                    ui.checkbox(label, value=result.name in chosen, on_change=partial(tick, result))
            fault = Fault(workspace)
            with box("actions"):
                button("Download the brief", partial(download, fault))

    async def download(fault: Fault) -> None:
        folders = [result.folder for result in chosen.values()]
        with fault.catching():
            page = await asyncio.to_thread(lambda: brief_page(brief(folders)))
            ui.download.content(page.encode(), "brief.html")

    def names() -> tuple[str, ...]:
        return tuple(result.name for result in finished())

    await watched(names, draw)
