"""A sensor's errors, applied and estimated."""

from zoneinfo import ZoneInfo

import numpy as np
import pytest

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.sensor_errors import ReadingNoise, SensorError
from terminal_sim.sensors.errors import as_read, estimate_noise, find_spikes, spike_noise


def counts_of(values, measure="occupancy", interval_min=15):
    values = np.array([values], float)
    bins = TimeBins(0, 60 * interval_min, values.size, ZoneInfo("UTC"))
    return Counts("counts", measure, bins, ("Hall",), values, np.zeros(values.shape, bool))


def read(true, error, measure="occupancy"):
    counts = counts_of(true, measure)
    return as_read(counts.values, counts, {(measure, "Hall"): error}, np.random.default_rng(0))[0]


@pytest.mark.parametrize(("measure", "expected"), [("occupancy", [8, 58]), ("throughput", [2, 52])])
def test_a_reading_is_a_share_plus_a_background_which_for_throughput_is_hourly(measure, expected):
    assert read([0, 100], SensorError(share=0.5, background=8), measure).tolist() == expected


def test_noise_keeps_the_mean_and_has_its_variance():
    readings = read(np.full(20_000, 100), SensorError(noise=ReadingNoise(counting=0.5, relative_sd=0.1)))
    assert (readings.mean(), readings.var()) == pytest.approx((100, 50 + 100), rel=0.03)


def test_simulated_readings_have_no_spikes_that_chance_could_put_into_an_interval():
    readings = read(np.ones(20_000), SensorError(noise=ReadingNoise(spike_share=0.02, spike=60)))
    assert set(readings) == {1}


def test_a_lone_wild_wait_is_a_spike_and_a_queue_that_builds_up_is_none():
    waits = np.ones(400)
    waits[100:107] = [4, 12, 30, 60, 45, 30, 15]
    waits[[200, 399]] = 60
    waits[[199, 201]] = np.nan
    counts = counts_of(waits, "wait")
    assert np.flatnonzero(find_spikes(counts)).tolist() == [200, 399]
    assert spike_noise(counts) == {"Hall": ReadingNoise(spike_share=2 / 398, spike=60)}


def test_one_bad_hour_is_no_spike():
    assert not find_spikes(counts_of([2] * 80 + [3, 25, 7] + [2] * 80, "wait", interval_min=60)).any()


def test_the_usual_bursts_of_a_gate_are_no_spikes():
    assert not find_spikes(counts_of(np.tile([0, 0, 0, 0, 0, 150], 20), "throughput")).any()


@pytest.fixture
def runs():
    """[run, area, interval]: Poisson counts around a curve from 5 to 405."""
    mean = 205 + 200 * np.sin(np.arange(3000) / 40)
    return np.random.default_rng(1).poisson(mean, (21, 1, len(mean))).astype(float)


def test_the_noise_of_seeing_each_person_by_chance_is_the_binomials(runs):
    seen = np.random.default_rng(2).binomial(runs[0].astype(int), 0.3)
    noise = estimate_noise([(seen, 0.3 * runs[1:])])
    assert noise.counting + noise.relative_sd**2 * seen.mean() == pytest.approx(1 - 0.3, rel=0.15)


def test_relative_noise_is_found(runs):
    noisy = runs[0] * np.random.default_rng(2).lognormal(0, 0.15, runs[0].shape)
    assert estimate_noise([(noisy, runs[1:])]).relative_sd == pytest.approx(0.15, abs=0.02)


def test_a_slow_misfit_is_not_taken_for_noise(runs):
    assert estimate_noise([(runs[0] + np.linspace(0, 80, 3000), runs[1:])]) == ReadingNoise()


def waits(rng, runs):
    """[run, area, interval]: a minute's offset all day, and a queue of any length in one interval of five."""
    queues = rng.lognormal(0, 1.5, (runs, 2, 36)) * (np.arange(36) // 7 == 2)
    return 1 + queues + rng.exponential(0.03, queues.shape)


@pytest.mark.parametrize("seed", range(10))
def test_the_noise_of_quiet_waits_shows_beside_a_few_long_queues(seed):
    rng = np.random.default_rng(seed)
    true, *runs = waits(rng, 17)
    noise = estimate_noise([(true + rng.normal(0, 0.15, true.shape), np.array(runs))])
    assert 0.1 < np.sqrt(noise.counting + noise.relative_sd**2) < 0.25
    assert estimate_noise([(true, np.array(runs))]) == ReadingNoise()


def test_a_sensor_that_is_known_to_be_noisy_gets_the_noise_that_is_too_slight_to_prove():
    rng = np.random.default_rng(0)
    true, *runs = rng.normal(1, 0.1, (17, 1, 100))
    compared = [(true + rng.normal(0, 0.08, true.shape), np.array(runs))]
    assert estimate_noise(compared) == ReadingNoise()
    noise = estimate_noise(compared, is_noisy=True)
    assert np.sqrt(noise.counting + noise.relative_sd**2) == pytest.approx(0.08, abs=0.04)
