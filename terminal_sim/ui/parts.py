"""The components that the views share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import solara

from terminal_sim.ui.job import Job
from terminal_sim.workspace.folder import MAX_UPLOAD_BYTES


@solara.component_vue("upload.vue")
def _Upload(
    label: str, accept: str, multiple: bool, most_bytes: int, event_file: Callable[..., None]
) -> None:
    """Takes files. Unlike Solara's FileDrop, it can also be clicked, and reached by keyboard."""


@solara.component
def Upload(label: str, accept: str, on_file: Callable[[str, bytes], None], multiple: bool = False) -> None:
    def arrived(name: str, buffers: Sequence[memoryview] = ()) -> None:
        on_file(name, b"".join(buffers))

    _Upload(label=label, accept=accept, multiple=multiple, most_bytes=MAX_UPLOAD_BYTES, event_file=arrived)


def Button(
    label: str, on_click: Callable[[], Any] | None = None, *, is_main: bool = False, **more: Any
) -> Any:
    return solara.Button(
        label, on_click, color="primary", outlined=not is_main, depressed=True, small=True, **more
    )


def Download(label: str, name: str, content: Callable[[], bytes | str]) -> None:
    with solara.FileDownload(content, name):
        Button(label)


def Choice(
    label: str, options: dict[Any, str], value: Any, on_value: Callable[[Any], None], **more: Any
) -> None:
    """Shows a list of values to choose from, each with its own words."""
    items = [{"value": key, "text": words} for key, words in options.items()]
    solara.v.Select(
        label=label, items=items, v_model=value, on_v_model=on_value, dense=True, hide_details=True, **more
    )


def Tabs(names: Sequence[str], current: str, on_choice: Callable[[str], None], **more: Any) -> None:
    with solara.v.Tabs(
        v_model=names.index(current), on_v_model=lambda n: on_choice(names[n]), height=40, **more
    ):
        for name in names:
            solara.v.Tab(children=[name])


def Markup(html: str) -> None:
    """Shows HTML. It is only for what the templates have escaped."""
    solara.HTML(unsafe_innerHTML=html)


def Fault(message: str) -> None:
    if message:
        solara.Error(message, dense=True, icon=False)


def Warnings(sentences: Sequence[str]) -> None:
    if sentences:
        solara.Warning(" ".join(sentences), dense=True, icon=False)


@solara.component
def Progress(job: Job, can_cancel: bool = True) -> None:
    with solara.Div(classes=["stacked"]):
        if step := job.step.value:
            solara.Text(f"{step.task}: {step.done:,} of {step.total:,}" if step.total else f"{step.task}…")
            solara.ProgressLinear(max(1, 100 * step.done // step.total) if step.total else True)
            if can_cancel and job.can_cancel.value:
                Button("Cancel", job.cancel)


@solara.component
def Report(folder: Path, title: str) -> None:
    page = solara.use_memo(lambda: (folder / "report.html").read_text(encoding="utf-8"), [folder])
    solara.HTML("iframe", attributes={"srcdoc": page, "sandbox": "", "title": title}, classes=["report"])
