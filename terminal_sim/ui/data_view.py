"""Choose a study or upload files, and see what was understood."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import solara

from calibration.storage.writing import PathLike
from terminal_sim.domain.counts import MEASURES
from terminal_sim.io.bundled import bundled_names
from terminal_sim.ui.parts import Button, Choice, Fault, Progress, Upload
from terminal_sim.ui.workspace import Workspace
from terminal_sim.workspace.inputs import Inputs

TABLES = ".csv,.tsv,.txt,.xlsx,.xls,.xlsm,.xlsb,.ods"


@solara.component
def DataView(workspace: Workspace) -> None:
    loaded, error = workspace.player.value.loaded, workspace.reading.error.value
    with solara.Div(classes=["view"]):
        Form(workspace)
        with solara.Div(classes=["main", "text"]):
            Progress(workspace.reading, can_cancel=False)
            Fault(error and f"{error} Until then, what is described below stays in use.")
            if error:
                Button("Go back to those inputs", workspace.go_back)
            solara.Text(" ".join(workspace.messages.value), classes=["quiet"])
            solara.HTML("h2", "What was understood")
            solara.Text(workspace.folder.hidden_in(str(loaded.checked)), classes=["understood"])


@solara.component
def Form(workspace: Workspace) -> None:
    draft, start = workspace.draft.value, workspace.start.loaded.inputs
    studies = {
        str(one): one
        for one in (start.study, *bundled_names(), workspace.player.value.loaded.inputs.study, draft.study)
    }

    def choose(name: str) -> None:
        workspace.read(start if studies[name] == start.study else Inputs(studies[name]))

    with solara.Div(classes=["form"]):
        Choice("Study", {name: Path(name).resolve().name for name in studies}, str(draft.study), choose)
        Upload("Or your own terminal.yaml", ".yaml,.yml", partial(workspace.upload, "terminal"))
        if _has_earlier_flights(workspace, draft):
            solara.Warning("The flights are still the earlier study's.", dense=True, icon=False)
        Table(workspace, "Flights", "flights")
        Upload("Counts", TABLES, partial(workspace.upload, "counts"), multiple=True)
        for path in draft.observed:
            File(
                path,
                partial(
                    workspace.read, replace(draft, observed=[one for one in draft.observed if one != path])
                ),
            )
        Upload("A fit, as a zip", ".zip", partial(workspace.upload, "fit"))
        if draft.fit:
            File(draft.fit, partial(workspace.read, replace(draft, fit=None)))
        Options(workspace, draft)
        Table(workspace, "Show-up curves", "show_up")
        Table(workspace, "An opening plan", "openings")


def Table(workspace: Workspace, label: str, keyword: str) -> None:
    Upload(label, TABLES, partial(workspace.upload, keyword))
    if path := workspace.draft.value.study_options.get(keyword):
        File(path, partial(workspace.read, workspace.draft.value.with_study_options(**{keyword: None})))


def File(path: PathLike, on_remove: Callable[[], None]) -> None:
    with solara.Div(classes=["fields", "file"]):
        solara.Text(Path(path).name)
        Button("Remove", on_remove, attributes={"aria-label": f"Remove {Path(path).name}"})


def Options(workspace: Workspace, draft: Inputs) -> None:
    """Each is labelled with its flag, which is how the messages name it."""
    study, counts = draft.study_options, draft.count_options

    def of_study(name: str) -> Callable[[object], None]:
        return lambda value: workspace.read(workspace.draft.value.with_study_options(**{name: value or None}))

    def of_counts(name: str) -> Callable[[object], None]:
        return lambda value: workspace.read(workspace.draft.value.with_count_options(**{name: value or None}))

    def set_columns(text: str) -> None:
        pairs = (one.partition("=") for one in _listed(text))
        workspace.read(
            workspace.draft.value.with_study_options(columns={a.strip(): [b.strip()] for a, _, b in pairs})
        )

    with solara.Div(classes=["fields"]):
        for label, name in (("First day (--from)", "first_day"), ("Last day (--to)", "last_day")):
            solara.InputText(label, str(study.get(name) or ""), of_study(name), placeholder="2026-03-14")
    orders = {"": "As the file shows", "day-first": "Day first", "month-first": "Month first"}
    Choice(
        "Dates like 03/04/2026 (--date-order)", orders, study.get("date_order") or "", of_study("date_order")
    )
    measure = counts.get("measure") or ""
    measures = {"": "As the header says"} | {one: one.capitalize() for one in MEASURES}
    Choice(
        "Counted (--measure)",
        measures,
        measure if isinstance(measure, str) else measure[0],
        of_counts("measure"),
    )
    meanings = {"gap": "A gap", "closed": "Closed"}
    Choice("A missing count (--missing)", meanings, counts.get("missing", "gap"), of_counts("missing"))
    solara.InputFloat(
        "Minutes between counts (--interval)",
        counts.get("interval_min"),
        of_counts("interval_min"),
        optional=True,
    )
    solara.InputText(
        "Area of counts that name none (--area)",
        "; ".join(counts.get("area") or ()),
        lambda text: of_counts("area")(_listed(text)),
    )
    solara.InputText(
        "Unusual headers (--column)",
        "; ".join(f"{ours}={one}" for ours, theirs in (study.get("columns") or {}).items() for one in theirs),
        set_columns,
        placeholder="std=Abflug; seats=Sitze",
    )
    solara.InputText(
        "Columns or sensors to leave out (--skip)",
        "; ".join(study.get("skip") or ()),
        lambda text: workspace.read(workspace.draft.value.with_study_options(skip=_listed(text))),
    )


def _has_earlier_flights(workspace: Workspace, draft: Inputs) -> bool:
    study = Path(draft.study)
    is_uploaded = study.is_relative_to(workspace.folder.path)
    return is_uploaded and any(study.glob("flights.*")) and not draft.study_options.get("flights")


def _listed(text: str) -> list[str]:
    return [one.strip() for one in text.split(";") if one.strip()]
