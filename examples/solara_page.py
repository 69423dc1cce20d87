"""The model in a plain SolaraViz page of your own: `python examples/solara_page.py`."""

import solara
from mesa.visualization import SolaraViz, make_plot_component
from mesa.visualization.utils import update_counter

import terminal_sim as ts


@solara.component
def FloorPlan(model: ts.TerminalModel) -> None:
    update_counter.get()  # Mesa's signal to draw again
    solara.HTML(unsafe_innerHTML=ts.draw(model))


scenarios = ["baseline", "q11-closed", "q15-q16-closed"]
page = SolaraViz(
    ts.TerminalModel(),
    components=[FloorPlan, make_plot_component(["inside", "boarded"])],
    model_params={
        "scenario": {"type": "Select", "value": scenarios[0], "values": scenarios, "label": "Scenario"}
    },
    name="Terminal",
    render_interval=15,
    play_interval=200,
)

if __name__ == "__main__":
    ts.serve_page(__file__)  # with no telemetry, and closed to other web pages
