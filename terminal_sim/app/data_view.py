"""Choose a study or upload files, and see what was understood."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import solara

from _plumbing.writing import PathLike
from terminal_sim.app.desk import Desk
from terminal_sim.app.inputs import Inputs
from terminal_sim.app.parts import Button, Choice, Fault, Progress, Upload
from terminal_sim.study.counts import MEASURES
from terminal_sim.study.loading import bundled_names

TABLES = ".csv,.tsv,.txt,.xlsx,.xls,.xlsm,.xlsb,.ods"


@solara.component
def DataView(desk: Desk) -> None:
    loaded, error = desk.player.value.loaded, desk.reading.error.value
    with solara.Div(classes=["view"]):
        Form(desk)
        with solara.Div(classes=["main", "text"]):
            Progress(desk.reading, can_cancel=False)
            Fault(error and f"{error} Until then, what is described below stays in use.")
            if error:
                Button("Go back to those inputs", desk.go_back)
            solara.Text(" ".join(desk.messages.value), classes=["quiet"])
            solara.HTML("h2", "What was understood")
            solara.Text(desk.folder.hidden_in(str(loaded.checked)), classes=["understood"])


@solara.component
def Form(desk: Desk) -> None:
    draft, start = desk.draft.value, desk.start.loaded.inputs
    studies = {
        str(one): one
        for one in (start.study, *bundled_names(), desk.player.value.loaded.inputs.study, draft.study)
    }

    def choose(name: str) -> None:
        desk.read(start if studies[name] == start.study else Inputs(studies[name]))

    with solara.Div(classes=["form"]):
        Choice("Study", {name: Path(name).resolve().name for name in studies}, str(draft.study), choose)
        Upload("Or your own terminal.yaml", ".yaml,.yml", partial(desk.upload, "terminal"))
        if _has_earlier_flights(desk, draft):
            solara.Warning("The flights are still the earlier study's.", dense=True, icon=False)
        Table(desk, "Flights", "flights")
        Upload("Counts", TABLES, partial(desk.upload, "counts"), multiple=True)
        for path in draft.observed:
            File(
                path,
                partial(desk.read, replace(draft, observed=[one for one in draft.observed if one != path])),
            )
        Upload("A fit, as a zip", ".zip", partial(desk.upload, "fit"))
        if draft.fit:
            File(draft.fit, partial(desk.read, replace(draft, fit=None)))
        Options(desk, draft)
        Table(desk, "Show-up curves", "show_up")
        Table(desk, "An opening plan", "openings")


def Table(desk: Desk, label: str, keyword: str) -> None:
    Upload(label, TABLES, partial(desk.upload, keyword))
    if path := desk.draft.value.study_options.get(keyword):
        File(path, partial(desk.read, desk.draft.value.with_study_options(**{keyword: None})))


def File(path: PathLike, on_remove: Callable[[], None]) -> None:
    with solara.Div(classes=["fields", "file"]):
        solara.Text(Path(path).name)
        Button("Remove", on_remove, attributes={"aria-label": f"Remove {Path(path).name}"})


def Options(desk: Desk, draft: Inputs) -> None:
    """Each is labelled with its flag, which is how the messages name it."""
    study, counts = draft.study_options, draft.count_options

    def of_study(name: str) -> Callable[[object], None]:
        return lambda value: desk.read(desk.draft.value.with_study_options(**{name: value or None}))

    def of_counts(name: str) -> Callable[[object], None]:
        return lambda value: desk.read(desk.draft.value.with_count_options(**{name: value or None}))

    def set_columns(text: str) -> None:
        pairs = (one.partition("=") for one in _listed(text))
        desk.read(desk.draft.value.with_study_options(columns={a.strip(): [b.strip()] for a, _, b in pairs}))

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
        lambda text: desk.read(desk.draft.value.with_study_options(skip=_listed(text))),
    )


def _has_earlier_flights(desk: Desk, draft: Inputs) -> bool:
    study = Path(draft.study)
    is_uploaded = study.is_relative_to(desk.folder.path)
    return is_uploaded and any(study.glob("flights.*")) and not draft.study_options.get("flights")


def _listed(text: str) -> list[str]:
    return [one.strip() for one in text.split(";") if one.strip()]
