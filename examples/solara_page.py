"""A page of your own, with the floor plan in place of Mesa's renderer: `python examples/solara_page.py`."""

import solara
from mesa.visualization import SolaraViz

import terminal_sim as ts
from terminal_sim.app import model_params


def floor_plan(model: ts.TerminalModel) -> solara.Element:
    return solara.HTML(unsafe_innerHTML=ts.draw(model))


page = SolaraViz(
    ts.TerminalModel(),
    components=[floor_plan],
    model_params=model_params,
    render_interval=15,
    play_interval=200,
)

if __name__ == "__main__":
    ts.serve_page(__file__)  # with no telemetry, and closed to other web pages
