"""The variation of areas' shares, on counts that are drawn with a known one."""

from zoneinfo import ZoneInfo

import numpy as np
import pytest

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.demand import CountError
from terminal_sim.fitting.demand.shares import share_errors

DAYS = 200
BINS = TimeBins(0, 3600, 24 * DAYS, ZoneInfo("UTC"))


def drawn(usual, day_sd=0.0, hour_sd=0.0, people=1000):
    """Returns counts by [area, hour], whose total varies by 30% from day to day."""
    rng = np.random.default_rng(0)
    shape = (DAYS, 24, len(usual))
    logs = day_sd * rng.normal(size=(DAYS, 1, len(usual))) + hour_sd * rng.normal(size=shape)
    weights = usual * np.exp(logs)
    totals = people * rng.lognormal(0, 0.3, (DAYS, 1, 1))
    counts = rng.poisson(totals * weights / weights.sum(axis=2, keepdims=True))
    return counts.reshape(-1, len(usual)).T.astype(float)


def sds(counts, bins=BINS):
    """Returns the areas' errors per day, and those per hour."""
    return np.array([(error.day_sd, error.hour_sd) for error in share_errors(bins, counts)]).T


def test_each_areas_own_errors_per_day_and_per_hour_are_recovered():
    true_day_sd, true_hour_sd = np.array([0.1, 0.2, 0.3]), np.array([0.3, 0.2, 0.1])
    day_sd, hour_sd = sds(drawn([0.3, 0.3, 0.4], true_day_sd, true_hour_sd))
    assert day_sd == pytest.approx(true_day_sd, abs=0.04)
    assert hour_sd == pytest.approx(true_hour_sd, abs=0.03)


def test_two_areas_split_the_variance_of_their_ratio():
    _, hour_sd = sds(drawn([0.2, 0.8], hour_sd=np.array([0.3, 0])))
    assert hour_sd == pytest.approx([0.3 / 2**0.5] * 2, abs=0.02)


def test_chance_and_the_totals_error_are_not_taken_for_varying_shares():
    """With 40 people an hour, chance alone moves an area's count by 20 to 35%."""
    assert sds(drawn([0.2, 0.3, 0.5], people=40)).max() < 0.06


def test_neither_are_closures_and_gaps():
    counts = drawn([0.2, 0.3, 0.5])
    day_numbers = np.arange(BINS.size) // 24
    counts[0, day_numbers % 3 == 0] = 0
    counts[1, day_numbers % 5 == 0] = np.nan
    assert sds(counts).max() < 0.02


def test_an_hour_that_varies_more_gets_its_own_error():
    true_sd = np.where(np.arange(24) == 20, 0.3, 0.1)
    errors = share_errors(BINS, drawn([0.5, 0.5], hour_sd=true_sd[:, None]))
    assert errors[0].hourly_sd == pytest.approx(true_sd, rel=0.2)


def test_one_day_or_one_area_shows_no_variation():
    counts = drawn([0.5, 0.5], hour_sd=0.3)
    assert share_errors(TimeBins(0, 3600, 24, BINS.zone), counts[:, :24]) == [CountError()] * 2
    assert share_errors(BINS, counts[:1]) == [CountError()]
