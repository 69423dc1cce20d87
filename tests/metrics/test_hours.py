"""An hour is judged by everyone who waited in it. The expected values are sums done by hand."""

import json

import numpy as np
import pytest
from builders import checkpoint, small, study_of, write_study

import terminal_sim as ts
from terminal_sim.report.findings import findings

SHUT = [{"close": "Lanes"}]


def flight(time, seats):
    return f"flight,std,seats\nXA 1,2026-03-14 {time},{seats}\n"


def lanes_at(table, hour):
    place = table.get("facility", table.get("area"))
    [row] = table[(place == "Lanes") & (table.time.dt.hour == hour)].itertuples()
    return row


def test_a_jam_that_nobody_joins_any_more_is_off_target_and_under_provided(tmp_path):
    """Everyone joins at 08:11, and the lane takes 98 of them before 09:00."""
    run = ts.run(study_of(tmp_path, checkpoint() | {"slowest_walk": 1}, flight("10:10", 400)))
    hour, level = lanes_at(run.hourly, 9), lanes_at(run.level_of_service, 9)
    assert (hour.passengers, hour.queued) == (0, run.totals["passengers"] - 98)
    assert (hour.within_target, hour.runs_on_target) == (0, 0)
    # In the first quarter of the hour 14.5 have been served on average, and one of those is walking out.
    assert level.people == pytest.approx(hour.queued - 14.5 + 1, abs=0.01)
    assert level.level == "under-provided"


def test_a_queue_outside_a_shut_checkpoint_is_off_target_and_under_provided(tmp_path):
    run = ts.run(study_of(tmp_path, checkpoint(), flight("10:10", 100), shut=SHUT), scenario="shut")
    hour, level = lanes_at(run.hourly, 9), lanes_at(run.level_of_service, 9)
    assert hour.never_served == hour.queued == level.people == run.totals["passengers"] == 100
    assert (hour.runs_on_target, level.level) == (0, "under-provided")
    assert "100 were never served" in " ".join(findings(run))


def test_whoever_is_never_served_is_outside_the_target_however_short_the_wait(tmp_path):
    terminal = checkpoint() | {"standards": {"security": {"target_min": 600}}}
    run = ts.run(study_of(tmp_path, terminal, flight("10:10", 10), shut=SHUT), scenario="shut")
    assert run.totals["security_max_wait_min"] < 600
    assert (run.totals["security_within_target"], run.totals["runs_on_target"]) == (0, 0)


def test_a_wait_counts_once_although_it_begins_outside_a_closed_door(tmp_path):
    """They come at 08:10, and from 08:42 the lane takes one every half minute."""
    closed = [{"close": "Lanes", "from": "08:00", "to": "08:41"}]
    run = ts.run(study_of(tmp_path, checkpoint(), flight("10:10", 100), late=closed), scenario="late")
    assert lanes_at(run.hourly, 8).queued == run.totals["security_passengers"] == 100
    assert run.totals["security_wait_min"] == pytest.approx(31 + 99 / 4, abs=0.01)


def test_a_queue_that_moves_counts_in_each_hour_where_it_stands(tmp_path):
    """Everyone first waits outside North, the nearer. Then South opens for five minutes."""
    terminal = small(demand=checkpoint()["demand"])
    changes = [{"close": "security"}, {"open": "South", "from": "08:55", "to": "09:00"}]
    changes.append({"close": "North"})
    run = ts.run(study_of(tmp_path, terminal, flight("10:10", 100), moved=changes), scenario="moved")
    south = run.hourly.query("facility == 'South' and mean_queue > 0")
    assert len(south) and (south.runs_on_target == 0).all()
    assert (
        run.facilities.query("kind == 'security'").passengers.sum()
        == run.totals["security_passengers"]
        == 100
    )


@pytest.mark.parametrize(("time", "waiting"), [("00:20", 0), ("01:50", 82), ("02:00", 100)])
def test_the_headline_and_the_tables_cover_the_same_period(tmp_path, time, waiting):
    """For a flight at 01:50 they join at 23:51, and the lane takes 18 of them before midnight."""
    folder = write_study(tmp_path, checkpoint(), flight(time, 100))
    run = ts.run(ts.load_study(folder, first_day="2026-03-14", last_day="2026-03-14"))
    lanes = run.facilities.iloc[0]
    assert run.totals["passengers"] == 100
    assert run.totals["security_passengers"] == lanes.passengers == lanes_at(run.hourly, 0).queued == waiting
    assert run.totals["security_wait_min"] == pytest.approx(lanes.mean_wait_min, nan_ok=True)
    assert ("100 came before it began" in " ".join(findings(run))) == (waiting < 100)


def test_a_stage_that_nobody_used_is_called_unused(tmp_path):
    study = study_of(tmp_path / "study", shut=[{"close": "Desks"}])
    run, whatif = ts.run(study, scenario="shut"), ts.whatif(study, "shut", replications=2)
    summary = json.loads((ts.save(run, tmp_path / "out") / "summary.json").read_text())
    assert "The security stage was unused" in " ".join(findings(run))
    assert np.isnan(run.totals["security_within_target"])
    assert summary["security_within_target"] is None
    assert "The security stage is unused in this scenario" in " ".join(findings(whatif))
    assert not len(whatif.comparison.query("measure.str.contains('within_target') and value == 1"))


def test_those_who_are_about_to_be_served_when_the_period_ends_are_not_called_never_served(tmp_path):
    flights = flight("12:00", 10) + "XA 2,2026-03-15 01:57,10\n"
    folder = write_study(
        tmp_path, checkpoint(), flights, shut=[{"close": "Lanes", "from": "23:00", "to": "24:00"}]
    )
    study = ts.load_study(folder, first_day="2026-03-14", last_day="2026-03-14")
    going_on, shut = (lanes_at(ts.run(study, scenario=name).hourly, 23) for name in ("baseline", "shut"))
    assert (going_on.queued, going_on.never_served, going_on.runs_on_target) == (10, 0, 1)
    assert (shut.queued, shut.never_served, shut.runs_on_target) == (10, 10, 0)


def test_the_findings_say_where_passengers_were_stuck(tmp_path):
    study = study_of(tmp_path, gate=[{"close": "Gate"}], desks=[{"close": "Desks"}])
    at_gate, at_desks = (" ".join(findings(ts.run(study, scenario=name))) for name in ("gate", "desks"))
    assert "At boarding the mean wait" in at_gate and "were never served" in at_gate
    assert "stuck before it, at check-in" in at_desks


def test_the_findings_say_that_the_waits_include_the_next_days_passengers(tmp_path):
    folder = write_study(tmp_path, checkpoint(), flight("12:00", 10) + "XA 2,2026-03-15 01:00,30\n")
    run = ts.run(ts.load_study(folder, first_day="2026-03-14", last_day="2026-03-14"))
    assert (run.totals["passengers"], run.totals["security_passengers"]) == (10, 40)
    assert "another 30 who queued" in " ".join(findings(run))


@pytest.mark.parametrize(("start", "end", "shut_h"), [("02:30", "03:15", 0.25), ("01:00", "02:45", 1)])
def test_a_time_that_the_clocks_skip_is_the_moment_at_which_they_do(tmp_path, start, end, shut_h):
    terminal = checkpoint() | {"timezone": "Europe/Zurich"}
    closure = [{"close": "Lanes", "from": start, "to": end}]
    folder = write_study(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-29 12:00,9\n", shut=closure)
    rows = [("00:00", start, 1), (start, end, 0), (end, "24:00", 1)]
    lines = [f"Lanes,{first},{last},{servers}" for first, last, servers in rows]
    (tmp_path / "roster.csv").write_text("\n".join(["facility,start,end,servers", *lines]))
    day = {"first_day": "2026-03-29", "last_day": "2026-03-29"}
    by_scenario = ts.run(ts.load_study(folder, **day), scenario="shut")
    by_roster = ts.run(ts.load_study(folder, openings=tmp_path / "roster.csv", **day))
    assert (
        by_scenario.totals["security_server_hours"]
        == by_roster.totals["security_server_hours"]
        == 23 - shut_h
    )
