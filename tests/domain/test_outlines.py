"""What follows from the outlines of areas."""

import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.domain.parts import Area


def rectangle(left, bottom, right, top):
    return [[left, bottom], [right, bottom], [right, top], [left, top]]


def drawn(**pier):
    """The hall's centre is at (30, 10), that of the lanes at (30, 17), and that of the pier at (60, 57)."""
    return small(
        areas=[
            {"id": "Hall", "outline": rectangle(0, 0, 60, 20)},
            {"id": "Desks", "inside": "Hall", "outline": rectangle(25, 8, 35, 12)},
            {"id": "Lanes", "inside": "Hall", "outline": rectangle(25, 14, 35, 20)},
            {"id": "Pier", "outline": rectangle(20, 20, 100, 94)} | pier,
        ],
        links=[
            {"from": "Hall", "to": "Desks"},
            {"from": "Hall", "to": "Lanes", "length_m": 25},
            {"from": "Lanes", "to": "Pier", "one_way": True},
        ],
        facilities=[
            {"area": "Desks", "kind": "check-in", "servers": 12},
            {"area": "Lanes", "kind": "security", "servers": 2},
            {"area": "Pier", "kind": "gate", "servers": 2},
        ],
    )


def test_floor_space_position_and_distances_follow_from_outlines(tmp_path):
    terminal = study_of(tmp_path, drawn()).terminal
    assert [(area.floor_m2, area.x_m, area.y_m) for area in terminal.areas] == [
        (1200, 30, 10),
        (40, 30, 10),
        (60, 30, 17),
        (5920, 60, 57),
    ]
    assert [link.length_m for link in terminal.links] == [1, 25, 50]
    assert terminal.areas[0].model_fields_set == {"id", "outline"}
    assert "length_m" not in terminal.links[2].model_fields_set


def test_what_is_given_comes_before_the_outline(tmp_path):
    terminal = study_of(tmp_path, drawn(floor_m2=900, x_m=30)).terminal
    pier = terminal.areas[3]
    assert (pier.floor_m2, pier.x_m, pier.y_m, terminal.links[2].length_m) == (900, 30, 57, 40)


def test_the_position_of_an_l_is_on_its_floor():
    area = Area(id="L", outline=[(0, 0), (50, 0), (50, 4), (4, 4), (4, 50), (0, 50), (0, 0)])
    assert (area.floor_m2, len(area.outline)) == (50 * 4 + 46 * 4, 6)
    assert 0 < min(area.x_m, area.y_m) < 4


def test_an_area_and_a_link_that_a_scenario_adds_are_measured_too(tmp_path):
    changes = [
        {"add_area": {"id": "Annex", "outline": rectangle(100, 47, 120, 67)}},
        {"add_link": {"from": "Pier", "to": "Annex"}},
    ]
    study = study_of(tmp_path, drawn(), annex=changes)
    graph = ts.TerminalModel(study, scenario="annex").study.graph
    assert (graph.nodes["Annex"]["floor_m2"], graph.edges["Pier", "Annex"]["length_m"]) == (400, 50)


@pytest.mark.parametrize(
    ("pier", "words"),
    [
        ({"outline": [[0, 0], [9, 9], [9, 0], [0, 9]]}, "crosses itself"),
        ({"outline": [[0, 0], [9, 9], [0, 0]]}, "three corners"),
        ({"outline": [[0, 0], [4, 4], [9, 9]]}, "no floor"),
        ({"outline": rectangle(8.561, 47.451, 8.562, 47.452)}, "in metres"),
        ({"floor_m2": 99, "x_m": 0}, "'y_m' is missing"),
        ({"floor_m2": 99, "x_m": 0, "y_m": 0}, "'length_m' is missing.*'Lanes' and 'Pier'"),
    ],
)
def test_an_area_that_cannot_be_measured_is_refused(tmp_path, pier, words):
    terminal = drawn()
    terminal["areas"][3] = {"id": "Pier"} | pier
    with pytest.raises(ts.InputError, match=f"line .*{words}"):
        study_of(tmp_path, terminal)
