import numpy as np
import pytest
from builders import study_of

import terminal_sim as ts
from terminal_sim.metrics.intervals import interval_90


def test_a_scenario_that_changes_nothing_differs_by_exactly_nothing(study):
    comparison = ts.whatif(study, "baseline", replications=5).comparison
    assert comparison.baseline.max() > 100
    assert not comparison[["difference", "low", "high"]].any().any()


def test_the_interval_holds_nine_in_ten_fresh_paired_differences(tmp_path):
    study = study_of(tmp_path, north=[{"close": "North"}])
    row = ts.whatif(study, "north", replications=200).figures("north").loc["(terminal)", "security_wait_min"]
    before, after = (
        ts.run(study, scenario=name, replications=400, seed=1).replications for name in ("baseline", "north")
    )
    fresh = np.array(
        [
            b.totals["security_wait_min"] - a.totals["security_wait_min"]
            for a, b in zip(before, after, strict=True)
        ]
    )
    assert np.mean((row.low <= fresh) & (fresh <= row.high)) == pytest.approx(0.9, abs=0.05)
    assert row.difference == pytest.approx(fresh.mean(), rel=0.15)
    assert row.difference == pytest.approx(row.value - row.baseline)


def test_intervals_from_few_samples_are_not_too_narrow():
    rng = np.random.default_rng(0)
    low, high = interval_90(rng.exponential(size=(20, 20_000)))
    fresh = rng.exponential(size=20_000)
    assert np.mean((low <= fresh) & (fresh <= high)) == pytest.approx(0.9, abs=0.01)


def test_an_interval_leaves_out_the_days_without_a_figure_and_is_otherwise_numpys():
    rng = np.random.default_rng(0)
    samples = np.where(rng.random((60, 8)) < np.linspace(0, 0.9, 8), np.nan, rng.normal(size=(60, 8)))
    expected = np.nanquantile(samples, [0.05, 0.95], axis=0, method="weibull")
    assert np.array(interval_90(samples)) == pytest.approx(expected)
    assert np.isnan(interval_90(np.full(5, np.nan))).all()


def test_doubt_about_the_fit_widens_the_interval(calibrated):
    folder, calibration = calibrated

    def spread(**preferences):
        runs = ts.whatif(calibration.study, "north", replications=100, **preferences).baseline.replications
        return np.std([run.measures.throughput[run.measures.areas.index("North")].sum() for run in runs])

    assert spread(fit=calibration.fit) > 1.15 * spread(rewards=folder / "fit/rewards.csv")


def test_a_scenario_with_too_many_passengers_is_refused_before_the_baseline_is_run(tmp_path, monkeypatch):
    monkeypatch.setattr("terminal_sim.engine.simulator.MOST_AT_ONCE", 400)
    monkeypatch.setattr("terminal_sim.engine.simulator.Simulator.in_chunks", None)
    with pytest.raises(ts.InputError, match="passengers in one day"):
        ts.whatif(study_of(tmp_path, busy=[{"grow": "100%"}]), "busy")


def test_a_scenario_dated_outside_the_period_is_pointed_out(tmp_path):
    study = study_of(tmp_path, old=[{"close": "North", "from": "2025-03-14 06:00", "to": "2025-03-14 08:00"}])
    assert any(
        "'old' changes nothing in the period" in n for n in ts.whatif(study, "old", replications=2).notices
    )
