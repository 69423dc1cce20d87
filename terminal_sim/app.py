"""The Mesa visualization of the bundled airport: `python -m terminal_sim.app`."""

import solara
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from mesa.visualization import Slider, SolaraViz, make_plot_component
from mesa.visualization.components import AgentPortrayalStyle

from terminal_sim.agents import Passenger
from terminal_sim.model import TerminalModel
from terminal_sim.ui.area_renderer import AreaRenderer
from terminal_sim.ui.hosting import serve_page

COLOURS = {
    "Walking": "#0072B2",
    "Queueing": "#D55E00",
    "Served, or at a stop": "#009E73",
    "At the gate": "#B0609A",
}
ACTIVITIES = {
    "queueing": "Queueing",
    "in_service": "Served, or at a stop",
    "passing": "Served, or at a stop",
    "seated": "At the gate",
}

model_params = {
    "study": "shuangliu",
    "scenario": {
        "type": "Select",
        "label": "Scenario",
        "value": "baseline",
        "values": ["baseline", "q11-closed", "q15-q16-closed"],
    },
    "rng": Slider("Seed", value=0, min=0, max=100),
}


def portray(passenger: Passenger) -> AgentPortrayalStyle:
    activity = ACTIVITIES.get(passenger.status, "Walking")
    return AgentPortrayalStyle(color=COLOURS[activity], size=7, linewidths=0, zorder=2)


def add_legend(axes: Axes) -> None:
    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in COLOURS.values()]
    axes.figure.legend(dots, list(COLOURS), loc="outside lower center", ncols=len(dots), frameon=False)


def label_plot(axes: Axes) -> None:
    axes.set(ylabel="Passengers", title="One step is one minute")


def make_renderer(model: TerminalModel) -> AreaRenderer:
    renderer = AreaRenderer(model).setup_agents(portray)
    renderer.post_process = add_legend
    return renderer.render()


def clock(model: TerminalModel) -> solara.Element:
    return solara.Text(f"The terminal's time is {model.now:%H:%M on %A %d %B}.")


@solara.component
def App() -> None:
    """Gives each browser tab a model of its own."""
    model = solara.use_memo(lambda: TerminalModel(model_params["study"]), [])
    renderer = solara.use_memo(lambda: make_renderer(model), [])
    SolaraViz(
        model,
        renderer,
        components=[make_plot_component(["inside", "boarded", "missed"], post_process=label_plot), clock],
        model_params=model_params,
        name="Terminal",
        render_interval=15,
        play_interval=200,
    )


page = App()

if __name__ == "__main__":
    serve_page(__file__)  # with no telemetry, and closed to other web pages
