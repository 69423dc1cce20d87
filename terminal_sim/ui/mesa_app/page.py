"""A frame for `SolaraViz`, in which it fits any screen and plays at any interval."""

from collections.abc import Sequence
from importlib.resources import files

import mesa
import solara
from solara.components.applayout import sidebar_portal

from terminal_sim.ui.mesa_app.pacing import Pacing

STYLE = files("terminal_sim.ui.mesa_app").joinpath("page.css").read_text(encoding="utf-8")


@solara.component
def MesaPage(model: solara.Reactive[mesa.Model], children: Sequence[solara.Element] = ()) -> None:
    """Holds a `SolaraViz` of the same reactive model: `with MesaPage(model): SolaraViz(model, ...)`.

    Play then waits for each picture, the sliders show their values, and the views fit the screen.
    """
    controls = sidebar_portal.use_portal()  # in place of Solara's drawer, which is wider than a phone
    with solara.Div(classes=["mesa-page"]):
        Pacing(model)
        solara.Style(STYLE)
        solara.Div(children=list(children), classes=["mesa-views"])
        solara.Div(children=controls, classes=["mesa-controls"])
