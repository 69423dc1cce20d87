"""Which effect a what-if opens with, and what the maps show. The figures are worked by hand."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from builders import checkpoint, small, study_of
from first_screens import image_in

import terminal_sim as ts
from terminal_sim.report import maps, words
from terminal_sim.report.drawing import is_flat
from terminal_sim.report.findings import report_of

FLIGHT = "flight,date,std,seats\nXA 1,2026-03-14,08:05,100\n"
"""All reach the lane at 06:06. With 30 s each, they wait 24.75 minutes on average."""


def summary_of(study, scenarios="change"):
    return report_of(ts.whatif(study, scenarios, replications=3, vary_capacity=False)).summary


def test_a_longer_queue_is_the_answer_with_its_place_and_time(tmp_path):
    terminal = checkpoint()
    terminal["areas"][1]["name"] = "Security east"
    summary = summary_of(study_of(tmp_path, terminal, FLIGHT, change=[{"service": "Lanes", "service_s": 40}]))
    assert summary.answer == (
        "With 'change', the wait at Security east (Lanes) reaches 33 minutes at 06:05, "
        "when it is otherwise 25."
    )
    assert summary.actions[0].startswith("Open more lanes at Security east (Lanes) from 06:00")


def test_an_improvement_is_an_answer_too(tmp_path):
    """Five lanes serve the hundred in twenty rounds, so that they wait 9.5 rounds of 30 s on average."""
    summary = summary_of(study_of(tmp_path, checkpoint(), FLIGHT, change=[{"resize": "Lanes", "servers": 5}]))
    assert re.fullmatch(r".* the wait at Lanes at 06:05 falls from 25 minutes to 4\.[78]\.", summary.answer)


def test_a_crowd_is_the_answer_where_no_queue_changes(tmp_path):
    """The first flight's hundred are still at the pier when those of the second have come."""
    flights = f"{FLIGHT}XA 2,2026-03-14,11:05,100\n"
    study = study_of(tmp_path, checkpoint(servers=50), flights, change=[{"delay": "XA 1", "minutes": 170}])
    assert re.fullmatch(
        r"With 'change', the crowd at Pier peaks at about 200 people at 09:\d\d, against 100 otherwise\.",
        summary_of(study).answer,
    )


def test_passengers_who_move_are_the_answer_where_nobody_waits(tmp_path):
    terminal = small()
    for lanes in terminal["facilities"][1:3]:
        lanes["servers"] = 10
    whatif = ts.whatif(study_of(tmp_path, terminal, change=[{"close": "North"}]), "change", replications=3)
    moved = words.about(whatif.baseline.facilities.set_index("facility").passengers["North"])
    assert f"about {moved} passengers move from North to South, mostly" in report_of(whatif).summary.answer


def test_more_traffic_everywhere_moves_nobody(tmp_path):
    assert " move " not in " ".join(summary_of(study_of(tmp_path, change=[{"grow": "40%"}])).lines())


def test_a_shut_checkpoint_opens_with_missed_flights_and_calls_no_empty_gate_a_relief(tmp_path):
    summary = summary_of(study_of(tmp_path, checkpoint(), FLIGHT, change=[{"close": "Lanes"}]))
    assert summary.answer.startswith("With 'change', 100 passengers miss their flight instead of none, and")
    assert "falls" not in " ".join(summary.lines())


def test_a_scenario_that_changes_nothing_says_so_and_plots_no_two_equal_lines(tmp_path):
    study = study_of(tmp_path, checkpoint(), FLIGHT, change=[{"service": "Lanes", "factor": 1}])
    report = report_of(ts.whatif(study, "change", replications=3))
    assert "no queue or crowd changes noticeably" in report.summary.answer
    assert report.summary.actions == ("The change calls for no measures.",)
    assert report.picture() == maps.wait_map(report.result.runs["change"])


def test_of_several_scenarios_the_one_that_changes_most_is_the_answer(tmp_path):
    slower = {name: [{"service": "Lanes", "service_s": time_s}] for name, time_s in (("a", 35), ("b", 40))}
    summary = summary_of(study_of(tmp_path, checkpoint(), FLIGHT, **slower), ["a", "b"])
    assert summary.answer.startswith("Of the 2 scenarios, 'b' changes most: the wait at Lanes reaches 33")


def test_a_run_says_where_and_when_the_target_is_missed_and_its_map_shows_that(tmp_path):
    run = ts.run(study_of(tmp_path, checkpoint(), FLIGHT))
    answer = report_of(run).summary.answer
    assert answer.startswith(
        "Lanes misses its waiting target from 06:00 to 07:00, with a mean wait of up to 25"
    )
    waits = maps.wait_map(run)
    assert (waits.columns, waits.rows) == (["06"], [("Lanes", [("25", maps.FAR_OFF_TARGET)])])


def test_the_floor_plan_is_drawn_on_outlines_and_hatches_a_poor_level_of_service(tmp_path):
    terminal = checkpoint()
    terminal["areas"][0]["outline"] = [[-20, 0], [20, 0], [20, 20], [10, 40], [-20, 40]]
    plan = maps.level_of_service_plan(ts.run(study_of(tmp_path, terminal, FLIGHT)))
    shapes = ElementTree.fromstring(image_in(plan.address)).findall("{*}polygon")
    by_area = {shape.get("data-area"): shape.get("points") for shape in shapes}
    corners = np.array([point.split(",") for point in by_area["Hall"].split()], float)
    metres = (corners - corners[0]) * (1, -1) * 40 / (corners[1, 0] - corners[0, 0]) + (-20, 0)
    assert metres == pytest.approx(np.array(terminal["areas"][0]["outline"]), abs=0.05)
    assert [shape.get("points") for shape in shapes if "hatching" in shape.get("fill")] == [by_area["Lanes"]]
    assert plan.key[1] == "Lanes: under-provided at 06:00"


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (words.about, 7.4, "7"),
        (words.about, 596.2, "600"),
        (words.about, 12_345, "12,300"),
        (words.minutes, 75.7, "76"),
        (words.minutes, 9.96, "10"),
        (words.minutes, 4.32, "4.3"),
        (words.percent, 0.998, "over 99%"),
        (words.percent, 1, "100%"),
    ],
)
def test_a_figure_has_no_more_digits_than_it_deserves(write, value, text):
    assert write(value) == text


def test_a_line_is_flat_if_it_is_constant_or_has_only_gaps():
    assert [is_flat(np.array(line)) for line in ([0.0, 0], [5, np.nan, 5], [np.nan], [0, 0.1])] == [
        1,
        1,
        1,
        0,
    ]
