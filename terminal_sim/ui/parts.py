"""The pieces that all screens are made of. None of them reads a user's text as markup."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from nicegui import events, ui
from nicegui.elements.mixins.text_element import TextElement

from calibration.errors import InputError
from terminal_sim.workspace.fields import error_in_words
from terminal_sim.workspace.workspace import MAX_UPLOAD_BYTES, Workspace

POLL_S = 1.0


def text(words: str, tag: str = "p") -> TextElement:
    """Shows some words in an element of this tag, such as `h1` or `li`."""
    return TextElement(tag=tag, text=words)


def notice(words: str) -> TextElement:
    """Shows something that the user should know before they go on."""
    return text(words).classes("notice").props("role=note")


def box(classes: str = "", tag: str = "div") -> ui.element:
    """Returns a container. The style sheet knows `actions`, `fields`, `card`, `cards` and `scrolls`."""
    return ui.element(tag).classes(classes)


def button(label: str, action: Callable[..., Any], *, is_main: bool = False) -> ui.button:
    made = ui.button(label, on_click=action)
    return made if is_main else made.props("outline")


def download_button(label: str, file_name: str, content: Callable[[], bytes]) -> ui.button:
    async def download() -> None:
        ui.download.content(await asyncio.to_thread(content), file_name)

    return button(label, download)


def details(summary: str, *, is_open: bool = False) -> ui.element:
    """Returns a container that is folded away under a line of text."""
    with ui.element("details").props("open" if is_open else "") as folded:
        text(summary, "summary")
    return folded


def table(headers: Sequence[str], rows: Sequence[Sequence[object]], label: str) -> None:
    """Shows a small table, which scrolls sideways where the screen is too narrow for it."""
    with box("scrolls").props("tabindex=0 role=region") as region, box("plain", "table"):
        region.props["aria-label"] = label
        with box(tag="thead"), box(tag="tr"):
            for header in headers:
                text(header, "th").props("scope=col")
        with box(tag="tbody"):
            for row in rows:
                with box(tag="tr"):
                    for cell in row:
                        text(str(cell), "td")


class Fault(TextElement):
    """The place where an action's error is shown. It is empty, and so hidden, while there is none."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tag="p", text="")
        self.classes("fault").props("role=alert")
        self._workspace = workspace

    def show(self, error: InputError) -> None:
        self.text = self._workspace.in_words(error)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Clears the last error, and shows any that ends the block."""
        self.text = ""
        try:
            yield
        except InputError as error:
            self.show(error)


class Upload(NamedTuple):
    name: str
    content: bytes


def upload_button(
    label: str, receive: Callable[[list[Upload]], Awaitable[None]], fault: Fault, *, multiple: bool = False
) -> ui.button:
    """Shows a button that lets the user choose files, and hands over all that were chosen together."""

    async def uploaded(event: events.MultiUploadEventArguments) -> None:
        uploader.reset()
        with fault.catching():
            try:
                await receive([Upload(file.name, await file.read()) for file in event.files])
            finally:
                made.props(remove="loading")

    def stopped(cause: str, remedy: str) -> None:
        made.props(remove="loading")
        fault.show(InputError(cause, remedy))

    uploader = ui.upload(multiple=multiple, max_file_size=MAX_UPLOAD_BYTES, auto_upload=True)
    uploader.props("batch").style("display: none").on_multi_upload(uploaded)
    uploader.props[":field-name"] = "() => `file-${Math.random()}`"  # by their names, namesakes would be one
    uploader.on("uploading", lambda: made.props("loading"), args=[])
    uploader.on("failed", lambda: stopped("The file did not arrive.", "Choose it again."), args=[])
    too_large = f"A file is larger than {MAX_UPLOAD_BYTES // 10**6} MB, and was not taken."
    uploader.on_rejected(lambda: stopped(too_large, "Export fewer days or columns."))
    made: ui.button = ui.button(label).props("outline")
    made.on("click", js_handler=f"() => runMethod({uploader.id}, 'pickFiles', [])")
    return made


class Timer(ui.timer):
    """A timer that ends quietly if its tab was left before it began. NiceGUI's own then logs an error."""

    async def _can_start(self) -> bool:
        return await super()._can_start() and not self._should_stop()


type Refresh = Callable[[], Awaitable[None]]


async def watched(stamp: Callable[[], Hashable], draw: Callable[[], Awaitable[None] | None]) -> Refresh:
    """Draws a part of a screen, and draws it again whenever the stamp of what it shows has changed.

    That is how a tab follows what other tabs, jobs and commands do. The function that is returned looks at
    once, which an action calls so that its effect need not wait for the next look. An error in the first
    drawing is raised, and a later one is shown in place of the part.
    """
    container = box("watched")
    lock = asyncio.Lock()
    drawn: list[Hashable] = []

    async def redraw() -> None:
        now = stamp()
        if drawn == [now] or container.is_deleted:
            return
        drawn[:] = [now]
        earlier = list(container)
        with container:
            new = box("watched").props("hidden")
        with new:
            if inspect.isawaitable(drawing := draw()):
                await drawing
        new.props(remove="hidden")
        for element in earlier:
            element.delete()

    async def refresh() -> None:
        async with lock:
            try:
                await redraw()
            except InputError as error:
                if drawn != [str(error)] and not container.is_deleted:
                    drawn[:] = [str(error)]
                    with container.clear():
                        text(error_in_words(error)).classes("fault")

    async with lock:
        await redraw()
    Timer(POLL_S, refresh)
    return refresh
