"""A study and its counts, line by line, as `check` prints them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from calibration.errors import some
from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.connections import connecting_passengers
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.parts import EXIT, Area, Facility
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.places import fitting_rules
from terminal_sim.io.flights.sectors import names_sectors
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.planning.terminal_words import (
    journey_in_words,
    parties_in_words,
    rule_in_words,
    trait_in_words,
)
from terminal_sim.scenarios.applying import with_scenario
from terminal_sim.scenarios.words import changes_in_words

MOST_AREAS_LISTED = 60
MOST_CHANGES_LISTED = 10
MOST_RULES_LISTED = 40


def terminal_lines(terminal: Terminal) -> Iterator[str]:
    """Yields the lines on a terminal's parts, journeys and plan."""
    kinds = Counter(facility.kind for facility in terminal.facilities)
    zone = f"in the time zone {terminal.timezone}" if terminal.has_timezone else "without a time zone"
    yield f"Terminal: {terminal.name}, {zone}"
    yield f"  areas: {len(terminal.areas)}, links: {len(terminal.links)}"
    yield f"  facilities: {', '.join(f'{count} {kind}' for kind, count in kinds.items())}"
    if not terminal.has_arrivals:
        yield f"  stages: {' > '.join(stage.id for stage in terminal.stages)}"
    if names_sectors(terminal):
        yield f"  sectors: {', '.join(sector.id for sector in terminal.sectors)}"
    yield from (f"  {journey_in_words(terminal, kind)}" for kind in terminal.passenger_types)
    yield from (f"  {trait_in_words(terminal, name)}" for name in terminal.traits)
    if max(terminal.party_sizes) > 1:
        yield f"  parties: {parties_in_words(terminal.party_sizes)}"
    yield "Plan (-> is a one-way link):"
    plan = list(_plan(terminal, None, "  "))
    yield from plan[:MOST_AREAS_LISTED]
    if len(plan) > MOST_AREAS_LISTED:
        yield f"  and {len(plan) - MOST_AREAS_LISTED:,} more areas"


def _plan(terminal: Terminal, outer: str | None, indent: str) -> Iterator[str]:
    """Yields each area under the one that it lies inside."""
    inner = [area for area in terminal.areas if area.inside == outer]
    for area in inner:
        is_last = area is inner[-1]
        branch, below = ("", "") if outer is None else ("`- ", "   ") if is_last else ("|- ", "|  ")
        yield f"{indent}{branch}{_area(terminal, area)}"
        yield from _plan(terminal, area.id, indent + below)


def _area(terminal: Terminal, area: Area) -> str:
    own = "; ".join(
        _facility(terminal, facility) for facility in terminal.facilities if facility.area == area.id
    )
    links = [
        f"{'->' if link.one_way else '--'} {link.end}"
        for link in terminal.links
        if link.start == area.id and (link.one_way or area.id not in terminal.enclosing(link.end))
    ]
    return "  ".join([f"{area.id}: {own}" if own else area.id, *links])


def _facility(terminal: Terminal, facility: Facility) -> str:
    name = "" if facility.id == facility.area else f"{facility.id}, "
    if terminal.is_belt(facility.kind):
        last_min = facility.first_bag_min + facility.service_s / 60
        bags = f"bags from {facility.first_bag_min:g} to {last_min:g} minutes after the arrival"
        return f"{name}{facility.servers:,} x belt, with {bags}"
    if facility.kind == EXIT and terminal.has_arrivals:
        return f"{name}an exit"
    service = "an unknown time" if facility.fit_service else f"{facility.service_s:g} s"
    only = f" for {some(facility.only_for)}" if facility.only_for else ""
    rejects = f", rejecting {100 * facility.rejects:g}%" if facility.rejects else ""
    return f"{name}{facility.servers:,} x {facility.kind} at {service}{only}{rejects}"


def flight_lines(study: LoadedStudy) -> Iterator[str]:
    """Yields the lines on the period's flights and opening plan."""
    flights = [flight for flight in study.flights if study.is_in_period(flight)]
    flown = span_in_words(flights[0].scheduled_s, flights[-1].scheduled_s, study.terminal.timezone)
    yield f"Flights: {len(flights):,}, {flown}"
    yield (
        f"  seats: {sum(flight.seats for flight in flights):,}, "
        f"for about {study.assumed_passengers(flights):,.0f} passengers without a fit"
    )
    if study.terminal.has_arrivals:
        yield from _directions(study, flights)
    if names_sectors(study.terminal) or study.terminal.has_arrivals:
        sectors = Counter(flight.sector for flight in flights)
        yield f"  by sector: {', '.join(f'{own.id} {sectors[own.id]:,}' for own in study.terminal.sectors)}"
    if not study.terminal.has_arrivals:
        international = sum(map(study.terminal.is_international, flights))
        sector = "" if names_sectors(study.terminal) else f"international: {international:,}, "
        yield f"  {sector}delayed: {sum(flight.delay_s > 0 for flight in flights):,}"
    for value, count in Counter(value for flight in flights for value, _ in flight.trait_shares).items():
        yield f"  flights with their own share of {value}: {count:,}"
    if study.terminal.zones:
        zones = Counter(flight.zone or "no zone" for flight in flights)
        yield f"  by zone: {', '.join(f'{zone} {count:,}' for zone, count in sorted(zones.items()))}"
    if study.openings:
        planned = dict.fromkeys(opening.facility for opening in study.openings)
        yield f"  opening plan: {len(study.openings):,} stretches, for {some(planned, 25)}"


def _directions(study: LoadedStudy, flights: Sequence[Flight]) -> Iterator[str]:
    arrivals = [flight for flight in flights if flight.is_arrival]
    departures = [flight for flight in flights if not flight.is_arrival]
    for name, own in (("arrivals", arrivals), ("departures", departures)):
        if not own:
            continue
        line = f"  {name}: {len(own):,}, with {study.assumed_passengers(own):,.0f} passengers"
        line += f"; delayed: {sum(flight.delay_s > 0 for flight in own):,}"
        yield f"{line}, early: {sum(flight.delay_s < 0 for flight in own):,}" if own is arrivals else line
    if not study.connections:
        return
    ids = {flight.id for flight in flights}
    coming = sum(count for inbound, _, count in study.connections if inbound in ids)
    going = sum(count for _, outbound, count in study.connections if outbound in ids)
    if "connections" in study.inputs:
        yield f"  connecting, by the table of connections: {coming:,} on arrivals and {going:,} on departures"
        return
    given = sum(connecting_passengers(flight, study.terminal) for flight in arrivals)
    yield (
        f"  connecting: {given:,} on arrivals and {going:,} on departures; "
        f"{coming:,} of those who arrive are matched to a departure"
    )


def rule_lines(study: LoadedStudy) -> tuple[list[str], list[str]]:
    """Returns a line for each rule with the number of flights that it fits, and a notice on those without."""
    rules = study.terminal.rules
    flights = [flight for flight in study.flights if study.is_in_period(flight)]
    fits = Counter(position for own in fitting_rules(study.terminal, flights) for position in own)
    lines = ["Rules (where two differ, the earlier one holds):"] if rules else []
    for position, rule in enumerate(rules[:MOST_RULES_LISTED]):
        count = f"{fits[position]:,} flight{'' if fits[position] == 1 else 's'}"
        lines.append(f"  {position + 1}. {rule_in_words(rule)} It fits {count}.")
    if len(rules) > MOST_RULES_LISTED:
        lines.append(f"  and {len(rules) - MOST_RULES_LISTED:,} more rules")
    idle = [position for position in range(len(rules)) if not fits[position]]
    if not idle:
        return lines, []
    notice = f"No flight of the period fits rule {some((str(position + 1) for position in idle), 25)}."
    if any(rules[position].gate for position in idle) and not any(flight.gate for flight in flights):
        notice += " No flight has a gate, so give the schedule a column 'gate'."
    return lines, [notice]


def scenario_lines(study: LoadedStudy) -> Iterator[str]:
    """Yields each scenario's changes."""
    yield f"Scenarios: {', '.join(study.scenarios)}"
    for name, scenario in study.scenarios.items():
        if sentences := changes_in_words(scenario, scenario.amend(study.terminal)):
            yield f"  {name}:"
            yield from (f"    {sentence}" for sentence in sentences[:MOST_CHANGES_LISTED])
        if len(sentences) > MOST_CHANGES_LISTED:
            yield f"    and {len(sentences) - MOST_CHANGES_LISTED:,} more changes"


def column_lines(headers: dict[str, dict[str, str]]) -> Iterator[str]:
    """Yields for each file the header that was taken for each column."""
    for file, columns in headers.items():
        read = (name if header == name else f"'{header}' as {name}" for name, header in columns.items())
        yield f"  read from {file}: {', '.join(read)}"


def count_lines(counts: Counts, terminal: Terminal) -> Iterator[str]:
    """Yields the lines on some counts' period, areas and gaps."""
    bins = counts.bins
    seen = np.sum(~np.isnan(counts.values))
    closed = counts.closed.sum()
    gaps = dict(zip(counts.areas, np.sum(np.isnan(counts.values) & ~counts.closed, axis=1), strict=True))
    yield (
        f"Counts: {counts.measure} every {bins.step_s / 60:g} minutes, "
        f"{span_in_words(bins.start_s, bins.end_s, bins.zone)}"
    )
    yield f"  areas: {some(counts.areas, 25)} ({len(counts.areas)} of {len(terminal.areas)})"
    yield (
        f"  values: {seen:,}, with a mean of {np.nanmean(counts.values):,.1f}; "
        f"gaps: {sum(gaps.values()):,}; closed: {closed:,}"
    )
    if any(gaps.values()):
        yield f"  gaps by area: {some((f'{area} {count:,}' for area, count in gaps.items() if count), 25)}"


def scenario_notices(study: LoadedStudy) -> Iterator[str]:
    """Yields what goes wrong, or is worth knowing, when each scenario is tried on the schedule."""
    for name, fault in study.faulty_scenarios.items():
        yield f"The scenario '{name}' cannot be used until its file is mended. {fault}"
    for scenario in study.scenarios.values():
        try:
            yield from with_scenario(study, scenario).notices
        except ValueError as error:
            yield f"The scenario '{scenario.name}' cannot be run on these flights. {error}"
