import json
from itertools import groupby, product

import numpy as np
import pandas as pd
import pytest
from builders import checkpoint, small, study_of, write_study
from hypothesis import given, settings
from hypothesis import strategies as st

import terminal_sim as ts
from terminal_sim.planning.lanes import draft, integer_program, planner
from terminal_sim.planning.lanes.days import Trial, more_missed
from terminal_sim.planning.lanes.rules import Need
from terminal_sim.report.findings import findings, report_of

FLIGHTS = (
    "flight,std,seats\nXA 1,2026-03-14 08:00,300\nXA 2,2026-03-14 08:10,200\nXA 3,2026-03-14 11:00,100\n"
)


def roomy(folder, **scenarios):
    terminal = small()
    for facility, servers in zip(terminal["facilities"], (24, 4, 4), strict=False):
        facility["servers"] = servers
    return study_of(folder, terminal, FLIGHTS, **scenarios)


def shortest_opening(servers):
    """In slots, over the first lane, the second, and so on."""
    stretches = [
        len(list(run))
        for lane in range(max(servers))
        for is_open, run in groupby(np.array(servers) > lane)
        if is_open
    ]
    return min(stretches, default=np.inf)


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planned")
    result = ts.plan(roomy(folder), replications=40)
    return folder, result, ts.save(result, folder / "plan")


def test_the_written_plan_meets_the_target_in_runs_with_other_seeds(planned):
    folder, result, out = planned
    again = ts.run(ts.load_study(folder, openings=out / "openings.csv"), replications=100, seed=99)
    assert result.is_met
    assert again.totals["runs_on_target"] >= 0.9
    assert again.totals["security_server_hours"] == result.chosen["security_server_hours"]
    assert json.loads((out / "summary.json").read_text())["server_hours"] == result.chosen["server_hours"]


def test_the_plan_is_lean(planned):
    """One server fewer wherever several are open breaks it, and holding each peak all day needs far more."""
    folder, result, _ = planned
    fewer = result.openings.assign(servers=result.openings.servers - (result.openings.servers > 1))
    fewer.to_csv(folder / "fewer.csv", index=False)
    assert (
        ts.run(ts.load_study(folder, openings=folder / "fewer.csv"), replications=20).totals["runs_on_target"]
        < 0.7
    )
    peak_all_day = (result.servers > 0).mul(result.servers.max(axis=1), axis=0)
    assert result.chosen["server_hours"] < 0.8 * peak_all_day.to_numpy().sum() / 4


def test_every_lane_stays_open_for_the_least_opening_time(planned):
    assert min(shortest_opening(row) for row in planned[1].servers.to_numpy()) >= 4


def test_a_plan_that_fails_on_the_fresh_days_is_made_more_cautious(tmp_path, monkeypatch):
    """The first plan is made for an ordinary day, and has no trial."""
    monkeypatch.setattr(draft, "first_caution", lambda *_: 0)
    monkeypatch.setattr(planner, "MOST_TRIAL_DAYS", 0)
    monkeypatch.setattr(planner, "STEPS_AFTER_FAILURE", 16)
    terminal = checkpoint(servers=12, service_s=60)
    del terminal["demand"]
    result = ts.plan(study_of(tmp_path, terminal, FLIGHTS), target_min=3, replications=20)
    first = result.rules.iloc[0]
    assert (first["is_met"], result.is_met) == (False, True)
    assert first["server_hours"] < result.chosen["server_hours"] < result.everything_open["server_hours"]
    assert f"A leaner plan of {first['server_hours']:g} hours held the target" in " ".join(findings(result))


def test_a_staff_cap_holds_and_a_target_out_of_reach_is_called_so(tmp_path):
    result = ts.plan(roomy(tmp_path), kinds="security", max_staff=1, replications=10)
    assert (result.is_met, result.servers.sum().max(), list(result.servers.index)) == (
        False,
        1,
        ["North", "South"],
    )
    summary = report_of(result).summary
    weakest = result.run.hourly.query("facility in ['North', 'South']").nsmallest(1, "runs_on_target")
    assert summary.answer.startswith(
        f"This plan MISSES the target for waiting, above all at {weakest['facility'].item()} from"
    )
    assert "cannot be met" in summary.actions[0]
    assert "allow more staff" in summary.actions[0]
    assert "Target missed on too many days" in [shade.label for shade in report_of(result).picture().legend]


def test_a_scenarios_closure_is_planned_round(tmp_path):
    study = roomy(tmp_path, shut=[{"close": "North", "from": "05:00", "to": "07:00"}])
    result = ts.plan(study, scenario="shut", kinds="security", target_min=5, replications=20)
    assert result.is_met
    assert not result.servers.loc["North"][np.isin(result.slots.hours, (5, 6))].any()


@pytest.mark.parametrize(("most_days", "batches"), [(400, [10, 10]), (19, [10])])
def test_further_fresh_days_are_added_to_the_first_while_they_can_be_kept(
    tmp_path, monkeypatch, most_days, batches
):
    """A plan that fails on 15% of days passes ten by luck with a chance of 20%, and twenty with one of 4%."""
    monkeypatch.setattr(planner, "MOST_TRIAL_DAYS", 0)
    monkeypatch.setattr("terminal_sim.planning.plan.most_replications", lambda *_: most_days)
    begun = []

    def progress(task, done, total):
        if task.startswith("Confirming") and not done:
            begun.append(total)

    study = study_of(tmp_path, checkpoint(servers=4), "flight,std,seats\nXA 1,2026-03-14 08:00,10\n")
    result = ts.plan(study, replications=10, progress=progress)
    assert (begun, len(result.run.replications)) == (batches, sum(batches))


def test_it_opens_before_the_usual_hours_unless_told_not_to(tmp_path):
    terminal = small()
    for facility in terminal["facilities"][1:3]:
        facility |= {"servers": 3, "open": [{"from": "06:00", "to": "12:00"}]}
    study = study_of(tmp_path, terminal)
    free, kept = (
        ts.plan(study, kinds="security", keep_hours=keep, replications=20) for keep in (False, True)
    )
    assert (free.is_met, kept.is_met) == (True, False)
    assert "outside the usual hours" in " ".join(findings(free))
    assert not kept.servers.loc[:, kept.slots.hours < 6].any().any()


def test_a_stage_that_opens_early_has_the_next_open_for_its_passengers(tmp_path):
    terminal = small()
    terminal["facilities"][0]["open"] = [{"from": "06:30", "to": "12:00"}]
    terminal["facilities"][1]["servers"] = 4
    result = ts.plan(study_of(tmp_path, terminal), replications=20)
    assert result.is_met and result.servers.loc[["North", "South"], result.slots.hours == 5].any().all()


def test_a_brief_closure_stays_brief_and_a_long_least_opening_time_still_opens_lanes(tmp_path):
    study = roomy(tmp_path, blip=[{"close": "security", "from": "07:29", "to": "07:31"}])
    result = ts.plan(study, scenario="blip", kinds="security", min_open_min=600, replications=20)
    closed = result.openings.query("facility == 'North' and servers == 0")
    assert [f"{row.start:%H:%M}-{row.end:%H:%M}" for row in closed.itertuples()] == ["07:29-07:31"]
    assert result.is_met


def test_short_of_staff_every_stage_keeps_a_server(tmp_path):
    terminal = small()
    terminal["facilities"][1]["staff"] = terminal["facilities"][2]["staff"] = 5
    result = ts.plan(study_of(tmp_path, terminal), max_staff=7, replications=10)
    peak = result.servers.loc[:, np.isin(result.slots.hours, (6, 7))]
    assert (peak.loc["Desks"] == 2).all() and (peak.loc[["North", "South"]].sum() == 1).all()


def border(folder):
    """Booths for everyone, and e-gates for the 55% who are four times as quick. Flights come in bursts."""
    terminal = checkpoint(area="Booths", kind="passport", servers=16, service_s=25, distribution="lognormal")
    terminal["areas"][1:2] = [
        {"id": name, "inside": "Hall", "floor_m2": 400, "x_m": 0, "y_m": 30} for name in ("Booths", "E-gates")
    ]
    terminal["links"] = [
        link
        for name in ("Booths", "E-gates")
        for link in (
            {"from": "Hall", "to": name, "length_m": 20},
            {"from": name, "to": "Pier", "length_m": 60, "one_way": True},
        )
    ]
    terminal["facilities"].append(
        {"area": "E-gates", "kind": "passport", "servers": 8, "service_s": 20, "only_for": ["EU"]}
    )
    terminal["stages"][0] = {"id": "passport"}
    journey = {"stages": ["passport", "boarding"], "entrances": ["Hall"]}
    terminal["passenger_types"] = [
        {"id": "EU", "share": 0.55, **journey},
        {"id": "other", "share": 0.45, "service_factor": {"passport": 4}, **journey},
    ]
    terminal["demand"]["show_up"] = {"percent_by_min": {165: 0, 177: 100}}
    terminal["standards"] = {"passport": {"target_min": 20, "target_share": 0.95}}
    departures = ("10:20", "12:25", "12:25", "12:40", "17:45", "20:40", "20:45", "20:45")
    rows = (f"XA {number},2026-03-14 {time},165" for number, time in enumerate(departures))
    return study_of(folder, terminal, "\n".join(["flight,std,seats", *rows]))


def test_booths_and_e_gates_are_each_planned_for_their_own_passengers(tmp_path):
    result = ts.plan(border(tmp_path), replications=20)
    out = ts.save(result, tmp_path / "plan")
    again = ts.run(ts.load_study(tmp_path, openings=out / "openings.csv"), replications=100, seed=99)
    assert result.is_met
    assert again.totals["runs_on_target"] >= 0.9
    assert again.totals["passport_never_served"] == 0
    # The work is 20 hours. Each of the four bursts needs its peak for the least opening time of an hour.
    assert result.chosen["server_hours"] < 50


@pytest.fixture
def opens_late(tmp_path):
    """The checkpoint opens at 05:00, after most passengers of the first flight have come."""
    terminal = checkpoint(servers=6, service_s=20, open=[{"from": "05:00", "to": "12:00"}])
    del terminal["demand"]
    flights = "flight,std,seats\nXA 0,2026-03-14 06:00,180\nXA 1,2026-03-14 06:30,180\n"
    return write_study(tmp_path / "late", terminal, flights)


def test_an_hour_that_cannot_meet_the_target_is_as_good_as_with_everything_open(opens_late):
    study = ts.load_study(opens_late)
    result, everything_open = ts.plan(study, keep_hours=True, replications=20), ts.run(study, replications=20)
    assert not result.is_met
    assert (result.servers.loc["Lanes"][result.slots.hours == 5][:2] == 6).all()
    assert result.run.totals["missed"] < everything_open.totals["missed"] + 0.5
    assert result.run.totals["security_wait_min"] < 1.02 * everything_open.totals["security_wait_min"]
    assert result.chosen["server_hours"] < result.everything_open["server_hours"]


def test_a_plan_that_misses_its_target_says_so_in_its_status_and_in_every_file(opens_late, command, tmp_path):
    status, output, _ = command(f"plan {opens_late} --keep-hours --replications 10 --out out")
    out = tmp_path / "out"
    assert status == 3
    assert output.startswith("This plan MISSES the target")
    assert (pd.read_csv(out / "openings.csv").warning == "This plan misses its target.").all()
    assert "<h1>Opening plan that misses its target" in (out / "report.html").read_text()
    assert json.loads((out / "summary.json").read_text())["is_met"] is False
    assert ts.load_study(opens_late, openings=out / "openings.csv").openings
    assert command(f"plan {opens_late} --replications 10 --out met")[0] == 0
    assert "warning" not in pd.read_csv(tmp_path / "met/openings.csv")


def test_the_solver_prints_nothing(opens_late, capfd):
    (opens_late / "flights.csv").write_text(
        (opens_late / "flights.csv").read_text() + "XA 2,2026-03-14 20:00,180\n"
    )
    ts.plan(ts.load_study(opens_late), keep_hours=True, replications=10, workers=1)
    assert capfd.readouterr() == ("", "")


def test_a_plan_does_not_lose_those_who_come_too_late_to_wait_for_the_target(tmp_path):
    """Everyone comes 25 to 35 minutes before departure, so a wait within the target loses the flight."""
    terminal = checkpoint(servers=12)
    terminal["demand"]["show_up"] = {"percent_by_min": {25: 0, 35: 100}}
    study = study_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 08:00,150\n")
    result = ts.plan(study, target_min=45, target_share=0.3, replications=20)
    assert result.chosen["rule"] != "everything open"
    assert result.chosen["missed"] < result.everything_open["missed"] + 1


def test_days_without_everything_open_beside_them_count_as_the_ordinary_ones_with_it():
    """Day 0 is ordinary, and loses one more. Day 2 is off target, and its loss of 50 stands for no other."""
    beside = {day: Trial(None, None, None, missed, 100) for day, missed in ((0, 2), (2, 10))}
    is_off_target = np.array([False, False, True, False])
    assert more_missed(np.array([3, 7, 60, 0]), is_off_target, beside).tolist() == [1, 1, 50, 1]


def test_a_plan_names_its_scenario_and_the_stages_that_it_leaves_out(tmp_path):
    study = roomy(tmp_path, summer=[{"resize": "Desks", "servers": 1}])
    said = " ".join(findings(ts.plan(study, scenario="summer", kinds="security", replications=20)))
    assert "for the scenario 'summer'" in said
    assert "check-in as they are. The check-in stage misses its own target on 20 of" in said


@settings(max_examples=25)
@given(st.lists(st.integers(0, 2), min_size=7, max_size=7), st.integers(1, 3))
def test_the_program_covers_the_need_within_a_slot_or_two_of_trying_every_plan(needed, least_slots):
    needs = [Need(slot, np.ones((1, 1)), least) for slot, least in enumerate(needed)]
    task = integer_program.Task(needs, np.full((1, 7), 2), np.ones((1, 7)), [np.array([0])], np.empty(0))
    [[servers]] = integer_program.solve([task], least_slots, [])
    plans = product(*(range(least, 3) for least in needed))
    best = min(sum(plan) for plan in plans if shortest_opening(plan) >= least_slots)
    assert (servers >= needed).all()
    assert shortest_opening(servers) >= least_slots
    assert best <= servers.sum() <= best + 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--kind gate", "'gate' is no kind of desk or lane"),
        ("--max-staff lots", "'lots' is not a number"),
        ("--kind security --max-staff check-in=3", "names check-in, which is not planned"),
        ("--target-share 900", "--target-share must be between"),
        ("--target-wait 0", "--target-wait must be between"),
        ("--confidence 100%", "--confidence must be between"),
    ],
)
def test_bad_options_are_refused(command, options, message):
    status, _, errors = command(f"plan regional --out plan {options}")
    assert (status, message in errors) == (2, True)
