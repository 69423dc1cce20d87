"""A counts table as records: a device and a moment for each row that the study can use."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from calibration.errors import InputError, Message, Place, Setting
from terminal_sim.domain.clock import DAY_S, span_in_words
from terminal_sim.domain.study import Study
from terminal_sim.io.counts import scans
from terminal_sim.io.counts.devices import Device, ask_about_unknown_areas, read_devices
from terminal_sim.io.counts.times import moments_of, stated_length
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.tabular.time_zones import require_known_zone
from terminal_sim.io.tabular.times import dates_of, is_skipped, localised, read_times

BEFORE_S = 28 * DAY_S + 3600
"""The counts of so long before the period are kept, to compare a forecast with."""
MARGIN_S = DAY_S
"""Rows further than this from all that is kept are not read."""


class NoOverlap(InputError):
    """Some counts lie wholly outside the period. That is a fault only if all do."""


@dataclass(frozen=True)
class Records:
    table: Table
    devices: list[Device]
    moments_s: np.ndarray
    """As the file has them: the start or the end of an interval, or the time of a reading."""
    length: timedelta | None
    """That of each record's interval, if the file states it."""
    all_moments_s: np.ndarray
    """These include the rows that are too far from the period to be read."""
    all_areas: frozenset[int]


def read_records(table: Table, study: Study, until_s: float | None = None) -> Records:
    """Returns the records near the study's period. A fault in the area or value of another stops nothing.

    With `until_s`, they are those of the four weeks up to that moment.
    """
    terminal = study.terminal
    table, times, length = _read_times(table, study)
    table = scans.with_scans_found(table, np.array([time.timestamp() for time in times]))
    sensors = list(
        zip(table.as_written("area"), table.cells("device"), table.cells("direction"), strict=True)
    )
    moments_s = moments_of(times, sensors, may_coincide=table.profile.shape == "scans")
    _refuse_undated_midnight(table, moments_s, sensors)
    devices = read_devices(table, terminal)
    areas = frozenset(device.area for device in devices if device)
    near = np.arange(len(table))
    if study.flights:
        is_near = (moments_s > study.start_s - BEFORE_S - MARGIN_S) & (moments_s < study.end_s + MARGIN_S)
        is_kept = (moments_s >= study.start_s - BEFORE_S) & (moments_s <= study.end_s)
        is_only_an_edge = not is_kept.any() and not is_near.all()  # such as the empty hours of one night
        near = near[:0] if is_only_an_edge else near[is_near]
    if until_s is not None:
        has_starts = "time" in table.columns
        near = _up_to(until_s, moments_s + (length.total_seconds() if length and has_starts else 0), near)
    ask_about_unknown_areas(table.take(near.tolist()), terminal)
    used = [record for record in near.tolist() if devices[record]]
    known = [device for record in used if (device := devices[record])]
    records = Records(table.take(used), known, moments_s[used], length, moments_s, areas)
    if table.profile.shape == "scans" and used:
        return _without_scans_that_do_not_count(records)
    for column in scans.SCAN_COLUMNS:
        records = replace(records, table=records.table.ignoring(column))
    return records


def _up_to(until_s: float, written_s: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Returns the near records that had been written by a moment.

    If none had, all are returned, so that their areas and intervals are known. No value of theirs is kept.
    """
    ages_s = until_s - written_s[near]
    recent = near[(ages_s >= 0) & (ages_s < BEFORE_S + MARGIN_S)]
    return recent if len(recent) else near


def no_overlap(records: Sequence[Records], study: Study) -> NoOverlap:
    zone = study.terminal.timezone
    moments_s = np.concatenate([own.all_moments_s for own in records])
    counted = span_in_words(moments_s.min(), moments_s.max(), zone)
    flown = span_in_words(study.flights[0].scheduled_s, study.flights[-1].scheduled_s, zone)
    settings = [Setting(name) for name in ("flights", "first_day", "last_day")]
    return NoOverlap(
        f"the counts ({counted}) do not overlap the flights ({flown}).",
        Message("Pass {} for the same days, and check {} and {}.", *settings),
        Place(records[0].table.path),
    )


def _read_times(table: Table, study: Study) -> tuple[Table, list[datetime], timedelta | None]:
    """Returns the rows whose times exist, those times, and the intervals' length if the file states it."""
    zone = study.terminal.timezone
    written = read_times(table, "time" if "time" in table.columns else "end", bare_hours=True)
    require_known_zone(table, written, study.terminal, flights_have_offsets=study.has_offsets)
    times = [localised(day, time, zone) for day, time in zip(dates_of(table, written), written, strict=True)]
    length = stated_length(table, written, times)
    if "time" in table.columns:
        never_was = [is_skipped(time) for time in times]
        table = table.skipping(never_was, "an hour that the clocks leave out")
        times = [time for time, is_left_out in zip(times, never_was, strict=True) if not is_left_out]
        if not times:
            raise InputError(f"the clocks in {zone} skip all its times.", "Correct them.", Place(table.path))
    return table, times, length


def _refuse_undated_midnight(table: Table, moments_s: np.ndarray, sensors: Sequence[Hashable]) -> None:
    """Refuses a row whose date is that of the row above, although its time has run on past midnight."""
    if "date as written" not in table.columns:
        return
    latest_s: dict[Hashable, float] = {}
    for record, (sensor, written) in enumerate(zip(sensors, table.as_written("date"), strict=True)):
        if written:
            latest_s.clear()
        elif moments_s[record] < latest_s.get(sensor, 0) - DAY_S / 2:
            raise table.error(
                record, "the date is missing, and the time seems to be on the next day.", "Fill it in."
            )
        latest_s[sensor] = moments_s[record]


def _without_scans_that_do_not_count(records: Records) -> Records:
    scans.ask_about_results(records.table)
    table, is_repeat = scans.repeated_scans(records.table, records.moments_s, records.devices)
    kept = np.flatnonzero(~is_repeat).tolist()
    return replace(
        records,
        table=scans.with_a_person_for_each_scan(table.take(kept)),
        devices=[records.devices[record] for record in kept],
        moments_s=records.moments_s[kept],
    )
