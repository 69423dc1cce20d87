"""What a sensor reads of a run, with and without noise."""

import numpy as np
import pytest

import terminal_sim as ts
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


def test_relative_noise_keeps_the_mean_and_has_its_spread_in_its_own_area_alone(study, measures):
    read = readings(study, measures, SensorNoise(relative={"North": CountError(day_sd=0.2)}))
    south, north = true_values(measures)
    factors = read[:, 1].sum(axis=1) / north.sum()
    assert (read[:, 0] == south).all()
    assert (factors.mean(), np.log(factors).std()) == pytest.approx((1, 0.2), abs=0.015)


def test_unscheduled_people_add_their_hourly_mean_to_throughput_and_nothing_to_waits(study, measures):
    noise = SensorNoise(unscheduled={"South": [10.0] * 24})
    added = readings(study, measures, noise) - true_values(measures)
    assert added.mean(axis=(0, 2)) == pytest.approx([10, 0], abs=0.4)
    assert (readings(study, measures, noise, "wait") == true_values(measures, "wait")).all()
