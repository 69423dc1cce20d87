"""What it means when a device repeats one value for hours: it may be dead or stuck, or the value true.

A device that sees nobody is dead if people are missing: the schedule sends them, the device counts them
on other days, no peer counted them in its place, and the rest of the terminal goes on as usual. One that
repeats another value is stuck if chance cannot explain that. Without other days there is only suspicion.
"""

import math
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import HOUR_S, TimeBins
from terminal_sim.domain.counts import Measure
from terminal_sim.domain.study import Study
from terminal_sim.io.counts.devices import Device
from terminal_sim.io.counts.other_days import (
    FEWEST_DAYS_COMPARED,
    OtherDays,
    Readings,
    Totals,
    ordinary_limit,
)
from terminal_sim.io.counts.passengers_due import processes_inside

FLAT_S = 3 * HOUR_S
FLAT_INTERVALS = 3
AROUND_S = 4 * HOUR_S
"""So long before and after a stretch shows how busy the day was, and whether people were only held up."""
AS_EXPECTED_SHARE = 0.1
"""The belief that a day is as busy as expected weighs as much as this share of a stretch's people."""
LEAST_SHARE_OF_DAY = 0.1
"""A silence proves nothing unless this share of a day's passengers is due in it."""
SUSPECT_SHARE_OF_DAY = 0.25
FEWEST_PEOPLE = 30
"""Fewer people, or person-hours of occupancy, may stay away by chance."""
SHORTEST_WAIT_MIN = 1
"""A shorter usual wait may as well be zero."""
UPSET_SHARE = 0.25
"""A device shows an upset if it is off by this share of what was expected."""
RARE_SHARE = 0.05
"""A device is seldom idle if it is so on less than this share of its days, or in its waits."""
COMMON_SHARE = 0.25
"""A value is no fault if the device has it in this share of the same times on other days."""
CHANCE = 0.01
"""A device whose repeats are independent would seem stuck in at most this share of files."""


class Verdict(Enum):
    DEAD = auto()
    STUCK = auto()
    SHUT = auto()
    """The device usually sees people then, but the other devices do not show that it missed them."""
    SUSPECT = auto()
    """Passengers are due, and too few other days show what is usual."""


class FlatStretch(NamedTuple):
    device: Device
    intervals: slice
    value: float
    verdict: Verdict

    @property
    def is_faulty(self) -> bool:
        return self.verdict in (Verdict.DEAD, Verdict.STUCK)


def flat_stretches(
    values: dict[Device, np.ndarray], measure: Measure, bins: TimeBins, study: Study
) -> list[FlatStretch]:
    """Returns the flat stretches that are out of the ordinary, from each device's values by interval."""
    readings = Readings(values, measure, bins, study)
    return [
        FlatStretch(device, stretch, float(own[stretch.start]), verdict)
        for device, own in values.items()
        for stretch in _long_repeats(own, bins.step_s)
        if (verdict := _Evidence(readings, device, stretch).verdict())
    ]


def _long_repeats(values: np.ndarray, step_s: float) -> Iterator[slice]:
    """Yields the stretches that hold one value for long. Gaps neither end a stretch nor count toward it."""
    filled = np.flatnonzero(~np.isnan(values))
    edges = np.flatnonzero(np.diff(values[filled], prepend=np.nan, append=np.nan) != 0)
    is_long = np.diff(edges) >= max(FLAT_INTERVALS, FLAT_S / step_s)
    for first, end in zip(edges[:-1][is_long], edges[1:][is_long], strict=True):
        yield slice(int(filled[first]), int(filled[end - 1]) + 1)


class _Evidence:
    """What the schedule, the other days and the other devices say of one flat stretch."""

    def __init__(self, readings: Readings, device: Device, stretch: slice) -> None:
        self._readings = readings
        self._device = device
        self._stretch = stretch
        self._values = readings.values[device]
        self._terminal = readings.study.terminal
        self._is_wait = readings.measure == "wait"

    def verdict(self) -> Verdict | None:
        """Returns what the stretch means, or None if it is ordinary."""
        if self._values[self._stretch.start] > self._readings.when_empty(self._device):
            return self._verdict_on_repeats(Verdict.STUCK)
        if self._due_in(self._stretch) < self._share_of_day(LEAST_SHARE_OF_DAY):
            return None
        if self._is_wait and self._is_seldom_zero():
            return self._verdict_on_repeats(Verdict.DEAD)
        return self._verdict_on_silence()

    def _verdict_on_repeats(self, fault: Verdict) -> Verdict | None:
        if self._readings.measure == "throughput" and self._has_fixed_service_time():
            return None  # While there is a queue, as many are served in each interval.
        intervals = self._stretch.start + np.flatnonzero(~np.isnan(self._values[self._stretch]))
        elsewhere = np.append(self._values, np.nan)  # The last stands for all that lies outside the file.
        elsewhere[self._stretch] = np.nan
        on_other_days = intervals + self._other_days.shifts[1:, None]
        others = elsewhere[np.clip(on_other_days, -1, len(self._values))]
        is_filled = ~np.isnan(others)
        if is_filled.sum(axis=0).max() < FEWEST_DAYS_COMPARED:
            return self._suspicion()
        if np.sum(others == self._values[self._stretch.start]) >= COMMON_SHARE * is_filled.sum():
            return None
        changes = np.diff(elsewhere)[elsewhere[:-1] > self._readings.when_empty(self._device)]
        chance_of_a_repeat = (np.sum(changes == 0) + 1) / (np.sum(~np.isnan(changes)) + 2)
        by_chance = len(self._values) * chance_of_a_repeat ** (len(intervals) - 1)
        return fault if by_chance < CHANCE else None

    def _verdict_on_silence(self) -> Verdict | None:
        own = self._other_days.totals(self._device, self._stretch)
        if own.is_comparable.sum() < FEWEST_DAYS_COMPARED:
            # Nobody has to wait, or to visit a shop or a corridor.
            must_count = not self._is_wait and processes_inside(self._terminal, self._device.area)
            return self._suspicion() if must_count else None
        lost = own.shortfalls[0]
        if lost < (SHORTEST_WAIT_MIN * self._due_in(self._stretch) if self._is_wait else FEWEST_PEOPLE):
            return None
        return Verdict.DEAD if self._are_missing(own) and not self._is_felt(lost) else Verdict.SHUT

    def _are_missing(self, own: Totals) -> bool:
        """Returns whether the device and its peers together lack over half of what it would have counted."""
        start, stop = self._stretch.start, self._stretch.stop
        margin = math.ceil(AROUND_S / self._readings.bins.step_s)
        before = self._other_days.together(self._peers, slice(start - margin, start))
        during = self._other_days.together(self._peers, self._stretch)
        after = self._other_days.together(self._peers, slice(stop, stop + margin))
        half_lost = own.shortfalls[0] / 2

        how_busy_before = _how_busy([before], during)
        backlogs = after.counted - how_busy_before * after.expected
        has_backlog = backlogs[0] >= ordinary_limit(backlogs[own.is_comparable])
        never_came = how_busy_before * during.expected - during.counted - backlogs
        if has_backlog and never_came[0] < half_lost:
            return False

        how_busy = _how_busy([before, after], during)
        shortfalls = how_busy * during.expected - during.counted
        least = how_busy[0] * half_lost
        was_idle = own.counted <= RARE_SHARE * own.expected
        is_often_idle = was_idle[own.is_comparable].mean() >= RARE_SHARE
        if is_often_idle or self._is_wait:  # Then zeros are likely to be true.
            least = max(least, ordinary_limit(shortfalls[own.is_comparable]))
        return bool(shortfalls[0] >= least)

    def _is_felt(self, lost: float) -> bool:
        """Returns whether a working device elsewhere shows the upset, as it would after a closure."""
        for other, values in self._readings.values.items():
            meanwhile = values[self._stretch]
            is_working = len(np.unique(meanwhile[~np.isnan(meanwhile)])) > 1
            if other in self._peers or not is_working:
                continue
            totals = self._other_days.totals(other, self._stretch)
            ordinary = ordinary_limit(totals.shortfalls[totals.is_comparable])
            if abs(totals.shortfalls[0]) >= max(lost / 2, ordinary, UPSET_SHARE * totals.expected[0]):
                return True
        return False

    def _suspicion(self) -> Verdict | None:
        """Suspects a stretch in which many are due. Its ends do not count, as the times are rough."""
        margin = math.ceil(HOUR_S / 2 / self._readings.bins.step_s)
        core = slice(self._stretch.start + margin, self._stretch.stop - margin)
        return Verdict.SUSPECT if self._due_in(core) >= self._share_of_day(SUSPECT_SHARE_OF_DAY) else None

    def _due_in(self, window: slice) -> float:
        _, due = self._readings.sums(self._device, window.start, window.stop)
        return float(due)

    def _share_of_day(self, share: float) -> float:
        """Returns so much of a day's passengers, but enough that they cannot stay away by chance."""
        return max(FEWEST_PEOPLE, share * self._readings.due_a_day(self._device))

    def _is_seldom_zero(self) -> bool:
        others = np.delete(self._values, self._stretch)
        return bool(np.sum(others == 0) < RARE_SHARE * np.sum(others >= 0))

    def _has_fixed_service_time(self) -> bool:
        area = self._terminal.areas[self._device.area].id
        here = [facility for facility in self._terminal.facilities if facility.area == area]
        return any(facility.distribution == "fixed" or not facility.service_cv for facility in here)

    @cached_property
    def _peers(self) -> list[Device]:
        """The device, and then those that people may pass instead: in its area, or at its kind of place."""
        terminal = self._terminal
        area = terminal.areas[self._device.area].id
        kinds = {facility.kind for facility in terminal.facilities if facility.area == area}
        areas = {area, *(facility.area for facility in terminal.facilities if facility.kind in kinds)}
        peers = [device for device in self._readings.values if terminal.areas[device.area].id in areas]
        return [self._device, *(peer for peer in peers if peer != self._device)]

    @cached_property
    def _other_days(self) -> OtherDays:
        return OtherDays(self._readings, self._device, self._stretch)


def _how_busy(around: list[Totals], during: Totals) -> np.ndarray:
    """Returns by day how many times as much was counted round a stretch as was expected.

    It is drawn toward one, so that a few people round the stretch do not speak for the many within it.
    """
    as_expected = FEWEST_PEOPLE + AS_EXPECTED_SHARE * during.expected
    counted = np.sum([window.counted for window in around], axis=0)
    expected = np.sum([window.expected for window in around], axis=0)
    return (counted + as_expected) / (expected + as_expected)
