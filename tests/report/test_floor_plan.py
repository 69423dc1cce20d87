"""The floor plan of any terminal."""

from itertools import combinations
from xml.etree import ElementTree

from builders import queues_in_line, small, study_of
from hypothesis import given, settings
from hypothesis import strategies as st

import terminal_sim as ts
from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.floor_plan.boxes import arrange


def assert_clear(boxes):
    low, high = boxes.centres - boxes.sizes / 2, boxes.centres + boxes.sizes / 2
    assert (low >= 0).all() and (high <= boxes.canvas).all()
    for box, other in combinations(range(len(low)), 2):
        assert (high[box] < low[other]).any() or (high[other] < low[box]).any()


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.integers(1, 9999)), max_size=200))
def test_boxes_never_overlap_or_leave_the_canvas(rooms):
    terminal = small()
    for number, (x, y, floor) in enumerate(rooms):
        terminal["areas"].append({"id": f"R{number}", "floor_m2": floor, "x_m": x, "y_m": 100 * y})
        terminal["links"].append({"from": "Hall", "to": f"R{number}", "length_m": 10})
    assert_clear(arrange(Terminal.model_validate(terminal)))


def test_a_terminal_without_positions_is_drawn_too(tmp_path):
    assert_clear(arrange(queues_in_line(tmp_path, [{"servers": 1, "service_s": 9}] * 3, 5, 1).terminal))


def test_check_draws_the_live_views_boxes_with_each_areas_facilities(tmp_path):
    terminal = small()
    terminal["areas"][0]["name"] = "<Main> & east"
    study = study_of(tmp_path / "study", terminal)
    checked = ElementTree.parse(ts.save(ts.check(study), tmp_path / "out") / "plan.svg").getroot()
    live = ElementTree.fromstring(ts.draw(ts.TerminalModel(study)))
    rooms = {room.get("data-area"): room for room in checked.iterfind(".//*[@data-area]")}
    assert [room.get("transform") for room in rooms.values()] == [
        room.get("transform") for room in live.iterfind(".//*[@data-area]")
    ]
    desks = study.terminal.facilities_named("Desks")[0]
    assert f"{desks.servers} × check-in" in rooms["Desks"].itertext()
    assert "<Main> & east" in checked.itertext()
