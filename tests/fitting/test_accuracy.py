"""Forecasts of held-out weeks, and unknown service times, on counts whose truth is known."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.domain.flights import Cancellations
from terminal_sim.report.findings import findings

DAYS = [date(2026, 3, 2) + timedelta(number) for number in range(63)]


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """Nine weeks in which the seats change from day to day, and each day is 15% busier or quieter besides."""
    folder, rng = tmp_path_factory.mktemp("weeks"), np.random.default_rng(1)
    rows = [
        (day, hour, rng.integers(100, 300), 0.6 * np.exp(surprise))
        for day, surprise in zip(DAYS, rng.normal(0, 0.15, 63), strict=True)
        for hour in (8, 10, 12)
    ]
    terminal = small()
    for facility, servers in zip(terminal["facilities"], (30, 3, 3), strict=False):
        facility["servers"] = servers
    true = "flight,std,seats,load factor\n" + "".join(
        f"X{h},{d} {h}:00,{s},{min(1, lf)}\n" for d, h, s, lf in rows
    )
    served = ts.run(study_of(folder, terminal, true), interval_min=60, seed=31).throughput
    served.query("area in ('North', 'South')").to_csv(folder / "counts.csv", index=False)

    def period(first, last):
        study = ts.load_study(folder, first_day=DAYS[first], last_day=DAYS[last], skip="load factor")
        return study, ts.read_counts(folder / "counts.csv", study)

    return period, ts.calibrate(*period(0, 34), budget=50), served


def test_a_calibration_on_several_weeks_shows_its_held_out_error_beside_the_four_week_mean(weeks):
    _, calibration, served = weeks
    hourly = served.query("area in ('North', 'South')").groupby("time").throughput.sum()[: str(DAYS[34])]
    last, earlier = hourly[str(DAYS[28]) :], hourly[str(DAYS[0]) : str(DAYS[27])]
    rule = earlier.groupby([earlier.index.day_of_week, earlier.index.hour]).mean()
    errors = rule.reindex(list(zip(last.index.day_of_week, last.index.hour, strict=True))).to_numpy() - last
    total = calibration.accuracy.iloc[0]
    assert total.four_week_wape == pytest.approx(errors.abs().sum() / last.sum())
    assert total.wape < total.four_week_wape
    assert max(calibration.settings["sampled_days"]) < str(DAYS[28])
    assert "The mean of the last four weeks is" in " ".join(findings(calibration))


def test_the_test_never_sees_the_weeks_that_it_is_scored_on(weeks):
    period, calibration, _ = weeks
    study, counts = period(0, 34)
    counts.values[:, counts.bins.days >= np.datetime64(DAYS[28])] *= 2
    doubled = ts.calibrate(study, counts, budget=50)
    np.testing.assert_array_equal(doubled.forecasts[0].mean, calibration.forecasts[0].mean)
    np.testing.assert_array_equal(doubled.fit.central.mu, calibration.fit.central.mu)


def test_the_test_is_not_told_which_flights_were_cancelled(weeks):
    period, calibration, _ = weeks
    study, counts = period(0, 34)
    cancelled = replace(study, flights=study.flights[:-1], cancellations=Cancellations(study.flights[-1:]))
    tested = ts.calibrate(cancelled, counts, budget=50)
    np.testing.assert_array_equal(tested.forecasts[0].mean, calibration.forecasts[0].mean)
    assert "not told of the schedule's 1 cancellation" in " ".join(findings(tested))


def test_intervals_hold_about_nine_later_counts_in_ten(weeks, tmp_path):
    period, calibration, _ = weeks
    validation = ts.validate(*period(35, 62), fit=calibration.fit)
    assert 0.85 <= validation.accuracy.coverage[0] <= 0.97
    assert not validation.notices
    assert "Its ranges hold" in (ts.save(validation, tmp_path) / "report.html").read_text()


def test_a_runs_intervals_hold_the_spread_of_real_days_and_its_means_do_not(weeks):
    period, calibration, _ = weeks
    result = ts.run(period(40, 40)[0], fit=calibration.fit, replications=60, interval_min=1440)
    boarded = result.intervals.query("area == 'Gate' and measure == 'throughput'").iloc[0]
    assert (boarded.high - boarded.low) / boarded["mean"] == pytest.approx(2 * 1.645 * 0.16, rel=0.4)
    assert np.std([day.totals["boarded"] for day in result.replications]) < 0.06 * boarded["mean"]


def test_an_unknown_service_time_is_learned_from_waits_and_throughput_together(tmp_path):
    terminal, flights = small(), "flight,std,seats\nXA 1,2026-03-14 08:00,200\nXA 2,2026-03-14 08:30,200\n"
    terminal["facilities"][0] |= {"servers": 11, "service_s": 230}
    counted = ts.save(ts.run(study_of(tmp_path, terminal, flights), seed=8), tmp_path / "counted")
    terminal["facilities"][0]["service_s"] = "unknown"
    study = study_of(tmp_path, terminal, flights)
    observed = ts.read_observed([counted / "wait.csv", counted / "throughput.csv"], study)
    calibration = ts.calibrate(study, observed, budget=500, demand="assume")
    fitted = calibration.service_times.iloc[0]
    assert (fitted.first_guess_s, fitted.service_s) == (150, pytest.approx(230, rel=0.1))
    assert fitted.first_guess_s < fitted.low < 230 < fitted.high < 2 * fitted.low  # the prior has 3.7

    desks = ts.run(study, fit=ts.save(calibration, tmp_path / "fit"), replications=10).facilities.iloc[0]
    assert desks.stay_min == pytest.approx(fitted.service_s / 60, rel=0.03)
    assert "unknown and not fitted" in ts.run(study).notices[-1]
