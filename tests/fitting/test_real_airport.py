"""BWI's real counts, if BWI_DATA names their folder. They are not part of the project."""

import os
from pathlib import Path

import pytest
from builders import by_area

import terminal_sim as ts

DATA = Path(os.environ.get("BWI_DATA", ""))

pytestmark = pytest.mark.skipif("BWI_DATA" not in os.environ, reason="BWI_DATA is not set")


def bwi(first_day, last_day):
    return ts.load_study("bwi", flights=DATA / "flights.csv", first_day=first_day, last_day=last_day)


@pytest.fixture(scope="module")
def calibration():
    study = bwi("2021-08-02", "2021-09-26")
    counts = ts.read_counts(DATA / "counts.csv", study, measure="throughput", missing="closed")
    return ts.calibrate(study, counts, budget=200)


def test_passengers_per_seat_are_those_of_the_raw_totals(calibration):
    counted = calibration.observed[0].to_frame()
    counted = counted.groupby(counted.area == "D/E Checkpoint").throughput.sum()
    for fit, total in zip(calibration.demand_fits, counted, strict=True):
        assert fit.per_seat == pytest.approx(
            total / sum(flight.seats for flight in fit.catchment.flights), rel=0.01
        )


def test_with_c_closed_the_wait_at_b_rises_and_recovers_and_d_e_is_unchanged(calibration):
    result = ts.whatif(
        bwi("2021-10-04", "2021-10-04"), "c-closed-morning", fit=calibration.fit, replications=10
    )
    before, after = result.baseline, result.runs["c-closed-morning"]
    started_s = after.visits().query("facility == 'C Checkpoint'").started_s
    assert not started_s.between(6 * 3600, 8 * 3600, inclusive="left").any()
    rise = (by_area(after.wait) - by_area(before.wait))["B Checkpoint"]
    assert rise.between_time("06:00", "08:00").max() > 1
    assert rise.between_time("10:00", "23:00").abs().max() < 0.5
    assert (
        not result.figures("c-closed-morning")
        .loc["D/E Checkpoint", ["difference", "low", "high"]]
        .any()
        .any()
    )
