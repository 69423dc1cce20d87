"""The planner's page: its addresses, and the frame around every screen."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from nicegui import Client, ui

from calibration.errors import InputError
from terminal_sim.ui import start, studies
from terminal_sim.ui.ask import screen as ask
from terminal_sim.ui.context import Context, address_of
from terminal_sim.ui.files import screen as files
from terminal_sim.ui.live import screen as live
from terminal_sim.ui.parts import Fault, notice, text, watched
from terminal_sim.ui.results import screen as results
from terminal_sim.ui.scenarios import screen as scenarios
from terminal_sim.ui.terminal import screen as terminal
from terminal_sim.workspace.jobs import Jobs
from terminal_sim.workspace.requests import CallWording
from terminal_sim.workspace.results import results_of, results_stamp
from terminal_sim.workspace.studies import Studies

RECONNECT_S = 30
"""A tab that was away for longer loads afresh. It loses nothing, since all that it shows is on disk."""
ACCENT = "#1c5a96"
ICON = (
    f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='{ACCENT}'>"
    "<circle cx='3' cy='8' r='2'/><circle cx='8' cy='8' r='2'/><path d='M12 2h3v12h-3z'/></svg>"
)
STYLE = Path(__file__).with_name("page.css")


class Screen(NamedTuple):
    label: str
    show: Callable[[Context], Awaitable[None]]


SCREENS = {
    "start": Screen("Start", start.show),
    "terminal": Screen("Terminal", terminal.show),
    "files": Screen("Files", files.show),
    "scenarios": Screen("Scenarios", scenarios.show),
    "live": Screen("Live", live.show),
    "ask": Screen("Ask", ask.show),
    "results": Screen("Results", results.show),
    "studies": Screen("Studies", studies.show),
}
"""By the word in its address."""


def application(offered: Studies, jobs: Jobs, call_wording: CallWording) -> FastAPI:
    """Returns the page as an application. It must be put behind the guard."""
    app = FastAPI(openapi_url=None)  # whose pages would fetch their scripts from elsewhere

    @app.get("/")
    def first_screen() -> RedirectResponse:
        return RedirectResponse(address_of(offered.first, "start"))

    @ui.page("/study/{name}/{screen}")
    @ui.page("/study/{name}/{screen}/{part:path}")
    async def any_screen(client: Client, name: str, screen: str, part: str = "") -> RedirectResponse | None:
        workspace = offered.named(name)
        if workspace is None or screen not in SCREENS:
            return RedirectResponse(address_of(offered.first, "studies"))
        await _show(client, Context(workspace, offered, jobs, call_wording, part), screen)
        return None

    ui.add_css(STYLE.read_text(encoding="utf-8"), shared=True)
    ui.button.default_props("no-caps unelevated")
    for field in (ui.input, ui.select, ui.textarea):
        field.default_props("outlined dense stack-label no-error-icon")
    ui.run_with(
        app,
        title="terminal-sim",
        favicon=ICON,
        reconnect_timeout=RECONNECT_S,
        binding_refresh_interval=None,
        gzip_middleware_factory=None,
        tailwind=False,
        show_welcome_message=False,
    )
    return app


async def _show(client: Client, context: Context, screen: str) -> None:
    """Sends the frame at once, and the screen when its files have been read."""
    workspace = context.workspace
    ui.page_title(f"{SCREENS[screen].label} – {workspace.name} – terminal-sim")
    ui.colors(primary=ACCENT, negative="#a4262c")
    running = _navigation(context, screen)
    main = ui.element("div").classes(f"screen-{screen}").props("id=main tabindex=-1")
    with main:
        waiting = text("Reading the study…").classes("quiet").props("role=status")
    await client.connected()
    with main:
        with suppress(InputError):  # the screens that need the study's choices say what is wrong with them
            await watched(workspace.fit_stamp, lambda: _fit_warnings(context))
        with running:
            await watched(lambda: results_stamp(workspace), lambda: _running_jobs(context))
        try:
            await SCREENS[screen].show(context)
        except InputError as error:
            Fault(workspace).show(error)
            with ui.element("div").classes("actions"):
                ui.link("Go to Files", context.address("files"))
                ui.link("Go to Terminal", context.address("terminal"))
    waiting.delete()
    main.props("data-ready")


def _navigation(context: Context, current: str) -> ui.element:
    """Draws the top of the page, and returns the place for its word on running jobs."""
    ui.link("Skip to the content", "#main").classes("skip")
    with ui.element("header"):
        text(context.workspace.name, "span").classes("study-name")
        with ui.element("nav").props("aria-label=Screens"):
            for name, screen in SCREENS.items():
                link = ui.link(screen.label, context.address(name))
                if name == current:
                    link.props("aria-current=page")
        return ui.element("div").classes("running").props("role=status")


def _running_jobs(context: Context) -> None:
    if count := sum(result.state == "running" for result in results_of(context.workspace)):
        ui.link(f"{count} job{'s' if count > 1 else ''} running", context.address("results"))


def _fit_warnings(context: Context) -> None:
    try:
        fit = context.workspace.fit()
    except InputError as error:
        notice(f"The fit in use cannot be opened. {context.workspace.in_words(error)}")
        return
    if fit and fit.warnings:
        notice(" ".join(fit.warnings))
