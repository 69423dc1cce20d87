"""What a sensor reads of a run, with and without noise."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pytest

import terminal_sim as ts
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.demand import CountError
from terminal_sim.sensors.noise import SensorNoise
from terminal_sim.sensors.sensor import Sensor


@pytest.fixture
def measures(study):
    return ts.run(study, interval_min=60).mean


def readings(study, measures, noise, measure="throughput"):
    """Returns [draw, (South, North), hour]."""
    blank = np.zeros((2, measures.bins.size))
    counts = Counts("counts", measure, measures.bins, ("South", "North"), blank, blank > 0)
    sensor, rng = Sensor(study, counts, noise), np.random.default_rng(0)
    return np.array([sensor.read(measures, rng) for _ in range(2000)])


def true_values(measures, measure="throughput"):
    return measures.of(measure)[[measures.areas.index("South"), measures.areas.index("North")]]


def test_varying_shares_move_passengers_between_areas_and_leave_their_total(study, measures):
    errors = {"North": CountError(day_sd=0.3), "South": CountError(hour_sd=0.4), "Gone": CountError(day_sd=1)}
    read = readings(study, measures, SensorNoise(shares=[errors, {"Gone": CountError(day_sd=1)}]))
    true = true_values(measures)
    busiest = true.min(axis=0).argmax()
    assert np.allclose(read.sum(axis=1), true.sum(axis=0))
    assert np.log(read[:, 0, busiest] / read[:, 1, busiest]).std() == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize(("step_h", "expected_sd"), [(1, 0.2), (24, 0.2 / 24**0.5)])
def test_each_day_has_its_own_errors_and_a_long_interval_their_mean(measures, step_h, expected_sd):
    bins = TimeBins(0, 3600 * step_h, 500 * 24 // step_h, ZoneInfo("UTC"))
    steady = replace(measures, bins=bins, areas=("North", "South"), throughput=np.ones((2, bins.size)))
    noise = SensorNoise(shares=[{"North": CountError(hour_sd=0.2), "South": CountError()}])
    north, south = noise.added_to(steady, np.random.default_rng(0)).throughput
    at_midnight = (north / south)[bins.hours == 0]
    assert at_midnight.std() == pytest.approx(expected_sd, rel=0.1)


def test_unscheduled_people_add_their_hourly_mean_to_throughput_and_nothing_to_waits(study, measures):
    noise = SensorNoise(unscheduled={"South": [10.0] * 24})
    added = readings(study, measures, noise) - true_values(measures)
    assert added.mean(axis=(0, 2)) == pytest.approx([10, 0], abs=0.4)
    assert (readings(study, measures, noise, "wait") == true_values(measures, "wait")).all()
