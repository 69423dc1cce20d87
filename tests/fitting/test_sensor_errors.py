"""A fit to counts from sensors that err, and to demand that is not as assumed."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.domain.counts import Counts
from terminal_sim.report.findings import findings

FLIGHTS = "flight,date,std,seats\n" + "".join(f"XA {n},2026-03-14,{8 + n:02}:00,200\n" for n in range(4))
SHARES = {"Hall": 0.3, "Desks": 0.45, "Cafe": 0.25, "North": 0.4, "South": 0.2, "Pier": 0.35, "Gate": 0.22}


def counted(study, measure="occupancy", interval_min=5, seed=3):
    day = ts.run(study, rewards="paper", seed=seed, interval_min=interval_min).mean
    values = day.of(measure)
    return Counts(measure, measure, day.bins, day.areas, values, np.zeros(values.shape, bool))


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("busy"), flights=FLIGHTS, north=[{"close": "North"}])


@pytest.fixture(scope="module")
def wifi(busy):
    """Each sensor sees its own share of the passengers, and four phones that belong to nobody."""
    exact = counted(busy)
    rng = np.random.default_rng(0)
    shares = np.array([[SHARES[area]] for area in exact.areas])
    seen = rng.binomial(exact.values.round().astype(int), shares) + rng.poisson(4, exact.values.shape)
    counts = replace(exact, values=seen.astype(float))
    return counts, ts.calibrate(busy, counts, budget=600)


def test_wifi_counts_tell_their_shares_and_backgrounds(wifi):
    calibration = wifi[1]
    sensors = calibration.sensors.set_index("area")
    for area in ("Pier", "Gate"):
        assert sensors.share[area] == pytest.approx(SHARES[area], rel=0.15)
    for area in ("Hall", "Pier", "Gate"):  # the hall's count also depends on preferences, so it tells less
        assert sensors.share_low[area] < SHARES[area] < sensors.share_high[area] < 2 * SHARES[area]
    assert sensors.background.to_numpy() == pytest.approx(4, abs=1.2)
    assert not calibration.verdict.warnings
    assert "and the fit blames the sensors" in " ".join(findings(calibration))


def test_trusting_wifi_counts_fails_and_says_what_to_do(busy, wifi):
    trusted = ts.calibrate(busy, wifi[0], budget=100, sensors="trust", demand="assume")
    assert not trusted.fit.sensors
    assert trusted.verdict.has_failed
    assert "calibrate with sensors set to 'fit'" in " ".join(findings(trusted))


def test_a_stored_fit_forecasts_what_the_sensors_read_and_runs_all_passengers(busy, wifi, tmp_path):
    counts, calibration = wifi
    folder = ts.save(calibration, tmp_path / "fit")
    assert ts.load_fit(folder).sensors == calibration.fit.sensors
    assert len(pd.read_csv(folder / "sensor_errors.csv")) == len(SHARES)
    assert "Share seen" in (folder / "report.html").read_text()
    assert json.loads((folder / "summary.json").read_text())["diffusion"]["gain"] >= 0
    accuracy = ts.validate(busy, counts, fit=folder, replications=19).accuracy
    assert accuracy.bias.abs().max() < 0.15
    assert 0.8 < accuracy.coverage.mean() < 0.98
    day = ts.run(busy, fit=folder)
    assert day.totals["passengers"] == ts.run(busy).totals["passengers"]
    assert "takes the sensors to see about" in " ".join(day.notices)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 11])  # in 2 and 11, someone dines very early
def test_exact_counts_get_no_unknowns_of_sensors_or_demand(busy, seed):
    observed = [counted(busy, measure, seed=seed) for measure in ("occupancy", "wait")]
    unknowns = ts.calibrate(busy, observed, budget=50, method="random", seed=seed).settings["unknowns"]
    assert (unknowns["sensors"], unknowns["demand"]) == (0, 0)


def test_fit_makes_every_share_and_background_unknown(busy):
    calibration = ts.calibrate(busy, counted(busy), budget=50, sensors="fit")
    assert calibration.settings["unknowns"]["sensors"] == 1 + 2 * len(SHARES)  # and their common level


def test_an_offset_and_a_spike_in_the_waits_are_not_taken_for_a_slow_lane(tmp_path):
    def with_lane(name, **lane):
        terminal = small()
        terminal["facilities"][1] |= lane
        return study_of(tmp_path / name, terminal, FLIGHTS)

    exact = counted(with_lane("true", service_s=45), "wait", interval_min=10)
    waits = exact.values[[exact.areas.index("North"), exact.areas.index("South")]] + 1
    waits[0, 3] = 60
    counts = replace(exact, areas=("North", "South"), values=waits, closed=np.zeros(waits.shape, bool))
    study = with_lane("guess", service_s=33, fit_service=True)
    calibration = ts.calibrate(study, [counted(with_lane("true", service_s=45)), counts], budget=600)
    (lane,) = calibration.service_times.itertuples()
    assert lane.low < 45 < lane.high
    assert 33 < lane.service_s < 50  # from the guess towards the truth, and not far past it
    sensors = calibration.sensors.query("measure == 'wait'")
    assert sensors.background.to_numpy() == pytest.approx(1, abs=0.15)
    assert sensors.spike.tolist() == [60, 0]
    assert "such as the walk through an empty queue" in " ".join(findings(calibration))


def test_occupancy_alone_tells_that_passengers_come_earlier_than_assumed(tmp_path):
    def with_show_up(median_min):
        terminal = small(demand={"show_up": {"median_min": median_min}})
        return study_of(tmp_path / str(median_min), terminal, FLIGHTS)

    study = with_show_up(95)
    calibration = ts.calibrate(study, counted(with_show_up(114)), budget=500)
    factors = calibration.demand_factors.set_index("factor").value
    assert factors.show_up == pytest.approx(114 / 95, abs=0.05)
    assert factors.passengers == pytest.approx(1, abs=0.07)
    stored = ts.save(calibration, tmp_path / "fit")
    earlier, assumed = (
        ts.run(study, fit=fit).visits().query("stage == 'check-in'") for fit in (stored, None)
    )
    assert assumed.set_off_s.median() - earlier.set_off_s.median() == pytest.approx(19 * 60, abs=7 * 60)
    corrected = with_show_up(114)
    day = ts.run(corrected, fit=stored)
    assert "whose factors on it are not used" in " ".join(day.notices)
    assert day.visits().set_off_s.min() == ts.run(corrected).visits().set_off_s.min()


def test_exact_occupancy_tells_a_load_factor_that_is_a_fifth_too_high(tmp_path, busy):
    emptier = study_of(tmp_path, small(demand={"load_factor": 0.67}), FLIGHTS)
    calibration = ts.calibrate(busy, counted(emptier), budget=300, method="eki")
    assert not calibration.settings["unknowns"]["sensors"]
    assert calibration.fit.demand_factors[0].passengers == pytest.approx(0.67 / 0.835, abs=0.07)


def test_an_unknown_mode_is_refused(busy):
    with pytest.raises(ts.InputError, match="must be auto, fit or trust"):
        ts.calibrate(busy, counted(busy), sensors="wifi")


@pytest.mark.parametrize("sensors", ["auto", "fit"])
@pytest.mark.parametrize("extreme", ["empty", "jammed", "shut", "one reading"])
def test_extreme_counts_give_a_verdict_and_sentences_without_gaps(tmp_path, extreme, sensors):
    changes = {"jammed": [{"resize": "Desks", "servers": 1}], "shut": [{"close": "security"}]}
    study = study_of(tmp_path / "study", **changes)
    day = ts.run(study, scenario=extreme if extreme in changes else None, interval_min=15).mean
    observed = []
    for measure in ("occupancy", "wait"):
        values = day.of(measure) * (extreme != "empty")
        if extreme == "one reading":
            values[:, np.arange(day.bins.size) != 14] = np.nan
        observed.append(Counts(measure, measure, day.bins, day.areas, values, np.zeros(values.shape, bool)))
    calibration = ts.calibrate(study, observed, budget=50, sensors=sensors, method="eki")
    said = " ".join(findings(calibration))
    assert "nan" not in said.split()
    assert bool(calibration.verdict.warnings) or extreme == "one reading", said
