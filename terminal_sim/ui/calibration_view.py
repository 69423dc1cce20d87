"""Start a calibration, watch it, and take its fit."""

from dataclasses import replace

import solara

from terminal_sim.io.fits import load_fit
from terminal_sim.ui.fields import FIELDS
from terminal_sim.ui.live.panels import history
from terminal_sim.ui.parts import Button, Download, Fault, Markup, Progress, Report, Warnings
from terminal_sim.ui.workspace import Saved, Workspace
from terminal_sim.workspace.folder import zipped


@solara.component
def CalibrationView(workspace: Workspace) -> None:
    budget, set_budget = solara.use_state(workspace.history.value[1] or 3000)
    observed = workspace.player.value.loaded.checked.observed
    saved = workspace.calibration.value
    names = ", ".join(dict.fromkeys(counts.name for counts in observed))
    with solara.Div(classes=["view"]):
        with solara.Div(classes=["form"]):
            solara.Text(
                f"Learn preferences and demand from {names}." if names else "First add counts, under Data."
            )
            with solara.Div(classes=["fields"]):
                solara.InputInt(FIELDS["budget"], budget, set_budget, continuous_update=True)
                is_ready = names and not workspace.calibrating.step.value
                Button("Start", lambda: workspace.calibrate(budget), is_main=True, disabled=not is_ready)
            Progress(workspace.calibrating)
            Fault(workspace.calibrating.error.value or workspace.reading.error.value)
            Markup(history(*workspace.history.value))
            if saved:
                Offer(workspace, saved)
        if saved:
            Report(saved.folder, "Calibration report")


@solara.component
def Offer(workspace: Workspace, saved: Saved) -> None:
    loaded = workspace.player.value.loaded
    fit = saved.folder
    is_in_use = loaded.inputs.fit == fit
    warnings = solara.use_memo(lambda: load_fit(fit).warnings, [fit])
    with solara.Div(classes=["stacked"]):
        if not is_in_use:  # or else they stand above every view
            Warnings(warnings)
        if replace(saved.loaded.inputs, fit=None) != replace(loaded.inputs, fit=None):
            words = f"This fit was made from other inputs, for {saved.loaded.checked.study.terminal.name}."
            solara.Warning(words, dense=True, icon=False)
        Button(
            "This fit is in use" if is_in_use else "Use this fit",
            lambda: workspace.read(replace(loaded.inputs, fit=fit)),
            is_main=True,
            disabled=is_in_use,
        )
        Download("Download the fit", "fit.zip", lambda: zipped(fit))
