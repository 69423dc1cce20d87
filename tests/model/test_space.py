from collections import Counter

import pytest
from matplotlib.figure import Figure
from mesa.visualization import SpaceRenderer, draw_space
from mesa.visualization.components import AgentPortrayalStyle

import terminal_sim as ts


@pytest.mark.parametrize("backend", ["matplotlib", "altair"])
def test_mesas_own_renderer_draws_each_passenger_at_their_area(study, backend):
    model = ts.TerminalModel(study)
    model.run_for(240)
    renderer = SpaceRenderer(model, backend=backend)
    renderer.setup_agents(lambda agent: AgentPortrayalStyle(color="red")).render()
    if backend == "matplotlib":
        points = renderer.canvas.collections[-1].get_offsets()
    else:
        points = renderer.agent_mesh.data[["x", "y"]].to_numpy()
    areas = {tuple(renderer.space_drawer.pos[node]): area for node, area in model.grid.G.nodes("id")}
    assert Counter(areas[tuple(point)] for point in points) == Counter(model.people().area)


def test_mesas_space_component_draws_everyone(study):
    model = ts.TerminalModel(study)
    model.run_for(240)
    axes = draw_space(model.grid, lambda agent: AgentPortrayalStyle(), ax=Figure().subplots())
    assert len(model.agents) in [len(drawn.get_offsets()) for drawn in axes.collections]


def test_cells_have_their_areas_positions_and_links(study):
    grid = ts.TerminalModel(study).grid
    assert grid.find_nearest_cell([1, 118]).coordinate == "Gate"
    assert {cell.coordinate for cell in grid["North"].neighborhood} == {"Hall", "Pier"}
    assert "North" not in grid["Pier"].connections
