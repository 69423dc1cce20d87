"""A terminal's capacity facility by facility, as the details of its report."""

import math
from collections.abc import Iterator, Sequence

from terminal_sim.domain.clock import local_time
from terminal_sim.planning.capacity.capacity import Capacity, FacilityCapacity
from terminal_sim.planning.capacity.growth import LEAST_GROWTH
from terminal_sim.planning.capacity.loads import places_at
from terminal_sim.report import capacity_plots
from terminal_sim.report.document import Section
from terminal_sim.report.places import facility_name
from terminal_sim.report.words import ReportTable, about, between, counted, day_in_words, listed, shown

MOST_NAMED, MOST_PANELS = 5, 6


def when_full(capacity: Capacity) -> Section:
    """Return the section on the traffic and the year at which each facility is full."""
    headers = ["Place", "What runs out", "Full at this share of today's traffic", "Worst time"]
    headers += ["Full in"] if capacity.growth is not None else []
    rows = [_row_when_full(capacity, own)[: len(headers)] for own in capacity.facilities]
    paragraph = (
        "Each figure assumes that whatever fills sooner has been enlarged. Brackets give the likely range, "
        "for the chance in the simulated days."
    )
    return Section("When each place is full", [paragraph], tables=[ReportTable(headers, rows, 2)])


def _row_when_full(capacity: Capacity, own: FacilityCapacity) -> list[str]:
    name = names(capacity, [own])
    full_in = calendar_year(capacity, own.factor)
    if not own.full_at:
        return [name, "–", f"over {share(capacity.most_growth)}", "–", full_in]
    shortage = "Floor space" if own.runs_out_of_space else "Waiting time"
    if own.shares_with:
        shortage += f", shared with {named(capacity, own.shares_with)}"
    traffic = share(own.factor) if own.factor else f"under {LEAST_GROWTH:.0%}"
    traffic += _in_brackets(between(*map(share, own.factor_range)))
    full_in += _in_brackets(years_between(capacity, own))
    return [name, shortage, traffic, f"{own.full_at:%H:%M}", full_in]


def limits(capacity: Capacity) -> Section:
    """Return the section on the passengers that each facility can take, beside those who come."""
    headers = ["Place", "Open", "Limit, 15 min", "Peak, 15 min", "Limit, 60 min", "Peak, 60 min", "Headroom"]
    rows = []
    for own in capacity.facilities:
        figures = own.servers, own.limit_15_min, own.peak_15_min, own.limit_60_min, own.peak_60_min
        rows.append([names(capacity, [own]), *(shown(figure, ",") for figure in (*figures, own.headroom))])
    paragraphs = [
        "The limit for 60 minutes is what a facility can take hour after hour within its target. Where "
        "passengers come in bursts that fill it sooner, the limit is its busiest hour when it is just "
        "full. The limit for 15 minutes is one burst into an empty queue. The headroom is the limit for "
        "60 minutes less today's busiest 60 minutes there. All are in passengers.",
        *_remarks_on_limits(capacity),
    ]
    used = [own for own in capacity.facilities if own.peak_60_min][:MOST_PANELS]
    panels = [capacity_plots.demand_and_limit(own, names(capacity, [own]), capacity.steps) for own in used]
    return Section("What each place can take", paragraphs, panels, [ReportTable(headers, rows)])


def _remarks_on_limits(capacity: Capacity) -> Iterator[str]:
    """Says why a headroom and the simulated day may seem to disagree, where they do."""
    facilities = capacity.facilities
    terminal = capacity.study.terminal
    if rooms := [own for own in facilities if math.isfinite(places_at(terminal, own.facility))]:
        yield f"The limits of {names(capacity, rooms)} also allow for floor space."
    if belts := [own for own in rooms if terminal.is_belt(own.facility.kind)]:
        yield (
            f"The limit of {names(capacity, belts)} is for flights of today's size. Growth by further "
            "flights would fill the belts when their headroom is used up, which may be sooner than shown "
            "above."
        )
    if short := [own for own in facilities if own.headroom < 0 and own.factor >= 1]:
        yield (
            f"The headroom is negative at {names(capacity, short)}, and yet the target is met: the peak is "
            "short enough for the queue to absorb it, or passengers turn to a neighbour."
        )
    if bursts := [own for own in facilities if own.headroom > 0 and own.factor < 1 and own.servers]:
        yield (
            f"The target is missed at {names(capacity, bursts)} in spite of the headroom. An hour's total "
            "does not show a closure, a wait for bags, or the overflow from a neighbour."
        )


def design_day(capacity: Capacity) -> Section:
    """Return the section on which day was simulated, and why."""
    day = capacity.design_day
    start = local_time(day.hour_start_s, capacity.study.terminal.timezone)
    paragraphs = [
        f"The busy day that was simulated, called the design day, is {day_in_words(day.day)}. It has "
        f"{about(day.passengers)} passengers, and every desk and lane is open"
        f"{' that the scenario leaves' if capacity.scenarios else ''}. Its design hour, the busiest 60 "
        f"minutes of flights, begins at {start:%H:%M} and has {about(day.hour_passengers)} passengers."
    ]
    if len(day.by_day) > 1:
        rule = "the period's busiest day, because the period has less than a week of flights"
        if day.is_of_average_week:
            rule = "the second busiest day of an average week in the peak month"
        paragraphs.append(
            f"It is {rule}. Of the {len(day.by_day):,} days, it is exceeded on "
            f"{counted(day.busier_days, 'day')}, and its design hour on "
            f"{counted(day.days_with_busier_hour, 'day')}. The busiest day has "
            f"{about(max(day.by_day.values()))} passengers."
        )
    return Section("The design day", paragraphs, [capacity_plots.passengers_by_day(day)])


def names(capacity: Capacity, facilities: Sequence[FacilityCapacity]) -> str:
    """Return the names of some facilities as a list, which counts those beyond the first few."""
    return named(capacity, [own.facility.id for own in facilities])


def named(capacity: Capacity, facility_ids: Sequence[str]) -> str:
    """Return the same for facilities that are given by their ids."""
    words = [facility_name(capacity.study.terminal, own) for own in facility_ids]
    if len(words) > MOST_NAMED + 1:
        words = [*words[:MOST_NAMED], f"{len(words) - MOST_NAMED} more"]
    return listed(words)


def calendar_year(capacity: Capacity, factor: float) -> str:
    """Return the first year whose traffic is beyond a factor, or "after" the last that was asked about."""
    first_year = capacity.design_day.day.year
    year = capacity.full_in_year(factor)
    return f"after {first_year + capacity.years}" if year is None else str(first_year + year)


def years_between(capacity: Capacity, own: FacilityCapacity) -> str:
    """Return the range of the year in which a facility is full, or nothing if chance cannot move it."""
    return between(*(calendar_year(capacity, factor) for factor in own.factor_range))


def share(factor: float) -> str:
    """Return a share as a percentage, rounded down so that it never promises too much."""
    return f"{math.floor(round(100 * factor, 6)):,}%".replace("-", "−")


def _in_brackets(words: str) -> str:
    return f" ({words})" if words else ""
