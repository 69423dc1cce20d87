"""Which facilities and entrances a flight's passengers may use."""

import re
from collections.abc import Hashable, Iterable, Mapping
from functools import cache

import numpy as np

from calibration.errors import InputError
from terminal_sim.domain.classes import Market, PassengerClass, occurring
from terminal_sim.domain.cohorts import Cohort, local_cohort
from terminal_sim.domain.errors import choices
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.layout import Layout, Limits
from terminal_sim.domain.parts import GATE, STOP_KINDS, Facility
from terminal_sim.domain.rules import Deboarding
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling


def zone_named(cell: str, terminal: Terminal) -> str:
    """Returns the zone that a cell names, or "" for an empty cell."""
    zones = {spelling(zone): zone for zone in terminal.zones}
    if spelling(cell) in zones:
        return zones[spelling(cell)]
    if not cell:
        return ""
    raise InputError(
        f"the zone '{cell}' is not under 'zones' in terminal.yaml.", choices(cell, terminal.zones)
    )


def split_names(cell: str) -> list[str]:
    """Returns the facilities or areas that a cell lists."""
    return [name.strip() for name in re.split("[|;,]", cell) if name.strip()]


def allowed_facilities(terminal: Terminal, flight: Flight, cells: Mapping[str, str]) -> frozenset[str]:
    """Returns the facilities to which a flight is limited.

    For each kind, its own cell in `cells` decides, or else the first rule that names one, or else the zone.
    """
    by_rule = [rule.use for rule in terminal.rules if rule.use and rule.fits(flight)]
    in_zone = terminal.zones.get(flight.moved_to or flight.zone, ())
    by_kind: dict[str, set[str]] = {}
    for kind, cell in cells.items():
        if cell:
            by_kind[kind] = {f.id for name in split_names(cell) for f in _of_kind(terminal, name, kind)}
    for names in (*by_rule, in_zone):
        named = [facility for name in names for facility in terminal.facilities_named(name)]
        for kind in {facility.kind for facility in named}.intersection(terminal.processes):
            by_kind.setdefault(kind, {facility.id for facility in named if facility.kind == kind})
    return frozenset().union(*by_kind.values())


def deboarding_of(terminal: Terminal, flight: Flight) -> Deboarding:
    """Returns how the flight's passengers get off. What the first rule leaves out is as for all flights."""
    if flight.deboarding:  # a scenario has the last word
        usual = deboarding_of(terminal, flight._replace(deboarding=()))
        return usual.model_copy(update=dict(flight.deboarding))
    for rule in terminal.rules:
        if rule.deboarding and rule.fits(flight):
            own = rule.deboarding.model_dump(exclude_unset=True)
            if rule.deboarding.by != terminal.deboarding.by and "by" in own:
                own.setdefault("after_min", None)
            return terminal.deboarding.model_copy(update=own)
    return terminal.deboarding


def limits_of(terminal: Terminal, cohort: Cohort) -> Limits:
    """Returns what a cohort's flights limit it to."""
    return limits_of_each(terminal, [cohort])[0]


def limits_of_each(terminal: Terminal, cohorts: Iterable[Cohort]) -> list[Limits]:
    """Returns each cohort's limits. Many cohorts share an inbound flight, and many flights their facilities.

    Those who connect go by the inbound flight at the kinds of facility that no departing passenger uses.
    """

    @cache
    def on_arrival(flight: Flight) -> Limits:
        for rule in terminal.rules:
            if rule.entrance and rule.fits(flight):
                return Limits(flight.allowed, entrance=rule.entrance)
        areas = (terminal.facilities[gate].area for gate in terminal.named_of_kind(GATE, flight.allowed))
        return Limits(flight.allowed, gate_areas=tuple(dict.fromkeys(areas)))

    @cache
    def connecting(inbound: Limits, outbound: frozenset[str]) -> Limits:
        of_arrivals = terminal.arrivals_facilities
        return inbound._replace(allowed=(inbound.allowed & of_arrivals) | (outbound - of_arrivals))

    def limits(cohort: Cohort) -> Limits:
        if cohort.inbound is None:
            return Limits(cohort.flight.allowed)
        if cohort.outbound is None:
            return on_arrival(cohort.inbound)
        return connecting(on_arrival(cohort.inbound), cohort.outbound.allowed)

    return [limits(cohort) for cohort in cohorts]


def require_route(layout: Layout, flight: Flight) -> None:
    """Raises an InputError if some who begin or end their trip on the flight could not get through."""
    require_routes(layout, [local_cohort(flight)])


def require_routes(layout: Layout, cohorts: Iterable[Cohort]) -> None:
    """Raises an InputError if some passengers of the cohorts could not get through."""
    if stranded := first_stranded(layout, cohorts):
        cohort, passengers = stranded
        limits = limits_of(layout.terminal, cohort)
        cause = f"the {'gate' if cohort.outbound else 'way out'} cannot be reached by {passengers.name}"
        if cohort.inbound and cohort.outbound:
            cause += f" from {cohort.inbound.name} to {cohort.outbound.name}"
        if limits.entrance:
            cause += f" from '{limits.entrance}'"
        if limits.allowed:
            cause += f" who may use only {', '.join(sorted(limits.allowed))}"
        raise InputError(f"{cause}.", "Allow other facilities, or add a link.")


def first_stranded(layout: Layout, cohorts: Iterable[Cohort]) -> tuple[Cohort, PassengerClass] | None:
    """Returns a cohort and a class of its passengers who have no route, if there are any."""
    terminal = layout.terminal
    for cohort, limits in distinct_routings(terminal, cohorts):
        for passengers, _ in layout.population.mix(cohort.market, cohort.trait_shares):
            if not layout.route(passengers, limits).entrances:
                return cohort, passengers
    return None


def distinct_routings(terminal: Terminal, cohorts: Iterable[Cohort]) -> list[tuple[Cohort, Limits]]:
    """Returns one cohort, with its limits, for all that have the same classes of passenger and routes."""
    found: dict[object, tuple[Cohort, Limits]] = {}
    cohorts = [cohort for cohort in cohorts if terminal.types_of(cohort.journey)]
    for cohort, limits in zip(cohorts, limits_of_each(terminal, cohorts), strict=True):
        found.setdefault((cohort.market, limits, occurring(cohort.trait_shares)), (cohort, limits))
    return list(found.values())


def has_choices(layout: Layout, cohorts: Iterable[Cohort]) -> bool:
    """Returns whether some of their passengers can make a stop, or choose between two facilities."""
    terminal = layout.terminal
    if any(terminal.facilities[facility].kind in STOP_KINDS for _, facility in layout.actions()):
        return True
    routes = (
        layout.route(passengers, limits)
        for cohort, limits in distinct_routings(terminal, cohorts)
        for passengers, _ in layout.population.mix(cohort.market, cohort.trait_shares)
    )
    return any(np.isfinite(route.onward_s).sum() > len(route.stages) for route in routes)


def unused_by_first_sector(layout: Layout) -> list[str]:
    """Returns the stages and the gates that nobody would use if every flight were of the first sector."""
    terminal = layout.terminal
    population = layout.population
    first = {"", terminal.sectors[0].id}

    def routings(markets: Iterable[Market]) -> dict[Hashable, PassengerClass]:
        classes = (passengers for market in markets for passengers, _ in population.mix(market))
        return {(own.routing, bool(own.market.outbound)): own for own in classes}

    at_home = routings(market for market in population.numbers if {market.inbound, market.outbound} <= first)
    others = [own for routing, own in routings(population.numbers).items() if routing not in at_home]

    def board_at(gate: str, classes: Iterable[PassengerClass]) -> bool:
        limits = Limits(frozenset([gate]))
        return any(layout.route(own, limits).entrances for own in classes if own.market.outbound)

    stages = {index for own in others for index in own.stages}
    stages -= {index for own in at_home.values() for index in own.stages}
    gates = sorted(terminal.facilities[index].id for index in terminal.of_kind(GATE))
    return [
        *(f"the stage {terminal.stages[index].id}" for index in sorted(stages)),
        *(gate for gate in gates if board_at(gate, others) and not board_at(gate, at_home.values())),
    ]


def _of_kind(terminal: Terminal, name: str, kind: str) -> list[Facility]:
    named = [facility for facility in terminal.facilities_named(name) if facility.kind == kind]
    if not named:
        known = [terminal.facilities[index].id for index in terminal.of_kind(kind)]
        raise InputError(f"'{name}' is no {kind}.", choices("", known))
    return named
