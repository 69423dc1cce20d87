"""A border hall with a hidden pace, whose hourly waits are all that a calibration sees."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from builders import DAY, write_study

import terminal_sim as ts
from terminal_sim.domain.fitted_pace import with_paces
from terminal_sim.fitting.pace.variation import Residuals, variation_of
from terminal_sim.report.findings import findings

DAYS = 16
SLOW_HOURS = [1.3 if hour >= 12 else 1 for hour in range(24)]
TRUTH = {"service_s": 70, "pace": {"by_hour": SLOW_HOURS, "elasticity": 0.6, "at_servers": 6}}
GUESS = {"service_s": 50, "pace": "unknown"}


def border(booths):
    return {
        "name": "Border",
        "areas": [
            {"id": "Pier", "floor_m2": 3000, "x_m": 0, "y_m": 100},
            {"id": "Hall", "floor_m2": 3000, "x_m": 0, "y_m": 0, "waits_filed_under": "flight"},
        ],
        "links": [{"from": "Pier", "to": "Hall", "length_m": 100}],
        "facilities": [{"area": "Hall", "kind": "immigration", "servers": 6} | booths],
        "stages": [{"id": "immigration"}],
        "passenger_types": [{"id": "all", "stages": ["immigration"], "entrances": ["Pier"]}],
        "deboarding": {"per_door_min": 18},
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The true study, one with first guesses, the roster of both, and the true one's waits."""
    folder = tmp_path_factory.mktemp("border")
    rng = np.random.default_rng(0)
    hours = [DAY + timedelta(days=day, hours=hour) for day in range(DAYS) for hour in range(6, 18)]
    rows = [
        f"XA {n},{at + timedelta(minutes=int(rng.integers(60)))},{rng.integers(80, 260)}"
        for n, at in enumerate(hours)
    ]
    for name, booths in (("true", TRUTH), ("guess", GUESS)):
        write_study(folder / name, border(booths), "\n".join(["flight,sta,passengers", *rows]))
    roster = [f"Hall,{at},{at + timedelta(hours=1)},{rng.integers(3, 7) + 3 * (at.hour < 9)}" for at in hours]
    (folder / "roster.csv").write_text("\n".join(["facility,start,end,servers", *roster]))
    waits = ts.run(load(folder, "true"), interval_min=60, seed=99).wait.query(
        "area == 'Hall' and wait_min > 0"
    )
    waits.assign(wait_min=waits.wait_min + 2).to_csv(folder / "waits.csv", index=False)
    return folder


def load(folder, name):
    return ts.load_study(folder / name, openings=folder / "roster.csv")


@pytest.fixture(scope="module")
def calibration(folder):
    study = load(folder, "guess")
    return ts.calibrate(study, ts.read_observed([folder / "waits.csv"], study))


def test_the_hidden_pace_and_the_sensors_offset_are_found(calibration):
    fitted = calibration.fit.paces.facilities["Hall"]
    pace = fitted.pace
    at_six_s = fitted.service_s * np.mean(pace.by_weekday) * (6 / pace.at_servers) ** (1 - pace.elasticity)
    assert at_six_s * np.mean(pace.by_hour[7:11]) == pytest.approx(70, rel=0.08)
    assert at_six_s * np.mean(pace.by_hour[13:17]) == pytest.approx(91, rel=0.08)
    assert pace.elasticity == pytest.approx(0.6, abs=0.12)
    assert calibration.sensors.background.item() == pytest.approx(2, abs=1)
    assert calibration.fit.paces.per_door_min is None  # the terminal file states it
    assert calibration.fit.warnings == ()


def test_a_stored_fit_predicts_what_more_booths_would_do(folder, calibration, tmp_path):
    ts.save(calibration, tmp_path / "fit")
    scenario = tmp_path / "more.yaml"
    scenario.write_text("changes: [{open: Hall, servers: 11}]")
    true = ts.run(load(folder, "true"), scenario=scenario).totals["immigration_wait_min"]
    fitted = ts.run(load(folder, "guess"), scenario=scenario, fit=tmp_path / "fit").totals[
        "immigration_wait_min"
    ]
    usual = ts.run(load(folder, "true")).totals["immigration_wait_min"]
    assert usual - fitted == pytest.approx(usual - true, rel=0.15)


def test_the_last_week_is_forecast_without_being_seen_and_the_report_says_so(calibration):
    [score] = calibration.accuracy.itertuples()
    assert score.wape < 0.5 * score.four_week_wape
    said = " ".join(findings(calibration))
    assert f"typically {calibration.pace_fit.errors.fit.item():.1f} minutes off" in said
    assert "no preferences to learn" in said


def test_without_a_roster_the_usual_booths_of_each_hour_are_open(folder, calibration):
    run = ts.run(ts.load_study(folder / "guess"), fit=calibration.fit)
    roster = pd.read_csv(folder / "roster.csv", parse_dates=["start"])
    usual = roster.servers[roster.start.dt.hour == 7].mean()
    assert set(run.hourly.query("time.dt.hour == 7").server_hours) == {round(usual)}
    assert any("no opening plan for Hall" in notice for notice in run.notices)
    model = ts.TerminalModel(ts.load_study(folder / "guess"), fit=calibration.fit)
    assert any(opening.servers == round(usual) for opening in model.study.openings)


def test_a_pace_that_the_terminal_file_states_is_not_overruled(folder, calibration):
    study = load(folder, "true")
    assert with_paces(study, calibration.fit.paces) is study


def test_an_hour_without_a_listed_flight_is_not_forecast_to_have_no_wait(folder, calibration, tmp_path):
    flights = pd.read_csv(folder / "guess/flights.csv", parse_dates=["sta"])
    flights.drop(index=100).to_csv(tmp_path / "flights.csv", index=False)
    study = ts.load_study(folder / "guess", flights=tmp_path / "flights.csv", openings=folder / "roster.csv")
    waits = ts.read_observed([folder / "waits.csv"], study)
    table = (
        ts.validate(study, waits, fit=calibration.fit, replications=10).forecast.set_index("time").forecast
    )
    hour = flights.sta[100].floor("h")
    others = table[table.index.hour == hour.hour].drop(hour)
    assert others.min() < table[hour] < others.max()


def test_waits_that_do_not_go_with_the_flights_fail_the_fit(folder, tmp_path):
    """They follow the clock alone, in a way that no queue could."""
    waits = pd.read_csv(folder / "waits.csv", parse_dates=["time"]).head(60)
    waits.assign(wait_min=np.where(waits.time.dt.hour % 2, 40, 3)).to_csv(tmp_path / "waits.csv", index=False)
    study = ts.load_study(folder / "guess", last_day=waits.time.max().date())
    calibration = ts.calibrate(study, ts.read_observed([tmp_path / "waits.csv"], study))
    assert calibration.fit.status == "failed"
    assert findings(calibration)[0].startswith("The schedule does not explain the waits at Hall")


def test_errors_are_told_apart_into_the_days_the_hours_and_the_sensors():
    rng = np.random.default_rng(1)
    days = np.repeat(np.arange(300), 12)
    slopes = np.zeros((len(days), 24))
    slopes[np.arange(len(days)), np.tile(np.arange(12), 300)] = rng.uniform(0, 40, len(days))
    simulated = rng.uniform(5, 30, len(days))
    paces = rng.normal(0, 0.12, 300)[days] + rng.normal(0, 0.2, len(days))
    errors = paces * slopes.sum(axis=1) + rng.normal(0, np.sqrt(0.5 * simulated))
    variation, noise = variation_of(Residuals(errors, simulated, days, slopes))
    assert (variation.day_sd, variation.hour_sd, noise.counting) == pytest.approx((0.12, 0.2, 0.5), rel=0.2)
