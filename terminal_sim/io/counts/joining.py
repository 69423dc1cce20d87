"""From the series of several devices and files to the counts of a study's period."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from calibration.errors import InputError, Place, some
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts, Missing
from terminal_sim.domain.study import Study
from terminal_sim.io.counts.binning import numbered_intervals, require_few_counts
from terminal_sim.io.counts.devices import by_area, place_of
from terminal_sim.io.counts.excess import excess_notices
from terminal_sim.io.counts.in_and_out import never_below_zero
from terminal_sim.io.counts.masking import with_faults_masked
from terminal_sim.io.counts.records import BEFORE_S, no_overlap
from terminal_sim.io.counts.series import Series
from terminal_sim.io.loaded_study import LoadedStudy


def joined(group: list[Series], study: LoadedStudy, missing: Missing, until_s: float | None = None) -> Counts:
    """Returns the counts that some series of one measure and interval give together.

    With `until_s`, no interval that ends later has any part in them, not even in finding faults.
    """
    if until_s is None:
        return _joined(group, study, missing)
    step_s = group[0].step_s
    complete = [own._replace(frame=own.frame[own.frame["moment_s"] + step_s <= until_s]) for own in group]
    counted_s = pd.concat([own.frame.dropna()["moment_s"] for own in complete])
    if counted_s.empty:
        return _without_values(group, study)
    complete = [own for own in complete if len(own.frame)]

    def has_counts(days: Study) -> bool:
        is_within = (counted_s + step_s > days.start_s) & (counted_s < days.end_s)
        return bool(_with_passengers_at(counted_s[is_within].to_numpy(), step_s, days).any())

    if has_counts(study):
        return _joined(complete, study, missing, is_live=True)
    empty = _without_values(complete, study)
    if study.before is None or not has_counts(study.before):
        return empty
    before = _joined(complete, replace(study.before, openings=study.openings), missing, is_live=True)
    values = np.full((len(before.areas), empty.bins.size), np.nan)
    closed = np.zeros(values.shape, bool)
    return replace(empty, areas=before.areas, values=values, closed=closed, before=before)


def _without_values(group: list[Series], study: Study) -> Counts:
    """Returns the sensors of some series, with one empty interval at the period's start."""
    tables = [series.records.table for series in group]
    frame = pd.concat([series.frame.dropna() for series in group])
    zone = study.terminal.timezone
    bins = TimeBins.covering(study.start_s, study.start_s + 1, group[0].step_s, zone, frame["moment_s"].min())
    areas = tuple(study.terminal.areas[area].id for area in sorted(frame["area"].unique()))
    return Counts(
        name=", ".join(dict.fromkeys(table.path.name for table in tables)),
        measure=group[0].measure,
        bins=bins,
        areas=areas,
        values=np.full((len(areas), bins.size), np.nan),
        closed=np.zeros((len(areas), bins.size), bool),
        headers={table.path.name: table.headers for table in tables},
    )


def _joined(group: list[Series], study: Study, missing: Missing, *, is_live: bool = False) -> Counts:
    measure = group[0].measure
    step_s = group[0].step_s
    records = [series.records for series in group]
    tables = [own.table for own in records]
    name = ", ".join(dict.fromkeys(table.path.name for table in tables))
    by_device, overlaps = _by_device(group)
    if any(series.has_shares_by_door for series in group):  # The doors' own counts have been masked.
        by_device["is_masked"] = False
        faults: list[str] = []
    else:
        by_device, faults = with_faults_masked(by_device, measure, step_s, missing, study)
    frame, of_devices = by_area(by_device, measure, missing, study.terminal)
    if (frame["value"] < 0).any():
        frame["value"] = never_below_zero(frame, study.terminal.timezone)
    notices = [*(notice for table in tables for notice in table.notices), *overlaps, *of_devices]

    moments_s = frame["moment_s"].to_numpy()
    kept = (moments_s > study.start_s - step_s) & (moments_s < study.end_s)
    if not kept.any():
        raise no_overlap(records, study)
    bins, matrix, is_masked = _matrix(frame[kept], step_s, study, name)
    scheduled = _on_days_with_flights(bins, study)
    counted_days = bins.days[(bins.starts_s >= study.start_s) & ~np.isnan(matrix).all(axis=0)]
    if unscheduled := np.setdiff1d(counted_days, bins.days[scheduled]).astype(str).tolist():
        notices.append(f"{name}: left out, as no flights are listed: {some(unscheduled)}.")
    matrix[:, ~scheduled] = np.nan
    counted = ~np.isnan(matrix).all(axis=1)
    if not counted.any() and is_masked[:, scheduled].any():
        cause = " ".join([f"Every value of {name} in the period is faulty.", *faults])
        raise InputError(cause, "Leave it out, or choose other days.")
    if not counted.any() or not _with_passengers(bins, study)[~np.isnan(matrix).all(axis=0)].any():
        raise no_overlap(records, study)
    if is_live:  # A sensor of the weeks before may not have reported yet today.
        counted[frame["area"].unique()] = True
    if missing == "closed":  # An area that is counted only outside the period was shut throughout it.
        counted[[area for own in records for area in own.all_areas]] = True
    areas = zip(study.terminal.areas, counted, strict=True)
    counts = Counts(
        name=name,
        measure=measure,
        bins=bins,
        areas=tuple(area.id for area, has_counts in areas if has_counts),
        values=matrix[counted],
        closed=np.zeros((counted.sum(), bins.size), dtype=bool),
        missing=missing,
        notices=tuple(notices),
        headers={table.path.name: table.headers for table in tables},
    )
    if (earlier := (moments_s >= study.start_s - BEFORE_S) & (moments_s <= study.start_s - step_s)).any():
        bins, matrix, was_masked = _matrix(frame[earlier], step_s, study, name)
        before = replace(
            counts, bins=bins, values=matrix[counted], closed=np.zeros_like(matrix[counted], bool)
        )
        before = _with_closures(before, was_masked[counted], study, np.ones(bins.size, bool))
        counts = replace(counts, before=before)
    counts = _with_closures(counts, is_masked[counted], study, scheduled)
    return replace(counts, notices=(*counts.notices, *faults, *excess_notices(counts, study)))


def _by_device(group: list[Series]) -> tuple[pd.DataFrame, list[str]]:
    """Returns the records of all the series, and notices. Scans only fill in what no other file has."""
    key = ["area", "device", "moment_s"]
    frames = [series.frame.assign(is_scan=series.records.table.profile.shape == "scans") for series in group]
    frame = pd.concat(frames, ignore_index=True)
    offsets_s = frame["moment_s"] % group[0].step_s
    if (astray := frame[offsets_s != offsets_s[0]]).size:
        cause = f"the intervals do not line up with those in {frame['file'][0]}."
        raise InputError(cause, "Shift them.", place_of(astray.iloc[0]))
    is_scan = frame.pop("is_scan")
    counted = pd.MultiIndex.from_frame(frame[~is_scan].dropna()[key])
    is_spare = is_scan & pd.MultiIndex.from_frame(frame[key]).isin(counted)
    notices = [
        f"{Path(str(file)).name}: its scans are not used in {intervals:,} of the intervals, "
        "which another file has counted."
        for file, intervals in frame[is_spare].groupby("file")["moment_s"].nunique().items()
    ]
    return frame[~is_spare], notices


def _matrix(
    frame: pd.DataFrame, step_s: float, study: Study, name: str
) -> tuple[TimeBins, np.ndarray, np.ndarray]:
    """Returns the intervals, the values by [area, interval], and which of those were masked."""
    bins, columns = numbered_intervals(frame["moment_s"].to_numpy(), step_s, study.terminal.timezone)
    require_few_counts(bins, len(study.terminal.areas), Place(name))
    matrix = np.full((len(study.terminal.areas), bins.size), np.nan)
    matrix[frame["area"], columns] = frame["value"]
    is_masked = np.zeros(matrix.shape, bool)
    is_masked[frame["area"], columns] = frame["is_masked"]
    return bins, matrix, is_masked


def _with_closures(counts: Counts, is_masked: np.ndarray, study: Study, scheduled: np.ndarray) -> Counts:
    """Returns the counts with their closures. A day without any count is a lost report."""
    if counts.missing != "closed":
        return counts
    days = counts.bins.days
    reported = np.isin(days, days[(is_masked | ~np.isnan(counts.values)).any(axis=0)])
    can_close = np.isin(counts.areas, [facility.area for facility in study.terminal.facilities])
    notices = counts.notices
    if lost := np.unique(days[scheduled & ~reported]).astype(str).tolist():
        notices += (
            f"{counts.name}: taken as gaps, not as closed, as they have no count at all: {some(lost)}.",
        )
    closed = np.isnan(counts.values) & ~is_masked & np.outer(can_close, reported & scheduled)
    return replace(counts, closed=closed, notices=notices)


def _on_days_with_flights(bins: TimeBins, study: Study) -> np.ndarray:
    """Returns which intervals are in the period, on a day when a listed flight can have passengers."""
    days = bins.days
    in_period = bins.starts_s + bins.step_s > study.start_s
    listed = np.array(sorted({flight.scheduled.date() for flight in study.flights}), dtype=days.dtype)
    return in_period & (np.isin(days, listed) | _with_passengers(bins, study))


def _with_passengers(bins: TimeBins, study: Study) -> np.ndarray:
    return _with_passengers_at(bins.starts_s, bins.step_s, study)


def _with_passengers_at(starts_s: np.ndarray, step_s: float, study: Study) -> np.ndarray:
    flights_begun = np.searchsorted(np.sort(study.flight_times.coming_s), starts_s + step_s)
    flights_gone = np.searchsorted(np.sort(study.flight_times.gone_s), starts_s)
    return flights_begun > flights_gone
