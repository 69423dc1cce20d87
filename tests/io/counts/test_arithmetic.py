"""One device's readings, events and running totals, as values by interval."""

from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terminal_sim.domain.clock import TimeBins
from terminal_sim.io.counts.binning import cut_off, events_by_interval, mean_by_interval, sum_by_interval
from terminal_sim.io.counts.running_totals import rises_by_interval, seem_running_totals

NAN = np.nan


def bins(size):
    return TimeBins(0, 100, size, ZoneInfo("UTC"))


def test_readings_are_averaged_and_an_interval_without_any_is_a_gap():
    means = mean_by_interval(np.array([5, 99, 200, 250]), np.array([4, 6, 7, NAN]), bins(3))
    np.testing.assert_equal(means, [5, NAN, 7])


def test_short_intervals_add_up_only_if_all_are_there():
    sums = sum_by_interval(np.array([0, 50, 100, 200, 250]), np.array([1, 2, 3, 4, NAN]), 50, bins(3))
    np.testing.assert_equal(sums, [3, NAN, NAN])


def test_an_interval_without_events_is_a_zero():
    assert list(events_by_interval(np.array([0, 0, 99, 200]), np.ones(4), bins(3))) == [3, 0, 1]


@pytest.mark.parametrize(
    ("moments_s", "is_cut"),
    [
        (range(300), [False, False, False]),
        (range(60, 300), [True, False, False]),
        (range(210), [False, False, True]),
        ([60, 110, 150, 210], [False, False, False]),
    ],
)
def test_a_log_is_cut_off_where_it_starts_or_ends_in_busy_traffic(moments_s, is_cut):
    assert list(cut_off(np.array(moments_s), bins(3))) == is_cut


@pytest.mark.parametrize(
    ("totals", "rises"),
    [
        ([500, 510, 530, 530, 570], [10, 20, 0, 40]),
        ([500, 510, 15, 45, 85], [10, 15, 30, 40]),
        ([500, 510, 0, 30, 70], [10, NAN, 30, 40]),
        ([500, 510, 508, 538, 578], [10, NAN, 30, 40]),
        ([500, 510, NAN, 560, 600], [10, NAN, NAN, 40]),
        ([500, 510, 0, 560, 600], [10, NAN, NAN, 40]),
        ([500, 510, 0, 0, 600], [10, NAN, NAN, NAN]),
        ([0, 200, 30, 260, 400], [200, 30, 230, 140]),
    ],
    ids=["plain", "reset", "read at a reset", "set back", "missed", "dropout", "long dropout", "early reset"],
)
def test_a_counters_rises_are_the_people_who_passed(totals, rises):
    np.testing.assert_equal(rises_by_interval(100 * np.arange(5), np.array(totals, float), bins(4)), rises)


@given(st.lists(st.integers(10, 140), min_size=20, max_size=40))
def test_a_steady_flow_is_found_whenever_its_counter_is_read(pauses_s):
    moments_s = np.cumsum(pauses_s)
    size = int(moments_s[-1] // 100) + 1
    rises = rises_by_interval(moments_s, 9000.0 + 2 * moments_s, bins(size))
    is_covered = (bins(size).starts_s >= moments_s[0]) & (bins(size).starts_s + 100 <= moments_s[-1])
    np.testing.assert_allclose(rises, np.where(is_covered, 200, NAN))


def test_totals_that_start_again_each_day_are_told_from_the_counts_of_those_days():
    day = np.array([0, 0, 5, 90, 300, 280, 150, 170, 120, 200, 60, 10.0])
    assert seem_running_totals([np.tile(day.cumsum(), 3)])
    assert not seem_running_totals([np.tile(day, 3)])
    assert not seem_running_totals([np.zeros(20)])
