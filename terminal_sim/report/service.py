"""Where and when a run falls short of its standards of waiting and space, and what to do about that."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.standards import HALL, LEVELS, SUB_OPTIMUM, USUAL
from terminal_sim.domain.terminal import Terminal
from terminal_sim.metrics.measures import QUIET_SHARE
from terminal_sim.metrics.missed import LATE, LATE_INBOUND, SHORT_CONNECTION, SLOW
from terminal_sim.planning.run import Run
from terminal_sim.planning.targets import facilities_with_targets
from terminal_sim.report.places import area_name, facilities_in, facility_name, unit_of
from terminal_sim.report.words import FEW_PEOPLE, about, clock_of, in_minutes, listed, with_unit

MOST_SPANS = 2
HOUR = timedelta(hours=1)
CAUSES = {
    LATE: "that they come too late",
    LATE_INBOUND: "a late inbound flight",
    SHORT_CONNECTION: "too short a connection",
    SLOW: "a slow way through the terminal",
}


def busy_hours(run: Run) -> pd.DataFrame:
    """Return the hourly table's rows for desks, lanes and belts at which more than a few passengers queue.

    That leaves out those who come in the night, before a place opens. It adds four columns.

    - `hour` is a number from 0.
    - `too_early` is the number of those few, in an hour whose long waits are only theirs. Otherwise it is 0.
    - `is_off_target` is whether too few are served in time.
    - `misses_target` is whether that is so for any other reason than those who came too early.
    """
    terminal = run.study.terminal
    facilities = [terminal.facilities[row] for row in facilities_with_targets(terminal)]
    shares = {facility.id: terminal.standard(facility.kind).target_share for facility in facilities}
    hours = run.hourly[run.hourly["facility"].isin(shares)]
    wanted = hours["facility"].map(shares).astype(float) - 1e-9
    fewest = (QUIET_SHARE * hours.groupby("facility")["passengers"].transform("max")).clip(lower=FEW_PEOPLE)
    is_off_target = hours["within_target"] < wanted
    too_early = _too_early(hours, fewest, wanted)
    hours = hours.assign(
        hour=hours.index // len(terminal.facilities),
        too_early=too_early,
        is_off_target=is_off_target,
        misses_target=is_off_target & (too_early == 0),
    )
    return hours[hours["queued"] >= fewest]


def _too_early(hours: pd.DataFrame, fewest: pd.Series, wanted: pd.Series) -> pd.Series:
    """Returns the few left from a shut hour, if they do most of the waiting and the rest are on target.

    An hour's figures hold the whole wait of everyone who stands in the queue during it.
    """
    before = hours.groupby("facility")[["queued", "server_hours", "mean_wait_min", "within_target"]].shift()
    left = hours["queued"] - hours["passengers"]
    are_strays = (before["server_hours"] == 0) & (before["queued"] < fewest) & (left > 0)
    wait_most = left * before["mean_wait_min"] > hours["queued"] * hours["mean_wait_min"] / 2
    others_in_time = hours["queued"] * hours["within_target"] - left * before["within_target"]
    others_are_on_target = (hours["passengers"] > 0) & (others_in_time >= wanted * hours["passengers"])
    return left.where(are_strays & wait_most & others_are_on_target, 0)


def worst_first(hours: pd.DataFrame) -> list[pd.DataFrame]:
    """Return some hours facility by facility, starting with that at which most passengers wait too long."""
    by_facility = [own for _, own in hours.groupby("facility", sort=False)]
    return sorted(by_facility, key=lambda own: -(own["queued"] * (1 - own["within_target"])).sum())


def worst_levels(run: Run) -> pd.DataFrame:
    """Return by area the busiest hour at its worst Level of Service, and its `poor_hours` below the optimum.

    An hour with no more than a stray passenger does not count, so an area that is always empty has no row.
    """
    hours = run.level_of_service
    hours = hours.assign(
        concerned=hours[["people", "queued"]].max(axis=1), rank=hours["level"].map(LEVELS.index)
    )
    hours = hours[hours["concerned"] >= FEW_PEOPLE]
    worst = hours.sort_values(["rank", "concerned"], ascending=False, kind="stable").drop_duplicates("area")
    poor_hours = (hours["rank"] >= SUB_OPTIMUM).groupby(hours["area"]).sum()
    return worst.set_index("area").join(poor_hours.rename("poor_hours"))


def least_space_m2(terminal: Terminal, area: str) -> float:
    """Return the space that an area's standard asks for each person. One without any gets a hall's."""
    kinds = [facility.kind for facility in facilities_in(terminal, area) if facility.kind not in STOP_KINDS]
    band = terminal.standard(kinds[0] if kinds else HALL).m2_per_person or USUAL[HALL].m2_per_person
    return band[0] if band and band[0] else 1e-3


def room_in(terminal: Terminal, area: str) -> float:
    """Return how many people an area holds at its standard of space."""
    return terminal.areas[terminal.area_index[area]].floor_m2 / least_space_m2(terminal, area)


def levels_in(run: Run, area: str) -> pd.DataFrame:
    """Return an area's rows of the Level of Service, which lists all areas for one hour after the other."""
    areas = run.study.terminal.area_index
    return run.level_of_service.iloc[areas[area] :: len(areas)]


def overcrowded_hours(run: Run, area: str) -> pd.DataFrame:
    """Return the rows of the Level of Service in which an area holds more people than it has room for."""
    hours = levels_in(run, area)
    return hours[hours["people"] > max(FEW_PEOPLE, room_in(run.study.terminal, area))]


def missed_by_flight(run: Run) -> pd.Series:
    """Return those who miss their flight, by `flight`, `std` and `cause`."""
    return run.missed.astype({"passengers": float}).groupby(["flight", "std", "cause"])["passengers"].sum()


def most_missed(run: Run, missed: pd.Series) -> str:
    """Return the flight that most of some passengers miss, with its time. `missed_by_flight` gives them."""
    by_flight = missed.groupby(["flight", "std"]).sum()
    flight, departure = by_flight.index[by_flight.argmax()]
    return f"{flight} at {departure:{clock_of(run.mean.bins)}}"


def rebooking_advice(run: Run, missed: pd.Series) -> str:
    """Say whom to rebook, and why they miss their flight."""
    cause = str(missed.groupby("cause").sum().idxmax())
    return (
        f"Prepare to rebook passengers, above all those of {most_missed(run, missed)}. "
        f"The main cause is {CAUSES.get(cause, f'the {cause}')}."
    )


def hours_in_words(run: Run, starts: Sequence[datetime]) -> str:
    """Return some hours as "from 05:00 to 07:00", or as their number if they are scattered."""
    clock = clock_of(run.mean.bins)
    chosen = set(starts)
    firsts = [start for start in starts if start - HOUR not in chosen]
    ends = [start + HOUR for start in starts if start + HOUR not in chosen]
    if len(firsts) > MOST_SPANS or len(firsts) != len(ends):
        if (days := len({start.date() for start in starts})) > 1:
            hours = [start.hour for start in starts]
            span = f"between {min(hours):02}:00 and {max(hours) + 1:02}:00"
            return f"in {len(starts)} hours on {days} days, {span}"
        return f"in {len(starts)} hours between {starts[0]:{clock}} and {starts[-1] + HOUR:{clock}}"
    return listed([from_and_to(first, end, clock) for first, end in zip(firsts, ends, strict=True)])


def from_and_to(first: datetime, end: datetime, clock: str) -> str:
    """Return a span of time, with its day only once if it lies in one."""
    if (end - timedelta(seconds=1)).date() != first.date():
        return f"from {first:{clock}} to {end:{clock}}"
    day = format(first, clock.removeprefix("%H:%M")) if clock != "%H:%M" else ""
    return f"from {first:%H:%M} to {end:%H:%M}{day}".replace("to 00:00", "to 24:00")


def is_cut_short(run: Run, area: str) -> np.ndarray:
    """Return by interval whether an area's waits last until the period ends, and so count only in part.

    That is so only of a queue that is then over its target.
    """
    terminal = run.study.terminal
    bins = run.mean.bins
    waits_min = run.mean.wait[terminal.area_index[area]]
    lasts = (waits_min > 0) & (bins.starts_s + bins.step_s + 60 * waits_min >= run.study.end_s)
    target_min = max(
        terminal.standard(facility.kind).target_min for facility in facilities_in(terminal, area)
    )
    is_jammed = run.totals["still_waiting"] > 0 and (waits_min[lasts] > target_min).any()
    return lasts & is_jammed


def opening_advice(run: Run, off_target: pd.DataFrame) -> str:
    """Say where and when more should open, given hours that miss their target. Without any, say nothing."""
    if off_target.empty:
        return ""
    terminal = run.study.terminal
    hours = worst_first(off_target)[0]
    facility = terminal.facilities[terminal.facility_index[hours["facility"].iloc[0]]]
    standard = terminal.standard(facility.kind)
    place = facility_name(terminal, facility.id)
    more = f"more {unit_of(terminal, facility.kind)}s"
    is_shut = hours["server_hours"] == 0

    def when(own: pd.DataFrame) -> str:
        return hours_in_words(run, own["time"].tolist())

    if terminal.is_belt(facility.kind):
        remedy = f"Deliver bags sooner at {place} {when(hours)}"
    elif is_shut.any():
        remedy = f"Open {place}, which passengers find closed, {when(hours[is_shut])}"
        remedy += "" if is_shut.all() else f", and {more} there {when(hours[~is_shut])}"
    else:
        remedy = f"Open {more} at {place} {when(hours)}"
    target = f"{100 * standard.target_share:g}% within {in_minutes(standard.target_min)}"
    return f"{remedy}. At those times it misses its target of {target}."


def space_advice(run: Run, area: str) -> str:
    """Say how much room an area lacks and when, or that it has enough."""
    terminal = run.study.terminal
    place = area_name(terminal, area)
    own = levels_in(run, area)
    fullest = own.iloc[own["people"].argmax()]
    space = (
        f"{fullest['m2_per_person']:,.1f} m² for each person at its fullest, where the standard asks for "
        f"{least_space_m2(terminal, area):g}"
    )
    hours = overcrowded_hours(run, area)
    if hours.empty:
        when = hours_in_words(run, [fullest["time"]])
        return (
            f"Prepare {place} for a larger crowd, above all {when}. It has enough floor space, with {space}."
        )
    lacking = with_unit(
        about(max(1, hours["people"].max() - room_in(terminal, area))), "more person", "more people"
    )
    when = hours_in_words(run, hours["time"].tolist())
    return f"Find room for {lacking} at {place} {when}, or keep them elsewhere. It has only {space}."
