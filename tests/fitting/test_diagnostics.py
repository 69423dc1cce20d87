"""What a calibration says about itself."""

import numpy as np
import pandas as pd
import pytest

import terminal_sim as ts
from terminal_sim.report.findings import findings


def calibrated_on(table, study, folder, **settings):
    table.to_csv(folder / "counts.csv", index=False)
    return ts.calibrate(study, ts.read_counts(folder / "counts.csv", study), **{"budget": 250} | settings)


def test_honest_counts_hold_on_held_out_time_and_raise_no_warning(tmp_path, study):
    calibration = calibrated_on(ts.run(study, rewards="paper", seed=3).occupancy, study, tmp_path, budget=400)
    test, counts = calibration.held_out, calibration.observed[0]
    assert test.delta_q < 1.3 * test.noise_floor
    (start_s, end_s), starts_s = test.spans_s[0], counts.bins.starts_s
    share = counts.values[:, (start_s <= starts_s) & (starts_s < end_s)].sum() / counts.values.sum()
    assert share == pytest.approx(0.2, abs=0.04)
    assert calibration.out_of_reach.empty
    html = (ts.save(calibration, tmp_path / "fit") / "report.html").read_text()
    assert f"the fit holds. Its error there is {test.delta_q / test.noise_floor:.2f} times" in html
    assert f"On held-out time it is {test.delta_q:,.0f}" in html
    assert "cannot produce" not in html


def test_counts_that_no_candidate_can_produce_are_named_by_area_and_time(tmp_path, study):
    counts = ts.run(study, rewards="paper", seed=3).occupancy
    counts.loc[
        (counts.area == "Cafe") & counts.time.between("2026-03-14 05:00", "2026-03-14 05:25"), "occupancy"
    ] = 70
    counts.loc[
        (counts.area == "Pier") & counts.time.between("2026-03-14 07:00", "2026-03-14 07:25"), "occupancy"
    ] = 0
    counts.loc[(counts.area == "Gate") & (counts.time.dt.hour == 4), "occupancy"] += 4  # cleaners: no alarm
    calibration = calibrated_on(counts, study, tmp_path)
    found = calibration.out_of_reach.set_index("area")
    assert found[["start", "end"]].map(lambda time: f"{time:%H:%M}").T.to_dict("list") == {
        "Cafe": ["05:00", "05:30"],
        "Pier": ["07:00", "07:30"],
    }
    said = " ".join(findings(calibration))
    assert "Cafe from 05:00 to 05:30 on 2026-03-14 (occupancy 70, where the most" in said
    assert "Pier from 07:00 to 07:30 on 2026-03-14 (occupancy 0, where the least" in said
    out = ts.save(calibration, tmp_path / "fit")
    assert "Counts that the model cannot produce" in (out / "report.html").read_text()
    assert set(pd.read_csv(out / "out_of_reach.csv").area) == {"Cafe", "Pier"}


def test_what_changes_in_the_held_out_time_alone_fails_that_test_and_no_other(tmp_path, study):
    counts = ts.run(study, seed=3).occupancy
    start_s, end_s = calibrated_on(counts, study, tmp_path, budget=50).held_out.spans_s[0]
    is_held_out = counts.time.between(*pd.to_datetime([start_s, end_s - 1], unit="s"))
    counts.loc[is_held_out & (counts.area == "Desks"), "occupancy"] += 40
    counts.loc[is_held_out & (counts.area == "Pier"), "occupancy"] -= 40
    assert "the fit does not hold" in " ".join(findings(calibrated_on(counts, study, tmp_path)))


def test_counts_at_the_lanes_determine_the_choice_of_lane_and_not_who_eats(tmp_path, study):
    rewards = ts.run(study).rewards
    rewards.loc[rewards.action == "South", "mu"] += 3
    rewards.to_csv(tmp_path / "truth.csv", index=False)
    counts = ts.run(study, rewards=tmp_path / "truth.csv", seed=3, interval_min=30).throughput.query(
        "area in ['North', 'South']"
    )
    calibration = calibrated_on(counts, study, tmp_path, demand="assume")
    determined = calibration.behaviour.set_index(["kind", "facility"]).determined
    assert determined[determined].index.tolist() == [("security", "North"), ("security", "South")]
    said = " ".join(findings(calibration))
    assert "determined how many take security at North, South" in said
    assert "did not determine how many stop to eat" in said


def test_a_method_without_an_ensemble_claims_nothing_as_determined(calibrated):
    calibration = ts.calibrate(calibrated[1].study, calibrated[1].observed, budget=60, method="random")
    assert not calibration.behaviour.determined.any()
    assert "gives one answer and no range" in findings(calibration)[-1]


def test_a_single_interval_leaves_nothing_to_hold_out(tmp_path, study):
    counts = ts.run(study, interval_min=60).occupancy
    counts = counts[counts.time.dt.hour == 7]
    counts.to_csv(tmp_path / "one.csv", index=False)
    calibration = ts.calibrate(study, ts.read_counts(tmp_path / "one.csv", study, interval_min=60), budget=50)
    assert calibration.held_out is None
    assert np.isfinite(calibration.delta_q)
    assert "too few to keep any hours back" in " ".join(findings(calibration))
