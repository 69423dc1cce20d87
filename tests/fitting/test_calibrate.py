import json
import shutil

import numpy as np
import pandas as pd
import pytest
from builders import by_area, small, study_of

import terminal_sim as ts


def test_a_fit_predicts_a_closure_that_it_never_saw_better_than_the_prior(calibrated, true_floor):
    _, calibration = calibrated

    def occupancy(**preferences):
        return ts.run(
            calibration.study, scenario="north", replications=24, seed=9, **preferences
        ).mean.occupancy

    truth = occupancy(rewards="paper")
    assert np.linalg.norm(occupancy(fit=calibration.fit) - truth) < 0.7 * np.linalg.norm(occupancy() - truth)
    assert calibration.delta_q < 1.25 * true_floor
    assert calibration.history.simulations.iloc[-1] == 400


@pytest.mark.parametrize("method", ["dparmg", "cma"])
def test_a_fit_does_not_depend_on_the_workers(calibrated, method):
    _, calibration = calibrated
    alone, three = (
        ts.calibrate(calibration.study, calibration.observed, budget=60, method=method, workers=n)
        for n in (1, 3)
    )
    np.testing.assert_array_equal([t.mu for t in alone.fit.ensemble], [t.mu for t in three.fit.ensemble])
    pd.testing.assert_frame_equal(alone.behaviour, three.behaviour)


def test_several_files_with_their_own_measures_intervals_areas_and_gaps_are_fitted_together(tmp_path, study):
    rewards = ts.run(study).rewards
    rewards.loc[rewards.action == "South", "mu"] += 3
    rewards.loc[rewards.action == "Cafe", "mu"] += 4
    rewards.to_csv(tmp_path / "truth.csv", index=False)
    fine, coarse = (ts.run(study, rewards=tmp_path / "truth.csv", seed=4, interval_min=m) for m in (2, 20))
    fine.occupancy.query("area == 'Cafe'").sample(frac=0.7, random_state=0).to_csv(
        tmp_path / "a.csv", index=False
    )
    coarse.throughput.query("area == 'South'").to_csv(tmp_path / "b.csv", index=False)
    coarse.wait.query("area == 'South'").to_csv(tmp_path / "c.csv", index=False)
    counts = [ts.read_counts(tmp_path / f"{name}.csv", study) for name in "abc"]

    learned = ts.calibrate(study, counts, budget=400).behaviour.set_index(["kind", "facility"])
    visits = fine.visits()
    truth = {
        ("food", ""): visits.query("kind == 'food'").passenger.nunique() / visits.passenger.nunique(),
        ("security", "South"): visits.query("kind == 'security'").facility.eq("South").mean(),
    }
    for key, share in truth.items():
        row = learned.loc[key]
        # A 90% interval misses one time in ten, and a search's draws differ between processors.
        assert abs(share - (row.low + row.high) / 2) < 0.8 * (row.high - row.low)  # about 99%
        assert abs(row.share - share) < 0.5 * abs(row.prior_share - share)
        assert row.high - row.low < 0.6 * (row.prior_high - row.prior_low)


def test_closed_hours_are_simulated_as_closed(tmp_path):
    study = study_of(tmp_path, shut=[{"close": "North", "from": "06:30", "to": "07:30"}])
    counted = ts.run(study, scenario="shut", interval_min=30).throughput.query("area in ['North', 'South']")
    is_shut = (counted.area == "North") & counted.time.between("2026-03-14 06:30", "2026-03-14 07:00")
    counted[~is_shut].to_csv(tmp_path / "counts.csv", index=False)

    def served_while_shut(missing):
        counts = ts.read_counts(tmp_path / "counts.csv", study, missing=missing)
        observed, simulated = ts.calibrate(study, counts, budget=50).compared[0]
        return simulated[np.isnan(observed.values)].sum()

    assert served_while_shut("closed") <= 1  # whoever was in service
    assert served_while_shut("gap") > 10


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MOST_REWARD_ROWS", "preferences to learn"), ("MOST_SIMULATED_COUNTS", "Use fewer `days`")],
)
def test_a_calibration_past_a_limit_is_refused_before_its_search(
    calibrated, monkeypatch, tmp_path, limit, message
):
    monkeypatch.setattr(f"terminal_sim.fitting.limits.{limit}", 1000)
    with pytest.raises(ts.InputError, match=message):
        ts.calibrate(calibrated[1].study, calibrated[1].observed, log_folder=tmp_path / "log")
    assert not (tmp_path / "log").exists()


def test_a_stored_fit_gives_the_same_prediction(calibrated):
    folder, calibration = calibrated
    fresh, stored = (
        ts.whatif(calibration.study, "north", fit=fit, replications=5)
        for fit in (calibration.fit, folder / "fit")
    )
    pd.testing.assert_frame_equal(fresh.comparison, stored.comparison, check_exact=True)
    by_fit, by_file = (
        ts.run(calibration.study, fit=folder / "fit"),
        ts.run(calibration.study, rewards=folder / "fit/rewards.csv"),
    )
    pd.testing.assert_frame_equal(by_fit.occupancy, by_file.occupancy)


def test_a_fit_applies_to_a_terminal_with_a_new_lane_and_keeps_its_own_settings(tmp_path, calibrated):
    terminal = small(behaviour={"margin_min": 500})
    terminal["areas"].append({"id": "Side", "floor_m2": 50, "x_m": 0, "y_m": 0})
    terminal["links"] += [
        {"from": "Hall", "to": "Side", "length_m": 9},
        {"from": "Side", "to": "Pier", "length_m": 9, "one_way": True},
    ]
    terminal["facilities"].insert(0, {"id": "New", "area": "Side", "kind": "security", "servers": 1})
    result = ts.run(study_of(tmp_path, terminal), fit=calibrated[1].fit)
    mu = result.rewards.query("kind == 'security'").groupby("action").mu.agg(list)
    assert mu["New"] == pytest.approx(np.mean([mu["North"], mu["South"]], axis=0), abs=1e-5)
    assert by_area(result.occupancy)["Cafe"].max() > 0
    assert "lacks rewards for New" in result.notices[0]


def test_a_fit_that_shares_no_facility_is_refused(calibrated, shuangliu):
    with pytest.raises(ts.InputError, match="shares no facility with the terminal"):
        ts.run(shuangliu, fit=calibrated[0] / "fit")


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("fit.safetensors", lambda data: data[:-8], "is damaged"),
        ("fit.json", lambda data: data[:50], "is damaged"),
        ("fit.json", lambda data: json.dumps(json.loads(data) | {"format": 3}).encode(), "has format 3"),
    ],
)
def test_a_damaged_or_newer_fit_is_refused(tmp_path, calibrated, name, edit, message):
    copy = shutil.copytree(calibrated[0] / "fit", tmp_path / "fit")
    (copy / name).write_bytes(edit((copy / name).read_bytes()))
    with pytest.raises(ts.InputError, match=message):
        ts.load_fit(copy)
