"""Choose a study or upload files, see what was understood, and calibrate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import solara

from terminal_sim.app.desk import Desk
from terminal_sim.app.folder import zipped
from terminal_sim.app.inputs import Inputs
from terminal_sim.app.parts import Button, Choice, Download, Fault, Markup, Progress, Report, Upload
from terminal_sim.files import PathLike
from terminal_sim.live.panels import history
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
            solara.HTML("h2", "What was understood")
            solara.Text(desk.folder.hidden_in(str(loaded.checked)), classes=["understood"])


@solara.component
def Form(desk: Desk) -> None:
    draft, start = desk.draft.value, desk.start.loaded.inputs
    studies = {str(one): one for one in (start.study, *bundled_names(), draft.study)}

    def choose(name: str) -> None:
        desk.read(start if studies[name] == start.study else Inputs(studies[name]))

    with solara.Div(classes=["form"]):
        Choice("Study", {name: Path(name).resolve().name for name in studies}, str(draft.study), choose)
        Upload("Or your own terminal.yaml", ".yaml,.yml", partial(desk.upload, "terminal"))
        Upload("Flights", TABLES, partial(desk.upload, "flights"))
        if flights := draft.study_options.get("flights"):
            File(flights, partial(desk.read, draft.with_study_options(flights=None)))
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


@solara.component
def CalibrationView(desk: Desk) -> None:
    budget, set_budget = solara.use_state(desk.history.value[1] or 1000)
    loaded, fit = desk.player.value.loaded, desk.calibration.value
    names = ", ".join(dict.fromkeys(counts.name for counts in loaded.checked.observed))
    with solara.Div(classes=["view"]):
        with solara.Div(classes=["form"]):
            solara.Text(
                f"Learn preferences and demand from {names}." if names else "First add counts, under Data."
            )
            with solara.Div(classes=["fields"]):
                solara.InputInt("Simulations", budget, set_budget, continuous_update=True)
                is_ready = names and not desk.calibrating.step.value
                Button("Start", lambda: desk.calibrate(budget), is_main=True, disabled=not is_ready)
            Progress(desk.calibrating)
            Fault(desk.calibrating.error.value or desk.reading.error.value)
            Markup(history(*desk.history.value))
            if fit:
                is_in_use = loaded.inputs.fit == fit
                Button(
                    "This fit is in use" if is_in_use else "Use this fit",
                    lambda: desk.read(replace(loaded.inputs, fit=fit)),
                    is_main=True,
                    disabled=is_in_use,
                )
                Download("Download the fit", "fit.zip", lambda: zipped(fit))
        if fit:
            Report(fit, "Calibration report")


def _listed(text: str) -> list[str]:
    return [one.strip() for one in text.split(";") if one.strip()]
