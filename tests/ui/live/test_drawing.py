"""The live plan of any terminal, without a browser."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from builders import by_area, small, study_of

import terminal_sim as ts
from terminal_sim.report.floor_plan.boxes import arrange
from terminal_sim.ui.live.heat_map import heat_maps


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


def test_on_a_later_day_hourly_counts_stand_beside_their_own_hour(tmp_path):
    flights = "flight,std,seats\n" + "".join(f"XA 1,2026-03-{day} 08:00,100\n" for day in (14, 15, 16))
    study = study_of(tmp_path, flights=flights)
    rows = "".join(f"2026-03-15 {hour:02}:30,Desks,{hour + 30}\n" for hour in range(5, 9))
    (tmp_path / "counts.csv").write_text(f"time,area,throughput\n{rows}")
    model = ts.TerminalModel(study)
    model.run_for(28.5 * 60)  # from 03:00 to 07:30 on the next day
    shown = heat_maps(model, (ts.read_counts(tmp_path / "counts.csv", study),))
    served = (
        by_area(ts.run(study, interval_min=30).throughput).Desks["2026-03-15 06:30":"2026-03-15 07:00"].sum()
    )
    assert "From 06:30" in shown
    assert f"<td>Desks</td><td>{served:.0f}</td><td>36</td>" in shown
