from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import solara
from mesa.visualization.solara_viz import SpaceRendererComponent, copy_renderer

import terminal_sim as ts
from terminal_sim import app


@pytest.mark.parametrize("is_reset", [False, True])
def test_a_page_that_began_empty_draws_each_passenger_apart_and_at_their_area(study, is_reset):
    model = ts.TerminalModel(study)
    renderer = app.make_renderer(model)
    if is_reset:
        model = ts.TerminalModel(study, rng=1)
        renderer = copy_renderer(renderer, model)
    for minutes in (1, 239):
        model.run_for(minutes)
        _, context = solara.render(SpaceRendererComponent(model, renderer), handle_error=False)
        context.close()
    points = renderer.canvas.collections[-1].get_offsets()
    assert len(np.unique(points, axis=0)) == len(model.agents) > 100
    nearest = Counter(model.grid.find_nearest_cell(point).coordinate for point in points)
    assert nearest == Counter(model.people().area)
    assert [label.get_text() for label in renderer.canvas.texts] == list(study.graph)


def test_areas_have_their_names_and_no_name_covers_another(shuangliu):
    labels = app.make_renderer(ts.TerminalModel(shuangliu)).canvas.texts
    assert ["".join(label.get_text().split()) for label in labels] == [
        area.name.replace(" ", "") for area in shuangliu.terminal.areas
    ]
    boxes = [label.get_window_extent() for label in labels]
    assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]


def test_an_empty_terminal_can_be_drawn_with_altair_too(study):
    renderer = ts.AreaRenderer(ts.TerminalModel(study), backend="altair").setup_agents(app.portray).render()
    assert renderer.canvas.to_dict()["layer"]
