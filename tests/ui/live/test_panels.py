"""What stands beside the live plan, without a browser."""

import re
from xml.etree import ElementTree

from builders import small, study_of
from junction import border_study, junction_study

import terminal_sim as ts
from terminal_sim.ui.live import panels


def cells(model, stage):
    [row] = re.findall(rf'<tr data-stage="{stage}">(.*?)</tr>', panels.totals(model), re.DOTALL)
    return re.findall(r"<td.*?>(.*?)</td>", row)[1:]


def test_a_stage_without_waits_says_nobody_yet_and_at_the_end_unused(tmp_path):
    terminal = small()
    terminal["passenger_types"][0]["stages"] = ["security", "boarding"]
    model = ts.TerminalModel(study_of(tmp_path, terminal))
    assert cells(model, "check-in") == cells(model, "security") == ["nobody yet"]
    while model.running:
        model.run_for(60)
    assert cells(model, "check-in") == ["unused"]
    assert cells(model, "security")[0] == f"{model.totals()['security_wait_min']:.1f}" != "nan"


def run_to(model, hour, minute):
    model.run_until((model.now.replace(hour=hour, minute=minute).timestamp() - model.study.start_s) / 60)


def test_those_at_a_belt_are_drawn_and_counted_as_people_and_a_border_has_no_gate(tmp_path):
    model = ts.TerminalModel(border_study(tmp_path))
    run_to(model, 7, 18)
    waiting = [agent for agent in model.agents if agent.status == "at_belt"]
    people = sum(agent.party_size for agent in waiting)
    svg = ElementTree.fromstring(ts.draw(model))
    assert svg.find(".//*[@class='at_a_belt']").get("d").count("M") == people > len(waiting)
    assert svg.find(".//*[@data-area='North belt']/*[@class='count']").text == str(
        sum(agent.party_size for agent in model.agents if agent.area == "North belt")
    )
    assert "At the gate" not in ts.draw(model)
    tiles = dict(re.findall(r'<dd data-total="(\w+)">(\d+)', panels.totals(model)))
    assert tiles.keys() == {"inside", "exited"}
    assert int(tiles["inside"]) + int(tiles["exited"]) == 150


def test_a_followed_passenger_is_shown_with_their_journey_traits_and_party(tmp_path):
    model = ts.TerminalModel(junction_study(tmp_path))
    run_to(model, 7, 11)
    family = next(agent for agent in model.agents if agent.party_size == 4 and agent.status == "at_belt")
    shown = panels.passenger(model, family)
    for words in ("arriving on XA 10", "A party of 4.", f"Passport: {family.traits['passport']}."):
        assert words in shown
    assert "Waiting for bags, in North belt. The flight's first bag comes at 07:12." in shown
    transfer = next(agent for agent in model.agents if agent.journey == "connecting")
    assert f"connecting from XA 10 to {transfer.flight}" in panels.passenger(model, transfer)
    run_to(model, 8, 0)
    assert "Has left the terminal." in panels.passenger(model, family)
