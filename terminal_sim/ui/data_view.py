"""Choose a study or upload files, and see what was understood."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import solara

from calibration.storage.writing import PathLike
from terminal_sim.domain.counts import MEASURES
from terminal_sim.io.bundled import bundled_names
from terminal_sim.io.profiles.questions import PROPOSED
from terminal_sim.ui.fields import FIELDS
from terminal_sim.ui.parts import Button, Choice, Fault, Progress, Upload
from terminal_sim.ui.workspace import Workspace
from terminal_sim.workspace.inputs import Inputs

TABLES = ".csv,.tsv,.txt,.xlsx,.xls,.xlsm,.xlsb,.ods,.ssim"


@solara.component
def DataView(workspace: Workspace) -> None:
    loaded = workspace.player.value.loaded
    error = workspace.reading.error.value
    with solara.Div(classes=["view"]):
        Form(workspace)
        with solara.Div(classes=["main", "text"]):
            Progress(workspace.reading, can_cancel=False)
            Fault(error and f"{error}\nUntil then, what is described below stays in use.")
            if error:
                with solara.Div(classes=["fields"]):
                    if PROPOSED in error:
                        Button("Take the proposed answers", workspace.accept_proposals)
                    Button("Go back to those inputs", workspace.go_back)
            solara.Text(" ".join(workspace.messages.value), classes=["quiet"])
            solara.HTML("h2", "What was understood")
            solara.Text(workspace.folder.hidden_in(str(loaded.checked)), classes=["understood"])


@solara.component
def Form(workspace: Workspace) -> None:
    draft = workspace.draft.value
    start = workspace.start.loaded.inputs
    studies = {
        str(study): study
        for study in (start.study, *bundled_names(), workspace.player.value.loaded.inputs.study, draft.study)
    }

    def choose(name: str) -> None:
        workspace.read(start if studies[name] == start.study else Inputs(studies[name]))

    with solara.Div(classes=["form"]):
        Choice("Study", {name: Path(name).resolve().name for name in studies}, str(draft.study), choose)
        Upload("Or your own terminal.yaml", ".yaml,.yml", partial(workspace.upload, "terminal"))
        if _has_earlier_flights(workspace, draft):
            solara.Warning("The flights are still the earlier study's.", dense=True, icon=False)
        Table(workspace, "flights")
        Upload(FIELDS["observed"], TABLES, partial(workspace.upload, "counts"), multiple=True)
        for path in draft.observed:
            File(
                path,
                partial(
                    workspace.read,
                    replace(draft, observed=[other for other in draft.observed if other != path]),
                ),
            )
        Upload(FIELDS["fit"], ".zip", partial(workspace.upload, "fit"))
        if draft.fit:
            File(draft.fit, partial(workspace.read, replace(draft, fit=None)))
        Options(workspace, draft)
        Table(workspace, "show_up")
        Table(workspace, "openings")
        Upload(FIELDS["profiles"], ".yaml,.yml", partial(workspace.upload, "profiles"), multiple=True)
        if profiles := draft.study_options.get("profiles"):
            File(profiles, partial(workspace.read, draft.with_study_options(profiles=None)))


def Table(workspace: Workspace, keyword: str) -> None:
    Upload(FIELDS[keyword], TABLES, partial(workspace.upload, keyword))
    if path := workspace.draft.value.study_options.get(keyword):
        File(path, partial(workspace.read, workspace.draft.value.with_study_options(**{keyword: None})))


def File(path: PathLike, on_remove: Callable[[], None]) -> None:
    with solara.Div(classes=["fields", "file"]):
        solara.Text(Path(path).name)
        Button("Remove", on_remove, attributes={"aria-label": f"Remove {Path(path).name}"})


def Options(workspace: Workspace, draft: Inputs) -> None:
    """Shows the options for reading the files, under the labels by which the messages name them."""
    study = draft.study_options
    counts = draft.count_options

    def of_study(name: str) -> Callable[[object], None]:
        return lambda value: workspace.read(workspace.draft.value.with_study_options(**{name: value or None}))

    def of_counts(name: str) -> Callable[[object], None]:
        return lambda value: workspace.read(workspace.draft.value.with_count_options(**{name: value or None}))

    def set_columns(text: str) -> None:
        pairs = (entry.partition("=") for entry in _listed(text))
        workspace.read(
            workspace.draft.value.with_study_options(columns={a.strip(): [b.strip()] for a, _, b in pairs})
        )

    with solara.Div(classes=["fields"]):
        for name in ("first_day", "last_day"):
            solara.InputText(
                FIELDS[name], str(study.get(name) or ""), of_study(name), placeholder="2026-03-14"
            )
    orders = {"": "As the file shows", "day-first": "Day first", "month-first": "Month first"}
    Choice(FIELDS["date_order"], orders, study.get("date_order") or "", of_study("date_order"))
    measure = counts.get("measure") or ""
    measures = {"": "As the header says"} | {measure: measure.capitalize() for measure in MEASURES}
    Choice(
        FIELDS["measure"],
        measures,
        measure if isinstance(measure, str) else measure[0],
        of_counts("measure"),
    )
    meanings = {"": "As the profile says, or a gap", "gap": "A gap", "closed": "Closed"}
    Choice(FIELDS["missing"], meanings, counts.get("missing") or "", of_counts("missing"))
    solara.InputFloat(
        FIELDS["interval_min"],
        counts.get("interval_min"),
        of_counts("interval_min"),
        optional=True,
    )
    solara.InputText(
        FIELDS["area"],
        "; ".join(counts.get("area") or ()),
        lambda text: of_counts("area")(_listed(text)),
    )
    solara.InputText(
        FIELDS["columns"],
        "; ".join(
            f"{ours}={header}" for ours, theirs in (study.get("columns") or {}).items() for header in theirs
        ),
        set_columns,
        placeholder="std=Abflug; seats=Sitze",
    )
    solara.InputText(
        FIELDS["skip"],
        "; ".join(study.get("skip") or ()),
        lambda text: workspace.read(workspace.draft.value.with_study_options(skip=_listed(text))),
    )


def _has_earlier_flights(workspace: Workspace, draft: Inputs) -> bool:
    study = Path(draft.study)
    is_uploaded = study.is_relative_to(workspace.folder.path)
    return is_uploaded and any(study.glob("flights.*")) and not draft.study_options.get("flights")


def _listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(";") if entry.strip()]
