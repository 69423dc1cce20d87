"""The demand fit, on counts whose demand we set."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from builders import by_area, small, study_of, write_study

import terminal_sim as ts
from terminal_sim.fitting.demand.catchments import find_catchments
from terminal_sim.fitting.four_week_mean import split
from terminal_sim.report.findings import findings

DAYS = [date(2026, 3, 2) + timedelta(number) for number in range(28)]


def roomy(**changes):
    terminal = small(**changes)
    for facility in terminal["facilities"]:
        facility["servers"] = 200
    terminal["facilities"].pop()  # no meal, so nothing but show-up decides when people reach security
    return terminal


def schedule(load_factor=lambda day: ""):
    rows = (f"X{hour},{day} {hour}:10,900,{load_factor(day)}" for day in DAYS for hour in (7, 12, 17))
    return "\n".join(["flight,std,seats,load_factor", *rows])


def fitted(folder, load_factor, areas=("North", "South"), **options):
    truth = study_of(
        folder / "truth", roomy(demand={"show_up": {"median_min": 70, "spread": 0.25}}), schedule(load_factor)
    )
    counted = ts.run(truth, interval_min=30, seed=3).throughput
    counted[counted.area.isin(areas)].to_csv(folder / "counts.csv", index=False)
    study = study_of(folder / "study", roomy(), schedule())
    return ts.calibrate(study, ts.read_counts(folder / "counts.csv", study), budget=50, **options)


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("steady"), lambda day: 0.4 if day.weekday() == 1 else 0.6)


@pytest.fixture(scope="module")
def restless(tmp_path_factory):
    levels = dict(zip(DAYS, 0.5 * np.exp(0.2 * np.random.default_rng(1).normal(size=28)), strict=True))
    return fitted(tmp_path_factory.mktemp("restless"), levels.get), np.log([*levels.values()]).std(ddof=1)


def test_it_recovers_passengers_per_seat_by_weekday_and_the_show_up_curve(steady):
    demand = steady.fit.demand[""]
    for hour in (7, 12, 17):
        assert [day[hour] for day in demand.per_seat] == pytest.approx(
            [0.6, 0.4, 0.6, 0.6, 0.6, 0.6, 0.6], abs=0.035
        )
        assert demand.median_min[hour] == pytest.approx(70, abs=1.5)
        assert demand.spread[hour] == pytest.approx(0.25, abs=0.02)
    assert max(demand.error.day_sd, demand.error.hour_sd) < 0.04


def test_runs_with_the_stored_fit_give_the_counts_that_it_expects(tmp_path, steady):
    result = ts.run(steady.study, fit=ts.save(steady, tmp_path), interval_min=30, replications=10)
    simulated, expected = (
        by_area(result.throughput)[["North", "South"]].sum(axis=1),
        steady.demand_fits[0].expected,
    )
    assert np.abs(simulated - expected).sum() / expected.sum() < 0.04


def test_the_error_that_is_left_is_measured_and_widens_the_intervals(tmp_path, steady, restless):
    calibration, true_sd = restless
    assert calibration.fit.demand[""].error.day_sd == pytest.approx(true_sd, rel=0.25)
    write_study(tmp_path, roomy(), schedule(), shut=[{"close": "North"}])
    one_day = ts.load_study(tmp_path, first_day=DAYS[3], last_day=DAYS[3])

    def spread(fit):
        return np.log(
            [day.totals["passengers"] for day in ts.whatif(one_day, "shut", fit=fit).baseline.replications]
        ).std()

    assert spread(calibration.fit) == pytest.approx(true_sd, rel=0.35)
    assert spread(steady.fit) < 0.05


def test_a_gap_at_one_lane_is_not_taken_for_fewer_passengers(steady):
    """North is masked every other morning. Read as zeros, that would halve the lane's morning traffic."""
    counts = steady.observed[0]
    is_masked = (counts.bins.days.astype(int) % 2 == 0) & (counts.bins.hours < 9)
    values = counts.values.copy()
    values[counts.areas.index("North"), is_masked] = np.nan
    fit = ts.calibrate(steady.study, replace(counts, values=values), budget=50).fit
    demand = fit.demand[""]
    assert [day[7] for day in demand.per_seat] == pytest.approx([0.6, 0.4, *5 * [0.6]], abs=0.035)
    assert max(demand.error.day_sd, demand.error.hour_sd) < 0.04
    assert max(error.day_sd for error in fit.share_errors[0].values()) < 0.04


def test_shares_that_vary_are_stored_and_widen_the_lanes_intervals_but_not_their_totals(tmp_path, steady):
    counts = steady.observed[0]
    day_numbers = (counts.bins.days - counts.bins.days[0]).astype(int)
    weights = counts.values * np.random.default_rng(0).lognormal(0, 0.4, (2, 29))[:, day_numbers]
    values = weights / weights.sum(axis=0).clip(min=1e-9) * counts.values.sum(axis=0)
    varying = replace(counts, values=values.round())
    earlier, later = split(varying, counts.bins.starts_s[day_numbers == 14][0])
    fit = ts.load_fit(ts.save(ts.calibrate(steady.study, earlier, budget=50), tmp_path))
    fit = replace(fit, ensemble=(fit.central,))  # so that no doubt about preferences widens the intervals

    def scores(fit):
        return ts.validate(steady.study, later, fit=fit, replications=19).accuracy.set_index("area")

    varied, fixed = scores(fit), scores(replace(fit, share_errors=()))
    assert fixed.coverage["North"] < 0.75
    assert varied.coverage["North"] == pytest.approx(0.9, abs=0.08)
    assert varied.width["(all security)"] == pytest.approx(fixed.width["(all security)"], rel=0.01)


def test_counts_of_only_one_lane_cannot_tell_demand(tmp_path):
    assert not fitted(tmp_path, lambda day: 0.6, ["North"]).fit.demand
    with pytest.raises(ts.InputError, match="throughput of every facility in a stage"):
        fitted(tmp_path, lambda day: 0.6, ["North"], demand="fit")


@pytest.mark.parametrize(("load_factor", "is_fitted"), [(0.835, False), (0.4, True)])
def test_a_single_day_calls_for_it_only_if_the_assumed_demand_is_wrong(
    tmp_path, study, load_factor, is_fitted
):
    truth = study_of(tmp_path, small(demand={"load_factor": load_factor}))
    counts = ts.read_counts(ts.save(ts.run(truth), tmp_path / "run") / "throughput.csv", study)
    assert bool(ts.calibrate(study, counts, budget=50).fit.demand) == is_fitted


@pytest.mark.parametrize(
    "spoil",
    [
        lambda c: c.assign(time=c.time + timedelta(hours=2)),
        lambda c: c.assign(throughput=c.throughput.sample(frac=1, random_state=0).to_numpy()),
    ],
)
def test_counts_that_the_schedule_cannot_explain_are_not_passed_off_as_noise(tmp_path, steady, spoil):
    spoil(steady.observed[0].to_frame()).to_csv(tmp_path / "counts.csv", index=False)
    spoilt = ts.calibrate(steady.study, ts.read_counts(tmp_path / "counts.csv", steady.study), budget=50)
    assert findings(spoilt)[0].startswith("The schedule does not explain the counts")
    assert findings(steady)[0].startswith("The fitted model reproduces the counts")


def test_a_flights_own_load_factor_is_scaled_against_the_one_that_the_fit_was_made_with(tmp_path, steady):
    edited = study_of(tmp_path, roomy(demand={"load_factor": 0.4}), schedule(lambda day: 0.835))
    assert ts.run(edited, fit=steady.fit).totals == ts.run(steady.study, fit=steady.fit).totals


def test_those_who_wait_for_the_lanes_to_open_are_not_taken_to_come_late(tmp_path):
    """Half of the 07:10 flight is there before 06:00, and is counted only then."""

    def opening_late(**changes):
        terminal = roomy(**changes)
        for lane in terminal["facilities"][1:3]:
            lane["open"] = [{"from": "06:00", "to": "22:00"}]
        return terminal

    curve = {"show_up": {"median_min": 75, "spread": 0.25}}
    truth = study_of(tmp_path / "truth", opening_late(demand=curve), schedule())
    counted = ts.run(truth, interval_min=30, seed=3).throughput
    counted[counted.area.isin(["North", "South"])].to_csv(tmp_path / "counts.csv", index=False)
    study = study_of(tmp_path / "study", opening_late(), schedule())
    fit = ts.calibrate(study, ts.read_counts(tmp_path / "counts.csv", study), budget=50).fit
    assert fit.demand[""].median_min[7] == pytest.approx(75, abs=4)
    assert ts.run(study, fit=fit).totals["security_wait_min"] == pytest.approx(
        ts.run(truth).totals["security_wait_min"], rel=0.2
    )


def test_more_counts_never_leave_a_zone_without_demand(tmp_path):
    """Everyone in zone B passes passport control, and nearly everyone in both zones passes security."""
    study = ts.load_study("regional")
    ts.run(study, interval_min=60).throughput.to_csv(tmp_path / "counts.csv", index=False)
    found = find_catchments(study, [ts.read_counts(tmp_path / "counts.csv", study)])
    assert [(catchment.stage, catchment.zones) for catchment in found] == [("security", ("A", "B"))]
