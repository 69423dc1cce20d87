"""The Mesa visualization of the bundled airports: `python -m terminal_sim.app`."""

from typing import Any

import solara
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from mesa.visualization import Slider, SolaraViz, make_plot_component
from mesa.visualization.components import AgentPortrayalStyle

from terminal_sim.agents import Passenger
from terminal_sim.io.bundled import bundled_names
from terminal_sim.io.studies import load_study
from terminal_sim.model import TerminalModel
from terminal_sim.ui.area_renderer import AreaRenderer
from terminal_sim.ui.hosting import serve_page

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

model_params: dict[str, Any] = {
    "study": "shuangliu",
    "scenario": {
        "type": "Select",
        "label": "Scenario",
        "value": "baseline",
        "values": ["baseline", "q11-closed", "q15-q16-closed"],
    },
    "rng": Slider("Seed", value=0, min=0, max=100),
}
STUDIES = list(dict.fromkeys([model_params["study"], *bundled_names()]))


def params_for(study: str) -> dict[str, Any]:
    """Returns `model_params` with another study, and that study's scenarios."""
    scenario = model_params["scenario"] | {"values": list(load_study(study).scenarios)}
    return model_params | {"study": study, "scenario": scenario}


def portray(passenger: Passenger) -> AgentPortrayalStyle:
    activity = ACTIVITIES.get(passenger.status, "Walking")
    size = 7 * passenger.party_size
    return AgentPortrayalStyle(color=COLOURS[activity], size=size, linewidths=0, zorder=2)


def add_legend(axes: Axes) -> None:
    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in COLOURS.values()]
    compact = {"fontsize": "small", "columnspacing": 0.8, "handletextpad": 0, "frameon": False}
    axes.figure.legend(dots, list(COLOURS), loc="outside lower center", ncols=len(dots), **compact)


def label_plot(axes: Axes) -> None:
    axes.set(ylabel="Passengers", title="One step is one minute")


def make_renderer(model: TerminalModel) -> AreaRenderer:
    renderer = AreaRenderer(model).setup_agents(portray)
    renderer.post_process = add_legend
    return renderer.render()


def clock(model: TerminalModel) -> solara.Element:
    return solara.Text(f"The terminal's time is {model.now:%H:%M on %A %d %B}.")


def plotted(model: TerminalModel) -> list[str]:
    terminal = model.study.terminal
    of_departures = ["boarded", "missed"] if terminal.has_departures else []
    return ["inside", *of_departures, *(["exited"] if terminal.has_arrivals else [])]


@solara.component
def Airport(study: str) -> None:
    """Gives each browser tab a model of its own."""
    model = solara.use_memo(lambda: TerminalModel(study), [])
    renderer = solara.use_memo(lambda: make_renderer(model), [])
    SolaraViz(
        model,
        renderer,
        components=[make_plot_component(plotted(model), post_process=label_plot), clock],
        model_params=solara.use_memo(lambda: params_for(study), []),
        name="Terminal",
        render_interval=15,
        play_interval=200,
    )


@solara.component
def App() -> None:
    study, set_study = solara.use_state(STUDIES[0])
    with solara.Column():
        solara.Select("Airport", STUDIES, study, set_study)
        Airport(study).key(study)


page = App()

if __name__ == "__main__":
    serve_page(__file__)  # with no telemetry, and closed to other web pages
