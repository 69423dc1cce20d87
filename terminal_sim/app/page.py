"""The page. Solara renders it anew for each browser tab."""

from pathlib import Path

import solara

from terminal_sim.app import server
from terminal_sim.app.calibration_view import CalibrationView
from terminal_sim.app.compare_view import CompareView
from terminal_sim.app.data_view import DataView
from terminal_sim.app.desk import Desk
from terminal_sim.app.live_view import LiveView
from terminal_sim.app.parts import Tabs, Warnings
from terminal_sim.fitting.fit import Fit

VIEWS = {"Live": LiveView, "Data": DataView, "Calibrate": CalibrationView, "Compare": CompareView}
STYLE = Path(__file__).with_name("page.css").read_text(encoding="utf-8")


@solara.component
def Layout(children: list[solara.Element]) -> None:
    """In place of Solara's own bar and margins."""
    solara.Div(children=children)


@solara.component
def Page() -> None:
    desk = solara.use_memo(lambda: Desk(server.starts[-1]), [])
    view, set_view = solara.use_state("Live")
    solara.use_effect(lambda: desk.close, [])
    loaded = desk.player.value.loaded

    def go_to(name: str) -> None:
        desk.player.value.pause()
        set_view(name)

    with solara.Div(classes=["page"]):
        solara.Style(STYLE)
        with solara.Div(classes=["top"]):
            solara.Text(loaded.checked.study.terminal.name, classes=["name"])
            Tabs(list(VIEWS), view, go_to)
            solara.Text(f"Preferences: {_origin_of_preferences(loaded.fit)}", classes=["quiet"])
        with solara.Div(classes=["fit-warnings"]):
            Warnings(loaded.fit_warnings)
        VIEWS[view](desk)


def _origin_of_preferences(fit: Fit | None) -> str:
    if fit is None:
        return "assumed"
    if fit.verdict and fit.warnings:
        return f"fitted ({fit.verdict.status})"
    return "fitted"
