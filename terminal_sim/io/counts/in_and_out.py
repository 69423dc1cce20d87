"""An area's occupancy, from the people who went in and out at each of its doors."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins, local_time
from terminal_sim.domain.counts import Measure
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.counts import masking
from terminal_sim.io.counts.devices import Device
from terminal_sim.io.counts.excess import MOST_PEOPLE_A_M2
from terminal_sim.io.counts.flat_stretches import flat_stretches
from terminal_sim.io.counts.running_totals import rises_by_interval
from terminal_sim.io.counts.shapes import Binned
from terminal_sim.io.profiles.profile import SKIP_ROWS
from terminal_sim.io.tabular.tables import Table

ONE_WAY_SHARE = 0.5
"""Round an area, neither direction has less than this share of the other's people."""
WHOLE_DAY_S = 18 * 3600
"""Over so much of a day, as many leave an area as enter it."""
QUIET_SHARE = 0.05
"""A door is quiet while it has less than this share of its busiest interval's people."""


def from_in_and_out(
    table: Table, measure: Measure, entered: Binned, left: Binned, study: Study
) -> tuple[Table, Binned]:
    """Returns the throughput or the occupancy, and the table with a notice that says how it was made."""
    _ask_about_one_way_traffic(table, entered, left, study.terminal)
    if measure == "throughput":
        return table.noting("the throughput is the people who went out."), left
    table = table.noting("the occupancy is the people who went in, less those who went out.")
    occupancy = _occupancy_by_door(entered, left, study.terminal)
    bins = occupancy.bins
    for people in (entered, left):
        stretches = flat_stretches(people.values, "throughput", bins, study)
        faults = [stretch for stretch in stretches if stretch.is_faulty]
        for fault in faults:  # The people who were missed make the occupancy of those whole days wrong.
            occupancy.values[fault.device][np.isin(bins.days, bins.days[fault.intervals])] = np.nan
        for notice in masking.in_words(faults, bins, study):
            table = table.noting(f"{notice} Its area has no occupancy on those days.")
    return table, occupancy


def _ask_about_one_way_traffic(table: Table, entered: Binned, left: Binned, terminal: Terminal) -> None:
    """Asks which direction is the throughput, where far more pass one way than the other."""
    if table.profile.measure == "occupancy":
        return
    for area in sorted({device.area for device in [*entered.values, *left.values]}):
        people = {"in": _total(entered, left, area), "out": _total(left, entered, area)}
        lesser, greater = sorted(people, key=people.__getitem__)
        if people[lesser] >= ONE_WAY_SHARE * people[greater]:
            continue
        cause = (
            f"{people['in']:,.0f} people go into {terminal.areas[area].id} and {people['out']:,.0f} leave, "
            "so these are not all its doors. Which direction is its throughput?"
        )
        if "direction" in table.columns:
            written = table.as_written("direction")[table.cells("direction").index(lesser)]
            table.ask(cause, ("values", "direction", written), proposed=SKIP_ROWS)
        else:
            headers = [table.headers[greater], table.headers[lesser]]
            table.ask(cause, ("columns", "throughput"), headers, headers[0])
        return


def _occupancy_by_door(entered: Binned, left: Binned, terminal: Terminal) -> Binned:
    """Returns each device's share of its area's occupancy."""
    devices = list(dict.fromkeys([*entered.values, *left.values]))
    values = {}
    for area in {device.area for device in devices}:
        doors = [device for device in devices if device.area == area]
        entries = np.array([_people(entered, door) for door in doors])
        exits = np.array([_people(left, door) for door in doors])
        start_s = entered.bins.starts_s[np.isnan(entries + exits).any(axis=0).argmin()]
        at_start = np.array([_shown(entered, door, start_s) - _shown(left, door, start_s) for door in doors])
        if not 0 <= at_start.sum() <= MOST_PEOPLE_A_M2 * terminal.areas[area].floor_m2:
            at_start = np.zeros(len(doors))  # The counters were not set to zero together.
        for door, inside in zip(doors, _people_inside(entries, exits, at_start, entered.bins), strict=True):
            is_unknown = np.isnan(_by_interval(entered, door) + _by_interval(left, door))
            values[door] = np.where(is_unknown, np.nan, inside)
    return replace(entered, rows=left.rows | entered.rows, values=values)


def _people_inside(entered: np.ndarray, left: np.ndarray, at_start: np.ndarray, bins: TimeBins) -> np.ndarray:
    """Returns each door's share of the area's mean occupancy, as [door, interval]. A share may be negative.

    Counters miss a few people, and the errors would add up. So a whole day starts from nobody, and its exits
    are scaled to its entries. After a gap at a busy time, the rest of the day is unknown.

    Args:
        entered: The people who went in, as [door, interval].
        left: Those who went out.
        at_start: By door, how many more had gone in than out before the first interval that all counted.
    """
    is_counted = ~np.isnan(entered + left)
    entered = _without_quiet_gaps(entered)
    left = _without_quiet_gaps(left)
    inside = np.full(entered.shape, np.nan)
    nobody = np.zeros(len(entered))
    before = at_start
    for day in np.unique(bins.days):
        is_today = bins.days == day
        in_use = is_counted[:, is_today].any(axis=1)
        counted = np.flatnonzero(is_today & is_counted[in_use].all(axis=0))
        if not in_use.any() or not counted.size:
            continue
        span = slice(counted[0], counted[-1] + 1)
        entries = entered[:, span]
        exits = left[:, span]
        if entries.shape[1] * bins.step_s >= WHOLE_DAY_S and entries.sum() > 0 and exits.sum() > 0:
            exits = exits * entries.sum() / exits.sum()
            before = nobody
        at_ends = before[:, None] + np.cumsum(entries - exits, axis=1)
        inside[:, span] = at_ends - (entries - exits) / 2
        goes_on = span.stop < bins.size and is_counted[:, span.stop].all() and not np.isnan(at_ends).any()
        before = at_ends[:, -1] if goes_on else nobody
    return np.where(is_counted, inside, np.nan)


def never_below_zero(frame: pd.DataFrame, zone: ZoneInfo) -> pd.Series:
    """Returns the areas' occupancies, raised on each day on which more left than had been seen to enter."""
    days = frame["moment_s"].map(lambda moment_s: local_time(moment_s, zone).date())
    lowest = frame["value"].groupby([frame["area"], days]).transform("min")
    return frame["value"] - lowest.clip(upper=0)


def _total(binned: Binned, opposite: Binned, area: int) -> float:
    """Returns an area's people in one direction, in the intervals in which the other was counted too."""
    doors = [door for door in binned.values if door.area == area]
    return float(
        sum(np.nansum(binned.values[door][~np.isnan(_by_interval(opposite, door))]) for door in doors)
    )


def _by_interval(binned: Binned, door: Device) -> np.ndarray:
    """Returns a door's people in one direction, who are none if it counts only the other."""
    return binned.values.get(door, np.zeros(binned.bins.size))


def _shown(binned: Binned, door: Device, moment_s: float) -> float:
    """Returns the running total that a door's counter showed at a moment, or zero if it keeps none."""
    if binned.shape != "running-totals" or door not in binned.rows:
        return 0
    return float(np.interp(moment_s, binned.rows[door]["moment_s"], binned.rows[door]["value"]))


def _people(binned: Binned, door: Device) -> np.ndarray:
    """Returns a door's people in one direction. A counter also tells of the times between its readings."""
    if binned.shape != "running-totals" or door not in binned.rows:
        return _by_interval(binned, door)
    rows = binned.rows[door]
    return rises_by_interval(
        rows["moment_s"].to_numpy(), rows["value"].to_numpy(), binned.bins, with_gaps=False
    )


def _without_quiet_gaps(people: np.ndarray) -> np.ndarray:
    """Returns the counts with zero in each gap that lies between two quiet intervals."""
    doors = pd.DataFrame(people.T)
    limit = QUIET_SHARE * doors.max()
    is_quiet = (doors.ffill().fillna(0) <= limit) & (doors.bfill().fillna(0) <= limit)
    return doors.mask(doors.isna() & is_quiet, 0).to_numpy().T
