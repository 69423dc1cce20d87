import numpy as np
import pandas as pd
import pytest
from builders import by_area, small, study_of

import terminal_sim as ts

LANES = ["North", "South"]


def seconds(study, clock):
    return pd.Timestamp(f"2026-03-14 {clock}", tz=study.terminal.timezone).timestamp() - study.start_s


@pytest.fixture(scope="module")
def runs(shuangliu):
    return {
        name: ts.run(shuangliu, scenario=name, rewards="paper", replications=4)
        for name in shuangliu.scenarios
    }


def test_the_baseline_is_busy_but_stable(runs):
    totals = runs["baseline"].totals
    assert totals["passengers"] == pytest.approx(3000, rel=0.02)
    assert totals["missed"] < 3
    assert by_area(runs["baseline"].wait)[["Q2", "Q3"]].max().max() < 5
    served = by_area(runs["baseline"].throughput).rolling(12).sum()
    assert (
        served[["Q11", "Q12"]].sum(axis=1).max() * 150 / (24 * 3600) > 0.8
    )  # utilisation in the busiest hour
    assert served[["Q13", "Q14", "Q15", "Q16"]].sum(axis=1).max() * 25 / (7 * 3600) > 0.8


@pytest.mark.parametrize(("scenario", "areas"), [("q11-closed", ["Q11"]), ("q15-q16-closed", ["Q15", "Q16"])])
def test_a_closed_area_is_empty(runs, scenario, areas):
    assert (by_area(runs["baseline"].occupancy)[areas].max() > 3).all()
    assert not by_area(runs[scenario].occupancy)[areas].to_numpy().any()
    assert not by_area(runs[scenario].throughput)[areas].to_numpy().any()


def test_with_q11_closed_its_passengers_check_in_at_q12(runs):
    before, after = (runs[name].visits() for name in ("baseline", "q11-closed"))
    of_q11 = before[before.facility == "Q11"].passenger
    moved = after[after.passenger.isin(of_q11) & (after.kind == "check-in")]
    assert len(of_q11) > 300
    assert set(moved.passenger) == set(of_q11)
    assert set(moved.facility) == {"Q12"}
    assert moved.outcome.eq("served").mean() > 0.97
    assert runs["q11-closed"].totals["check-in_wait_min"] > runs["baseline"].totals["check-in_wait_min"] + 5


def test_with_q15_and_q16_closed_the_queue_spreads_over_the_other_lanes(runs):
    before, after = runs["baseline"], runs["q15-q16-closed"]
    gained = by_area(after.throughput).sum() - by_area(before.throughput).sum()
    assert (gained[["Q13", "Q14"]] > 300).all()
    assert gained[["Q13", "Q14"]].sum() == pytest.approx(-gained[["Q15", "Q16"]].sum(), rel=0.02)
    peaks = by_area(after.wait)[["Q13", "Q14"]].max()
    assert peaks.min() > 10
    assert peaks.max() < 1.25 * peaks.min()


def test_nobody_is_lost_with_every_lane_shut(tmp_path):
    study = study_of(tmp_path, shut=[{"close": LANES}])
    result = ts.run(study, scenario="shut")
    totals, occupancy = result.totals, by_area(result.occupancy)
    assert totals["passengers"] == totals["missed"] == ts.run(study).totals["passengers"] > 200
    assert not occupancy[[*LANES, "Pier"]].to_numpy().any()
    assert occupancy["Hall"].max() > 150
    assert by_area(result.throughput)["Hall"].sum() == totals["passengers"]
    assert totals["security_wait_min"] > 60  # those who never got through count too


def test_those_still_queueing_count_as_inside_and_in_the_waits(tmp_path):
    model = ts.TerminalModel(study_of(tmp_path, shut=[{"close": LANES}]), scenario="shut")
    model.run_until(4.5 * 60)
    totals = model.totals()
    assert totals["inside"] == totals["passengers"] == len(model.agents) > 100
    assert totals["security_wait_min"] > 20


def test_at_a_closure_those_in_service_finish_and_those_waiting_go_elsewhere(tmp_path):
    terminal = small()
    for lane in terminal["facilities"][1:3]:
        lane["service_s"] = 70
    study = study_of(tmp_path, terminal, shut=[{"close": "North", "from": "06:45", "to": "07:15"}])
    visits = ts.run(study, scenario="shut").visits()
    north, start, end = visits[visits.facility == "North"], seconds(study, "06:45"), seconds(study, "07:15")
    assert not north.started_s.between(start, end, inclusive="left").any()
    assert ((north.started_s < start) & (north.served_s > start)).sum() == 1
    turned_away = north[north.left_s == start]
    assert len(turned_away) > 2
    assert set(turned_away.passenger) == set(
        visits.query("facility == 'South' and set_off_s == @start").passenger
    )
    waits = by_area(ts.run(study, scenario="shut").wait).between_time("06:45", "07:10")
    assert not waits["North"].any()  # also not through those who come over when it opens
    assert waits["South"].min() > 5
    # When it opens again, some of the other queue come over, and not all.
    changed = visits.query("facility == 'South' and left_s == @end")
    stayed = visits.query("facility == 'South' and joined_s < @end and left_s > @end")
    assert min(len(changed), len(stayed)) > 5


def test_those_who_wait_for_the_first_lane_to_open_keep_their_order_and_their_whole_wait(tmp_path):
    study = study_of(tmp_path, late=[{"close": "South"}, {"close": "North", "to": "06:30"}])
    lane = ts.run(study, scenario="late").visits().query("kind == 'security'")
    early = lane[lane.joined_s < seconds(study, "06:30")].set_index("passenger")
    served = lane[lane.started_s.notna()].set_index("passenger").loc[early.index]
    assert len(early) > 30
    assert list(served.sort_values("started_s").index) == list(early.sort_values("joined_s").index)
    walk_s = 30 / 1.36
    assert served.wait_s.to_numpy() == pytest.approx((served.started_s - early.joined_s - walk_s).to_numpy())


def test_a_full_queue_spills_into_the_enclosing_area(tmp_path):
    def occupancy(places):
        terminal = small()
        terminal["facilities"][0] |= {"servers": 3, "queue_places": places}
        return by_area(ts.run(study_of(tmp_path, terminal)).occupancy)

    tight, roomy = occupancy(10), occupancy(1000)
    assert tight["Desks"].max() == pytest.approx(3 + 10)
    assert roomy["Desks"].max() > 50
    assert tight["Hall"].to_numpy() == pytest.approx(roomy["Hall"].to_numpy())


def test_opening_hours_may_run_past_midnight_and_later_windows_win(tmp_path):
    terminal = small()
    terminal["facilities"][1]["open"] = [
        {"from": "22:00", "to": "07:00"},
        {"from": "2026-03-14 06:00", "to": "2026-03-14 06:30", "servers": 0},
    ]
    study = study_of(tmp_path, terminal)
    started = ts.run(study).visits().query("facility == 'North'").started_s.dropna()
    bounds = [0, *(seconds(study, clock) for clock in ("06:00", "06:30", "07:00")), 1e6]
    assert list(np.histogram(started, bounds)[0] > 0) == [True, False, True, False]


def test_resizing_keeps_the_opening_hours(tmp_path):
    terminal = small()
    terminal["facilities"][0]["open"] = [{"from": "06:30"}]
    study = study_of(tmp_path, terminal, fewer=[{"resize": "Desks", "servers": 6}])
    before, after = ts.run(study), ts.run(study, scenario="fewer")
    assert after.visits().query("facility == 'Desks'").started_s.min() >= seconds(study, "06:30")
    assert after.totals["check-in_wait_min"] > before.totals["check-in_wait_min"] + 3
