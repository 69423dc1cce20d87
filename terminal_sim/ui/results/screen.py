"""The list of a study's results, and one result with its report."""

import asyncio
from pathlib import Path

from nicegui import ui

from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import Fault, Refresh, box, button, details, download_button, notice, text, watched
from terminal_sim.ui.results.brief import offer_brief
from terminal_sim.ui.results.status import show_status
from terminal_sim.workspace.names import safe_name
from terminal_sim.workspace.results import StoredResult, remove, result_named, results_of, results_stamp
from terminal_sim.workspace.workspace import stamp_of

FIT_TO_CONTENT = """({target: frame}) => {
    const page = frame.contentDocument.documentElement;
    new ResizeObserver(() => { frame.style.height = `${page.offsetHeight + 24}px`; }).observe(page);
    for (const link of page.querySelectorAll("a[href^='#']")) link.href = `about:srcdoc${link.hash}`;
}"""
"""The report then scrolls with the page, and its links to its own headings stay inside it."""
DOWNLOADS = {"report.html": "Download the report", "results.xlsx": "Download the workbook"}


async def show(context: Context) -> None:
    ui.add_css(Path(__file__).with_name("results.css"))
    await (_one(context) if context.part else _all(context))


async def _all(context: Context) -> None:
    workspace = context.workspace
    text("Results", "h1")
    await offer_brief(context)

    async def draw() -> None:
        results = results_of(workspace)
        if not results:
            text("There is no result yet.")
            ui.link("Ask a question", context.address("ask"))
        for result in results:
            with box("card", "section"):
                with box(tag="h2"):
                    ui.link(result.title, context.address("results", result.name))
                await show_status(context, result, lambda: refresh())
                if result.record and result.record.findings:
                    text(result.record.findings[0])

    refresh: Refresh = await watched(lambda: (results_stamp(workspace), workspace.stamp()), draw)


async def _one(context: Context) -> None:
    workspace = context.workspace

    async def draw_head() -> None:
        result = result_named(workspace, context.part)
        if result is None:
            text("This result is no longer there", "h1")
            ui.link("See all results", context.address("results"))
            return
        text(result.title, "h1")
        await show_status(context, result, lambda: refresh())
        if result.state != "running":
            _actions(context, result)

    async def draw_answer() -> None:
        result = result_named(workspace, context.part)
        if result and result.state != "running":
            await _answer(result)

    def answer_stamp() -> object:
        folder = workspace.folder / context.part
        return stamp_of([folder / "job.json", folder / "report.html"])

    refresh: Refresh = await watched(lambda: (results_stamp(workspace), workspace.stamp()), draw_head)
    await watched(answer_stamp, draw_answer)


def _actions(context: Context, result: StoredResult) -> None:
    fault = Fault(context.workspace)
    stem = safe_name(f"{result.made:%Y-%m-%d} {result.title}".replace(":", ""))

    def take_away() -> None:
        with fault.catching():
            remove(context.workspace, result)
            ui.navigate.to(context.address("results"))

    with box("actions"):
        for name, label in DOWNLOADS.items():
            if (path := result.folder / name).is_file():
                download_button(label, stem + path.suffix, path.read_bytes)
        if result.has_files or result.has_fit:
            download_button("Download all files", f"{stem}.zip", result.zipped)
    with details("Repeat or remove this result"):
        text(f"It lies in {result.folder}.").classes("quiet")
        if result.request:
            text("With the same files, this gives the same numbers:")
            text(context.repeating(result.request)).classes("code")
        with box("actions"):
            button("Remove from the list", take_away)
            text("It is moved to the study's folder “removed”, and is not deleted.", "span").classes("quiet")


async def _answer(result: StoredResult) -> None:
    report = result.folder / "report.html"
    if report.is_file():
        _report(await asyncio.to_thread(report.read_text, encoding="utf-8", errors="replace"))
    elif result.record:
        for sentence in result.record.findings:
            text(sentence)
        for sentence in result.record.notes:
            notice(sentence)


def _report(html: str) -> None:
    """Shows a report in a frame in which no script can run."""
    frame = box("report", "iframe").props("title=Report sandbox=allow-same-origin")
    frame.props["srcdoc"] = html
    frame.on("load", js_handler=FIT_TO_CONTENT)
