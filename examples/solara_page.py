"""A page of your own, with the floor plan in place of Mesa's renderer: `python examples/solara_page.py`."""

import solara
from mesa.visualization import Slider, SolaraViz

import terminal_sim as ts

scenarios = ["baseline", "q11-closed", "q15-q16-closed"]
model_params = {
    "study": "shuangliu",
    "scenario": {"type": "Select", "label": "Scenario", "value": scenarios[0], "values": scenarios},
    "rng": Slider("Seed", value=0, min=0, max=100),
}


def floor_plan(model: ts.TerminalModel) -> solara.Element:
    return solara.HTML(unsafe_innerHTML=ts.draw(model))


@solara.component
def Page() -> None:
    model = solara.use_reactive(solara.use_memo(lambda: ts.TerminalModel("shuangliu"), []))
    with ts.MesaPage(model):  # Play then waits for each picture, and the page fits a phone
        SolaraViz(model, components=[floor_plan], model_params=model_params, render_interval=15)


if __name__ == "__main__":
    ts.serve_page(__file__)  # with no telemetry, and closed to other web pages
