"""What devices counted in a window of time, beside what the same window on other days leads one to expect."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import DAY_S, HOUR_S, TimeBins
from terminal_sim.domain.counts import Measure
from terminal_sim.domain.study import Study
from terminal_sim.io.counts.devices import Device
from terminal_sim.io.counts.passengers_due import PassengersDue

DAYS_COMPARED = 28
"""A window is compared with so many days before it, and as many after it."""
FEWEST_DAYS_COMPARED = 2
"""One other day does not show which of the two is odd."""
MOST_BUSIER = 1.25
"""Waits are not compared with those of a day that has more than so many times the passengers."""
DEVIATIONS = 3
DEVIATION_BY_MAD = 1.4826
"""A normal distribution's standard deviation is so many times its median absolute deviation."""


class Readings:
    """Each device's values of one measure by interval, and the passengers who were due at it."""

    def __init__(
        self, values: dict[Device, np.ndarray], measure: Measure, bins: TimeBins, study: Study
    ) -> None:
        self.values = values
        self.measure = measure
        self.bins = bins
        self.study = study
        self._running_totals: dict[Device, np.ndarray] = {}
        self._due_by_area: dict[int, np.ndarray] = {}

    def when_empty(self, device: Device) -> float:
        """Returns what a device shows without passengers."""
        is_whole_occupancy = self.measure == "occupancy" and not device.name
        return self.study.terminal.areas[device.area].background if is_whole_occupancy else 0

    def due(self, device: Device) -> np.ndarray:
        """Returns the passengers who are due in a device's area, by interval."""
        if device.area not in self._due_by_area:
            self._due_by_area[device.area] = self._passengers_due.at(device.area)
        return self._due_by_area[device.area]

    def due_a_day(self, device: Device) -> float:
        return float(self.due(device).sum() / self._days)

    def sums(self, device: Device, starts: np.ndarray | int, stops: np.ndarray | int) -> np.ndarray:
        """Returns what a device counted in some windows, and who was due while it had a value.

        What it counted is people, person-hours of occupancy or person-minutes of waiting.
        """
        if device not in self._running_totals:
            values = self.values[device]
            due = np.where(np.isnan(values), 0, self.due(device))
            counted = np.nan_to_num(values)
            if self.measure == "wait":
                counted = counted * due
            elif self.measure == "occupancy":
                counted = (counted - self.when_empty(device)).clip(min=0) * self.bins.step_s / HOUR_S
            self._running_totals[device] = np.pad(np.cumsum([counted, due], axis=1), ((0, 0), (1, 0)))
        running = self._running_totals[device]
        return running.take(stops, axis=1, mode="clip") - running.take(starts, axis=1, mode="clip")

    @cached_property
    def _passengers_due(self) -> PassengersDue:
        return PassengersDue(self.study, self.bins)

    @cached_property
    def _days(self) -> int:
        return len(np.unique(self.bins.days))


class Totals(NamedTuple):
    """Each array has the window's own day first, and then the other days."""

    counted: np.ndarray
    expected: np.ndarray
    """What the passengers due would give, at the amount for each that is usual on the other days."""
    is_comparable: np.ndarray

    @property
    def shortfalls(self) -> np.ndarray:
        return self.expected - self.counted


class OtherDays:
    """Compares windows of time with the same windows on the days that are clear of one stretch."""

    def __init__(self, readings: Readings, device: Device, stretch: slice) -> None:
        self._readings = readings
        step_s = readings.bins.step_s
        busy = np.flatnonzero(readings.due(device)[stretch])
        self._days_spanned = math.ceil((np.ptp(busy) + 1) * step_s / DAY_S) if busy.size else 1
        days = self._days_spanned + np.arange(DAYS_COMPARED)
        later = np.round(days * DAY_S / step_s).astype(int)
        self.shifts = np.concatenate([[0], -later, later])
        """Zero, and then the intervals from the stretch to each other day."""

    def totals(self, device: Device, window: slice) -> Totals:
        counted, due = self._readings.sums(device, window.start + self.shifts, window.stop + self.shifts)
        due_a_day = due[0] / self._days_spanned
        is_comparable = (self.shifts != 0) & (due >= max(1, due_a_day / 2))
        if self._readings.measure == "wait":
            is_comparable &= due <= MOST_BUSIER * due[0]
        amounts = counted[is_comparable] / due[is_comparable]
        usual = np.quantile(amounts, 0.5, method="lower") if amounts.size else 0
        return Totals(counted, usual * due, is_comparable)

    def together(self, devices: list[Device], window: slice) -> Totals:
        """Returns the sums of some devices' totals. The first device says which days are comparable."""
        each = [self.totals(device, window) for device in devices]
        counted = np.sum([totals.counted for totals in each], axis=0)
        expected = np.sum([totals.expected for totals in each], axis=0)
        return Totals(counted, expected, each[0].is_comparable)


def ordinary_limit(differences: np.ndarray) -> float:
    """Returns the largest difference that those of the other days make ordinary."""
    if len(differences) < FEWEST_DAYS_COMPARED:
        return math.inf
    return DEVIATIONS * DEVIATION_BY_MAD * float(np.median(np.abs(differences - np.median(differences))))
