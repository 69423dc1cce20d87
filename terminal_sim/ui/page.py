"""The page. Solara renders it anew for each browser tab."""

from pathlib import Path

import solara

from terminal_sim.behaviour.fit import Fit
from terminal_sim.ui import server
from terminal_sim.ui.calibration_view import CalibrationView
from terminal_sim.ui.compare_view import CompareView
from terminal_sim.ui.data_view import DataView
from terminal_sim.ui.live_view import LiveView
from terminal_sim.ui.parts import Tabs, Warnings

VIEWS = {"Live": LiveView, "Data": DataView, "Calibrate": CalibrationView, "Compare": CompareView}
STYLE = Path(__file__).with_name("page.css").read_text(encoding="utf-8")


@solara.component
def Layout(children: list[solara.Element]) -> None:
    """Takes the place of Solara's own bar and margins."""
    solara.Div(children=children)


@solara.component
def Page() -> None:
    workspace = solara.use_memo(lambda: server.new_workspaces[-1](), [])
    view, set_view = solara.use_state("Live")
    solara.use_effect(lambda: workspace.close, [])
    loaded = workspace.player.value.loaded

    def go_to(name: str) -> None:
        workspace.player.value.pause()
        set_view(name)

    with solara.Div(classes=["page"]):
        solara.Style(STYLE)
        with solara.Div(classes=["top"]):
            solara.Text(loaded.checked.study.terminal.name, classes=["name"])
            Tabs(list(VIEWS), view, go_to)
            solara.Text(f"Preferences: {_origin_of_preferences(loaded.fit)}", classes=["quiet"])
        with solara.Div(classes=["fit-warnings"]):
            Warnings(loaded.fit_warnings)
        VIEWS[view](workspace)


def _origin_of_preferences(fit: Fit | None) -> str:
    if fit is None:
        return "assumed"
    if fit.verdict and fit.warnings:
        return f"fitted ({fit.verdict.status})"
    return "fitted"
