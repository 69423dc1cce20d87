import json
from itertools import groupby, product

import numpy as np
import pytest
from builders import small, study_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import terminal_sim as ts
from terminal_sim.planning.staffing import shifts
from terminal_sim.planning.staffing.rules import Need, erlang_servers
from terminal_sim.report.findings import findings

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
    """One server fewer wherever several are open breaks it, and the constant plan needs far more."""
    folder, result, _ = planned
    fewer = result.openings.assign(servers=result.openings.servers - (result.openings.servers > 1))
    fewer.to_csv(folder / "fewer.csv", index=False)
    assert (
        ts.run(ts.load_study(folder, openings=folder / "fewer.csv"), replications=20).totals["runs_on_target"]
        < 0.7
    )
    assert (
        result.chosen["server_hours"] < 0.8 * result.rules.set_index("rule").loc["constant", "server_hours"]
    )


def test_every_lane_stays_open_for_the_least_opening_time(planned):
    assert min(shortest_opening(row) for row in planned[1].servers.to_numpy()) >= 4


def test_a_staff_cap_holds_and_a_target_out_of_reach_is_called_so(tmp_path):
    result = ts.plan(roomy(tmp_path), kinds="security", max_staff=1, replications=10)
    assert (result.is_met, result.servers.sum().max(), list(result.servers.index)) == (
        False,
        1,
        ["North", "South"],
    )
    assert "cannot be met" in findings(result)[0]
    assert "allow more staff" in findings(result)[0]


def test_a_scenarios_closure_is_planned_round_whatever_the_workers(tmp_path):
    study = roomy(tmp_path, shut=[{"close": "North", "from": "05:00", "to": "07:00"}])
    one, two = (
        ts.plan(study, scenario="shut", kinds="security", target_min=5, replications=20, workers=n)
        for n in (1, 2)
    )
    assert one.openings.equals(two.openings)
    assert one.is_met
    assert not one.servers.loc["North"][np.isin(one.slots.hours, (5, 6))].any()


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
    assert [f"{one.start:%H:%M}-{one.end:%H:%M}" for one in closed.itertuples()] == ["07:29-07:31"]
    assert result.is_met


def test_short_of_staff_every_stage_keeps_a_server(tmp_path):
    terminal = small()
    terminal["facilities"][1]["staff"] = terminal["facilities"][2]["staff"] = 5
    result = ts.plan(study_of(tmp_path, terminal), max_staff=7, replications=10)
    peak = result.servers.loc[:, np.isin(result.slots.hours, (6, 7))]
    assert (peak.loc["Desks"] == 2).all() and (peak.loc[["North", "South"]].sum() == 1).all()


def test_erlang_c_gives_the_textbook_staffing():
    """10 erlangs at 180 s: 13 agents answer 79.6% within 20 s, and 14 answer 88.8%."""
    assert [erlang_servers(10, 180, 20, share) for share in (0.79, 0.80, 0.88, 0.89)] == [13, 14, 14, 15]


@settings(max_examples=25)
@given(st.lists(st.integers(0, 2), min_size=7, max_size=7), st.integers(1, 3))
def test_shifts_cover_the_need_within_a_slot_or_two_of_trying_every_plan(needed, least_slots):
    need = Need(np.ones((1, 7)), sparse.eye_array(7, format="csr"), np.array(needed))
    [found] = shifts.solve(
        [shifts.Task([need], np.full((1, 7), 2), np.ones((1, 7)), np.empty(0))], least_slots, []
    )
    plans = product(*(range(least, 3) for least in needed))
    best = min(sum(plan) for plan in plans if shortest_opening(plan) >= least_slots)
    assert (found.servers[0] >= needed).all()
    assert shortest_opening(found.servers[0]) >= least_slots
    assert best <= found.servers.sum() <= best + 2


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
