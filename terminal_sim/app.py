"""The Mesa visualization of the bundled airports: `python -m terminal_sim.app`."""

from collections.abc import Mapping
from typing import Any

import solara
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from mesa.visualization import SolaraViz
from mesa.visualization.components import AgentPortrayalStyle

from terminal_sim.agents import Passenger
from terminal_sim.io.bundled import bundled_names
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.studies import load_study
from terminal_sim.model import TerminalModel
from terminal_sim.ui.area_renderer import AreaRenderer
from terminal_sim.ui.hosting import serve_page
from terminal_sim.ui.mesa_app import views
from terminal_sim.ui.mesa_app.page import MesaPage
from terminal_sim.ui.mesa_app.sliders import SliderModel, params_for

FIRST_STUDY = "shuangliu"
COLOURS = {
    "Walking": "#0072B2",
    "Queueing": "#D55E00",
    "Served, or at a stop": "#009E73",
    "At the gate": "#B0609A",
    "Waiting for bags": "#B8860B",
}
ACTIVITIES = {
    "queueing": "Queueing",
    "in_service": "Served, or at a stop",
    "passing": "Served, or at a stop",
    "seated": "At the gate",
    "at_belt": "Waiting for bags",
}


def portray(passenger: Passenger) -> AgentPortrayalStyle:
    """Returns a dot for a party, in the colour of what they are doing."""
    activity = ACTIVITIES.get(passenger.status, "Walking")
    size = 8 * passenger.party_size
    return AgentPortrayalStyle(color=COLOURS[activity], size=size, linewidths=0, zorder=2)


def add_legend(axes: Axes) -> None:
    """Names the dots' colours below the plan."""
    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in COLOURS.values()]
    compact = {"columnspacing": 0.8, "handletextpad": 0, "frameon": False}
    axes.legend(dots, list(COLOURS), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=len(dots), **compact)


def make_renderer(model: TerminalModel) -> AreaRenderer:
    """Returns the renderer of the plan and its passengers."""
    renderer = AreaRenderer(model).setup_agents(portray)
    renderer.post_process = add_legend
    return renderer.render()


def bundled_studies() -> dict[str, LoadedStudy]:
    """Returns the bundled studies, by the names of their terminals."""
    studies = map(load_study, dict.fromkeys([FIRST_STUDY, *bundled_names()]))
    return {study.terminal.name: study for study in studies}


@solara.component
def Airport(study: LoadedStudy, options: dict[str, Any]) -> None:
    """Shows one study. Each browser tab has a model of its own."""
    model = solara.use_reactive(solara.use_memo(lambda: SliderModel(study, **options), []))
    renderer = solara.use_memo(lambda: make_renderer(model.peek()), [])
    with MesaPage(model):
        SolaraViz(
            model,
            renderer,
            components=[views.status, views.queue_plot, views.passenger_plot, views.notes],
            model_params=params_for(study) | options,
            name="Terminal",
            render_interval=15,
        )


@solara.component
def App(studies: Mapping[str, LoadedStudy] | None = None, **options: Any) -> None:
    """Offers the studies by their names, or else the bundled ones. The options are for `TerminalModel`."""
    offered = solara.use_memo(lambda: studies or bundled_studies(), [])
    name, set_name = solara.use_state(next(iter(offered)))
    solara.Title("Terminal")
    solara.Style(views.STYLE)
    with solara.AppBar():
        solara.Select("Study", list(offered), name, set_name, dense=True, classes=["study"])
    Airport(offered[name], options).key(name)


page = App()

if __name__ == "__main__":
    SliderModel(load_study(FIRST_STUDY)).step()  # compiling would keep the first visitor waiting
    serve_page(__file__)  # with no telemetry, and closed to other web pages
