"""What a row stands for: an interval, a reading, a scan or a running total. Each is binned in its own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Place, Setting, some
from terminal_sim.domain.clock import DAY_S, TimeBins, local_time, span_in_words
from terminal_sim.domain.counts import Shape
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.counts import binning, running_totals
from terminal_sim.io.counts.devices import Device, without_repeats
from terminal_sim.io.counts.measures import says_running_totals
from terminal_sim.io.counts.times import Timing
from terminal_sim.io.tabular.tables import Table

type RowShape = Shape | Literal["readings"]
"""The rows of a wait or an occupancy are always readings."""

MOST_PEOPLE_A_SECOND = 5
"""Through an area without a facility."""
SILENT_SHARE = 0.02
"""An interval is a gap if a break in the log takes more than this share of it."""
FEW_RISES = 3
"""Counts that rise so often, and never fall, are worth a notice."""


@dataclass(frozen=True)
class Binned:
    """One column of a file, by device and interval."""

    shape: RowShape
    bins: TimeBins
    rows: dict[Device, pd.DataFrame]
    """Each device's records, in order of time."""
    values: dict[Device, np.ndarray]

    @classmethod
    def of(cls, frame: pd.DataFrame, shape: RowShape, timing: Timing, terminal: Terminal) -> "Binned":
        bins = _bins_over(frame, timing, terminal)
        if shape == "scans":
            rows = dict(_by_device(frame))
            return cls(shape, bins, rows, _scans_by_interval(rows, frame["moment_s"].to_numpy(), bins))
        is_polled = shape == "readings" and not timing.own_step_s
        rows = dict(_by_device(frame.dropna() if is_polled else without_repeats(frame)[0]))
        values = {}
        for device, own in rows.items():
            moments_s = own["moment_s"].to_numpy()
            written = own["value"].to_numpy()
            if shape == "running-totals":
                values[device] = running_totals.rises_by_interval(moments_s, written, bins)
            elif shape == "readings":
                values[device] = binning.mean_by_interval(moments_s, written, bins)
            else:
                values[device] = binning.sum_by_interval(moments_s, written, timing.own_step_s or 1, bins)
        return cls(shape, bins, rows, values)

    def in_words(self) -> str:
        """Returns a notice that says how the rows became intervals."""
        intervals = f"intervals of {self.bins.step_s / 60:g} minutes"
        if self.shape == "readings":
            return f"the readings were averaged over {intervals}."
        if self.shape == "intervals":
            return f"the counts were added up over {intervals}."
        if self.shape == "running-totals":
            resets = sum(running_totals.resets(own["value"].to_numpy()) for own in self.rows.values())
            said = (
                f"each value is taken for a counter's total up to its time, and its rises fill {intervals}."
            )
            return f"{said} Resets of a counter: {resets:,}." if resets else said
        moments_s = np.concatenate([own["moment_s"] for own in self.rows.values()])
        said = f"{len(moments_s):,} scans were counted into {intervals}."
        for start_s in self.bins.starts_s[binning.cut_off(moments_s, self.bins)]:
            scans = np.sum((moments_s >= start_s) & (moments_s < start_s + self.bins.step_s))
            start = local_time(start_s, self.bins.zone)
            said += f" The {scans:,} of the interval from {start:%Y-%m-%d %H:%M} are left out, "
            said += "as the log covers only part of it."
        if breaks := [span_in_words(*span, self.bins.zone) for span in binning.breaks(moments_s)]:
            said += f" It breaks off in busy traffic, which leaves a gap from {some(breaks, 3)}."
        return said

    def to_frame(self) -> pd.DataFrame:
        """Returns a record for each device and interval, from the first interval with a value to the last."""
        filled = np.flatnonzero(~np.isnan(list(self.values.values())).all(axis=0))
        file = next(iter(self.rows.values()))["file"].iloc[0]
        if not filled.size:
            cause = f"its rows cover no whole interval of {self.bins.step_s / 60:g} minutes."
            raise InputError(
                cause, Message("Export more, or change {}.", Setting("interval_min")), Place(file)
            )
        span = slice(filled[0], filled[-1] + 1)
        frames = []
        for device, values in self.values.items():
            frame = pd.DataFrame({"moment_s": self.bins.starts_s[span], "value": values[span]})
            own = self.rows[device]
            nearest = np.searchsorted(own["moment_s"], frame["moment_s"]).clip(max=len(own) - 1)
            rows = own["row"].to_numpy()[nearest]
            frames.append(frame.assign(area=device.area, device=device.name, file=file, row=rows))
        return pd.concat(frames)


def with_running_totals_found(
    table: Table,
    columns: Sequence[str],
    frames: Sequence[pd.DataFrame],
    timing: Timing,
    terminal: Terminal,
    *,
    is_live: bool = False,
) -> Table:
    """Returns the table with the shape `running-totals` if its header says so, and asks if its values do.

    With `is_live` the rows end now. If they are less than a day's, a rise may just be the morning's.
    """
    if table.profile.shape:
        return table
    if all(says_running_totals(table, column) for column in columns):
        return table.proposing(("shape",), "running-totals")
    series = [
        (device, own["value"].to_numpy()) for frame in frames for device, own in _by_device(frame.dropna())
    ]
    if not series:
        return table
    changes = np.concatenate([np.diff(values) for _, values in series])
    only_rises = (changes >= 0).all() and (changes > 0).any()
    is_beyond_capacity = any(
        values.max() > 2 * timing.step_s * _people_a_second(device.area, terminal)
        for device, values in series
    )
    has_both_ways = len(columns) > 1 and np.sum(changes > 0) >= 2 * len(series)
    is_suspect = only_rises and (is_beyond_capacity or has_both_ways)
    # A counter starts from nothing, or else has long outgrown what one interval can hold.
    starts_low = any(values.min() <= FEW_RISES * np.diff(values).max(initial=0) for _, values in series)
    seem_totals = running_totals.seem_running_totals(values for _, values in series)
    is_one_morning = is_live and np.ptp(timing.moments_s) < DAY_S and not is_beyond_capacity
    if not is_one_morning and (is_suspect or (seem_totals and (starts_low or is_beyond_capacity))):
        cause = (
            "the counts hardly ever fall. Is each a counter's running total, or the people of one interval?"
        )
        table.ask(cause, ("shape",), ["running-totals", "intervals"], "running-totals")
        return table.assuming(("shape",), "running-totals")
    if only_rises and np.sum(changes > 0) >= FEW_RISES * len(series):
        return table.noting("the counts never fall, but are read as intervals and not as running totals.")
    return table


def _people_a_second(area: int, terminal: Terminal) -> float:
    """Returns about how many people can pass an area."""
    here = [facility for facility in terminal.facilities if facility.area == terminal.areas[area].id]
    return sum(facility.servers / facility.service_s for facility in here) or MOST_PEOPLE_A_SECOND


def _by_device(frame: pd.DataFrame) -> Iterator[tuple[Device, pd.DataFrame]]:
    for key, own in frame.sort_values("moment_s", kind="stable").groupby(["area", "device"]):
        yield Device(*key), own


def _bins_over(frame: pd.DataFrame, timing: Timing, terminal: Terminal) -> TimeBins:
    """Returns the intervals that hold the records. They line up with midnight, if the records let them."""
    first_s = frame["moment_s"].min()
    end_s = frame["moment_s"].max() + 1
    bins = TimeBins.covering(first_s, end_s, timing.step_s, terminal.timezone)
    if timing.own_step_s and (first_s - bins.start_s) % timing.own_step_s:
        bins = TimeBins.covering(first_s, end_s, timing.step_s, terminal.timezone, origin_s=first_s)
    devices = frame[["area", "device"]].drop_duplicates()
    binning.require_few_counts(bins, len(devices), Place(frame["file"].iloc[0]))
    return bins


def _scans_by_interval(
    rows: dict[Device, pd.DataFrame], moments_s: np.ndarray, bins: TimeBins
) -> dict[Device, np.ndarray]:
    """Returns each device's people. A day on which its area has no scan at all is missing from the log."""
    is_cut = binning.cut_off(moments_s, bins)
    for start_s, end_s in binning.breaks(moments_s):
        silent_s = np.minimum(bins.starts_s + bins.step_s, end_s) - np.maximum(bins.starts_s, start_s)
        is_cut |= silent_s > SILENT_SHARE * bins.step_s
    days_by_area: dict[int, set[np.datetime64]] = {}
    for device, own in rows.items():
        intervals = ((own["moment_s"].to_numpy() - bins.start_s) // bins.step_s).astype(int)
        days_by_area.setdefault(device.area, set()).update(np.unique(bins.days[intervals]))
    values = {}
    for device, own in rows.items():
        people = binning.events_by_interval(own["moment_s"].to_numpy(), own["value"].to_numpy(), bins)
        is_logged = np.isin(bins.days, np.array(list(days_by_area[device.area]))) & ~is_cut
        values[device] = np.where(is_logged, people, np.nan)
    return values
