"""The live plan of any terminal, without a browser."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from builders import small, study_of
from junction import border_study

import terminal_sim as ts
from terminal_sim.report.floor_plan.boxes import arrange


def test_a_terminal_of_one_area_is_drawn(tmp_path):
    terminal = small(
        links=[], stages=[{"id": "gate"}], facilities=[{"area": "Hall", "kind": "gate", "servers": 2}]
    )
    terminal["areas"], terminal["passenger_types"][0]["stages"] = terminal["areas"][:1], ["gate"]
    assert "2 open" in ts.draw(ts.TerminalModel(study_of(tmp_path, terminal)))


@pytest.mark.parametrize("name", ["shuangliu", "regional", "bwi", "sfo"])
def test_everyone_inside_is_one_dot_and_the_plan_keeps_its_bearings(name):
    model = ts.TerminalModel(name)
    model.run_for(60 if name == "sfo" else 240)
    svg = ts.draw(model)
    assert len(re.findall(r"M\d+ \d+h0", svg)) == sum(agent.party_size for agent in model.agents) > 50
    assert [box.get("data-area") for box in ElementTree.fromstring(svg).iterfind(".//*[@data-area]")] == list(
        model.study.graph
    )
    drawn, true = (
        arrange(model.study.terminal).centres,
        [place for _, place in model.study.graph.nodes("pos")],
    )
    across, up = (np.corrcoef(drawn[:, axis], np.array(true)[:, axis])[0, 1] for axis in (0, 1))
    assert across > 0.9 and up < -0.9


def test_those_at_a_belt_are_drawn_and_counted_as_people_and_a_border_has_no_gate(tmp_path):
    model = ts.TerminalModel(border_study(tmp_path))
    model.run_until((model.now.replace(hour=7, minute=18).timestamp() - model.study.start_s) / 60)
    waiting = [agent for agent in model.agents if agent.status == "at_belt"]
    people = sum(agent.party_size for agent in waiting)
    svg = ElementTree.fromstring(ts.draw(model))
    assert svg.find(".//*[@class='at_a_belt']").get("d").count("M") == people > len(waiting)
    assert svg.find(".//*[@data-area='North belt']/*[@class='count']").text == str(
        sum(agent.party_size for agent in model.agents if agent.area == "North belt")
    )
    assert "At the gate" not in ts.draw(model)
