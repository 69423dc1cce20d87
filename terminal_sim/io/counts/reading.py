"""From counts files to the counts of a study's period."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from calibration.errors import InputError, choices, option, some
from calibration.storage.writing import PathLike
from terminal_sim.domain.clock import TimeBins, span_in_words
from terminal_sim.domain.counts import MEASURES, Counts, Measure, Missing
from terminal_sim.domain.study import MAX_CELLS, require_study
from terminal_sim.io.counts import sensor_faults as sensors
from terminal_sim.io.counts.measures import by_measure
from terminal_sim.io.counts.records import Records, as_one_sensor, read_count_table, read_records
from terminal_sim.io.files import fingerprint
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer

BEFORE_S = 28 * 86_400 + 3600


def read_counts(
    path: PathLike,
    study: LoadedStudy,
    *,
    measure: Measure | None = None,
    missing: Missing = "gap",
    interval_min: float | None = None,
    area: str | None = None,
) -> Counts:
    """Read one measure from a counts file, and keep what falls in the study's period on days with flights.

    Args:
        path: A CSV file or a workbook: long, wide, a matrix, or one sensor's. A time is its interval's start.
        study: The study whose areas were counted.
        measure: What was counted. Needed only if the header does not say.
        missing: Whether a missing count is a `gap` or means that the facility was `closed`.
        interval_min: The interval's length. By default, the usual distance between two times.
        area: The area of a file that names none.
    """
    observed = read_observed(
        path, study, measure=measure, missing=missing, interval_min=interval_min, area=area
    )
    counts, *others = [one for one in observed if one.measure == measure] or observed
    if others:
        raise InputError(f"{path}: the header has several measures. Name one, or use read_observed.")
    return counts


def read_observed(
    paths: PathLike | Sequence[PathLike],
    study: LoadedStudy,
    *,
    measure: Measure | Sequence[Measure] | None = None,
    missing: Missing = "gap",
    interval_min: float | None = None,
    area: str | Sequence[str] | None = None,
) -> list[Counts]:
    """Read every measure in several files, and join those of one measure and interval.

    `measure` holds for the files whose header does not say, or there is one for each file. `area` has one
    for each file that names none. The other arguments are those of `read_counts`.
    """
    require_study(study)
    with Importer(study.profiles) as importer:
        return import_counts(
            importer, paths, study, measure=measure, missing=missing, interval_min=interval_min, area=area
        )


def import_counts(
    importer: Importer,
    paths: PathLike | Sequence[PathLike],
    study: LoadedStudy,
    *,
    measure: Measure | Sequence[Measure] | None = None,
    missing: Missing = "gap",
    interval_min: float | None = None,
    area: str | Sequence[str] | None = None,
) -> list[Counts]:
    """Does the work of `read_observed`, and leaves its questions with the importer."""
    asked = [measure] if isinstance(measure, str) else list(measure or ())
    for one in asked:
        if one not in MEASURES:
            raise InputError(f"--measure cannot be '{one}'. {choices('', MEASURES)}")
    if missing not in ("gap", "closed"):
        raise InputError(f"--missing must be gap or closed, not '{missing}'.")
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    areas = iter([area] if isinstance(area, str) else area or ())
    tables = [read_count_table(Path(path), study, importer) for path in listed]
    tables = [
        t if "area" in t.columns else as_one_sensor(t, next(areas, None), study.terminal) for t in tables
    ]
    if spare := next(areas, None):
        raise InputError(
            f"{option('--area', spare)} is for a file that names no area, and none is left. Drop it."
        )

    groups: dict[tuple[Measure, float], list[Records]] = {}
    for table, own in by_measure(tables, asked):
        records = read_records(table, own, study, interval_min)
        groups.setdefault((own, records.step_s), []).append(records)
    importer.stop_if_open()
    # Where throughput tells what was closed, a missing wait or occupancy is only missing.
    telling = {"throughput"} & {own for own, _ in groups} or MEASURES
    return [_counts(group, study, missing if own in telling else "gap") for (own, _), group in groups.items()]


def _counts(group: list[Records], study: LoadedStudy, missing: Missing) -> Counts:
    measure, step_s, terminal = group[0].measure, group[0].step_s, study.terminal
    name = ", ".join(dict.fromkeys(one.table.path.name for one in group))
    frame, repeats = sensors.by_area(pd.concat([one.frame for one in group]), measure, missing, step_s)
    moments_s = frame["moment_s"].to_numpy()
    kept = (moments_s > study.start_s - step_s) & (moments_s < study.end_s)
    if not kept.any():
        raise _no_overlap(group, moments_s, study)
    bins, matrix = _matrix(frame[kept], step_s, study, name)

    notices = [*(notice for one in group for notice in one.table.notices), *repeats]
    scheduled = _on_days_with_flights(bins, study)
    counted_days = bins.days[(bins.starts_s >= study.start_s) & ~np.isnan(matrix).all(axis=0)]
    if unscheduled := np.setdiff1d(counted_days, bins.days[scheduled]).astype(str).tolist():
        notices.append(f"{name}: left out, as no flights are listed: {some(unscheduled)}.")
    matrix[:, ~scheduled] = np.nan
    counted = ~np.isnan(matrix).all(axis=1)
    if not counted.any() or not _with_passengers(bins, study)[~np.isnan(matrix).all(axis=0)].any():
        raise _no_overlap(group, moments_s, study)
    if missing == "closed":  # an area that is counted only outside the period was shut throughout it
        counted[frame["area"]] = True
    counts = Counts(
        name=name,
        measure=measure,
        bins=bins,
        areas=tuple(area.id for area, has_counts in zip(terminal.areas, counted, strict=True) if has_counts),
        values=matrix[counted],
        closed=np.zeros((counted.sum(), bins.size), dtype=bool),
        missing=missing,
        sha256=fingerprint(*(records.table.path for records in group)),
        notices=tuple(notices),
        headers={one.table.path.name: one.table.headers for one in group},
    )
    if (earlier := (moments_s >= study.start_s - BEFORE_S) & (moments_s <= study.start_s - step_s)).any():
        bins, matrix = _matrix(frame[earlier], step_s, study, name)
        before = replace(
            counts, bins=bins, values=matrix[counted], closed=np.zeros_like(matrix[counted], bool)
        )
        counts = replace(counts, before=_cleaned(before, study, np.ones(bins.size, bool)))
    counts = _cleaned(counts, study, scheduled)
    return replace(counts, notices=(*counts.notices, *sensors.doubts(counts, study)))


def _matrix(frame: pd.DataFrame, step_s: float, study: LoadedStudy, name: str) -> tuple[TimeBins, np.ndarray]:
    start_s = float(frame["moment_s"].min())
    columns = np.round((frame["moment_s"].to_numpy() - start_s) / step_s).astype(int)
    bins = TimeBins(start_s, step_s, int(columns.max()) + 1, study.terminal.timezone)
    if bins.size * len(study.terminal.areas) > MAX_CELLS:
        raise InputError(f"{name} makes over {MAX_CELLS:,} counts. Use longer intervals or fewer days.")
    matrix = np.full((len(study.terminal.areas), bins.size), np.nan)
    matrix[frame["area"], columns] = frame["value"]
    return bins, matrix


def _cleaned(counts: Counts, study: LoadedStudy, scheduled: np.ndarray) -> Counts:
    """Missing may mean closed, but not for a day without any count: that is a lost report."""
    days = counts.bins.days
    counts, stuck = sensors.without_dead(counts)
    if counts.missing != "closed":
        return counts
    reported = np.isin(days, days[~np.isnan(counts.values).all(axis=0)])
    can_close = np.isin(counts.areas, [facility.area for facility in study.terminal.facilities])
    notices = counts.notices
    if lost := np.unique(days[scheduled & ~reported]).astype(str).tolist():
        notices += (
            f"{counts.name}: taken as gaps, not as closed, as they have no count at all: {some(lost)}.",
        )
    closed = np.isnan(counts.values) & ~stuck & np.outer(can_close, reported & scheduled)
    return replace(counts, closed=closed, notices=notices)


def _on_days_with_flights(bins: TimeBins, study: LoadedStudy) -> np.ndarray:
    """Intervals in the period, on a day when someone on a listed flight can be in the terminal."""
    days = bins.days
    in_period = bins.starts_s + bins.step_s > study.start_s
    listed = np.array(sorted({flight.scheduled.date() for flight in study.flights}), dtype=days.dtype)
    return in_period & (np.isin(days, listed) | _with_passengers(bins, study))


def _with_passengers(bins: TimeBins, study: LoadedStudy) -> np.ndarray:
    lead_s = study.longest_lead_s
    first = np.sort([flight.scheduled_s - lead_s for flight in study.flights])
    last = np.sort([flight.departure_s for flight in study.flights])
    return np.searchsorted(first, bins.starts_s + bins.step_s) > np.searchsorted(last, bins.starts_s)


def _no_overlap(group: list[Records], moments_s: np.ndarray, study: LoadedStudy) -> InputError:
    zone = study.terminal.timezone
    counted = span_in_words(moments_s.min(), moments_s.max(), zone)
    flown = span_in_words(study.flights[0].scheduled_s, study.flights[-1].scheduled_s, zone)
    return InputError(
        f"{group[0].table.path}: the counts ({counted}) do not overlap the flights ({flown}). "
        "Pass --flights for the same days, and check --from and --to."
    )
