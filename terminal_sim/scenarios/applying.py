"""A study as a scenario leaves it."""

from collections.abc import Iterable
from dataclasses import replace

from calibration.errors import InputError, Place, some
from terminal_sim.domain.clock import DAY_S
from terminal_sim.domain.errors import errors_at
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.hours import Barrier, Override, Retiming, Within
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.offsets import require_one_clock_for
from terminal_sim.domain.routing import allowed_facilities, distinct_routings, require_routes
from terminal_sim.domain.study import LONGEST_LULL_DAYS, MAX_DAYS, Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Frozen
from terminal_sim.scenarios.changes import AddFacility, AddFlight, Delay
from terminal_sim.scenarios.flight_changes import FlightChange, with_changed_flights, with_flight
from terminal_sim.scenarios.idle_changes import idle_notices
from terminal_sim.scenarios.scenario import Scenario


def with_scenario[S: Study](study: S, scenario: Scenario) -> S:
    """Returns the study as the scenario leaves it. The period stays as it is: see `with_room_for`."""
    if not scenario.changes:
        return study
    terminal = scenario.amend(study.terminal)
    effects = scenario.overrides(terminal, study.days)
    changed = replace(
        study,
        overrides=(*study.overrides, *(effect for effect in effects if isinstance(effect, Override))),
        retimings=(*study.retimings, *(effect for effect in effects if isinstance(effect, Retiming))),
        group_retimings=(*study.group_retimings, *scenario.group_retimings(terminal)),
        barriers=(*study.barriers, *(effect for effect in effects if isinstance(effect, Barrier))),
    )
    if terminal is not study.terminal:
        changed = _in_terminal(changed, terminal)
    changed = replace(changed, notices=(*changed.notices, *idle_notices(changed, scenario)))
    for change, place, _ in scenario.changes:
        with errors_at(place):
            _require_one_clock(study, change)
            if isinstance(change, AddFlight):
                changed = with_flight(changed, study.flights, change.add_flight, place)
            elif isinstance(change, FlightChange.__value__):
                changed = with_changed_flights(changed, change, place)
    if not changed.flights:
        raise InputError(f"'{scenario.name}' leaves no flight.", "Cancel fewer.")
    with errors_at(Place(f"'{scenario.name}'")):
        if terminal is not study.terminal:
            require_routes(changed.layout, changed.cohorts)
        _require_detours(changed)
    return changed


def with_room_for[S: Study](study: S, scenarios: Iterable[Scenario]) -> S:
    """Returns the study with a period that holds the scenarios' delayed and added flights and early comers.

    An end that the user has fixed stays.
    """
    spans = [with_scenario(study, scenario).flown_span_s for scenario in scenarios if scenario.changes]
    start_s = study.start_s if study.chosen_days[0] else min([study.start_s, *(start for start, _ in spans)])
    end_s = study.end_s if study.chosen_days[1] else max([study.end_s, *(end for _, end in spans)])
    added_s = max(study.start_s - start_s, end_s - study.end_s)
    if end_s - start_s > MAX_DAYS * DAY_S or added_s > LONGEST_LULL_DAYS * DAY_S:
        days = (end_s - start_s) / DAY_S
        raise InputError(
            f"An added flight makes the period {days:,.0f} days long.", "Look for a mistyped year."
        )
    return replace(study, start_s=start_s, end_s=end_s)


def _require_one_clock(study: Study, change: Frozen) -> None:
    times = [change.start, change.end] if isinstance(change, Within) else []
    if isinstance(change, Delay):
        times.append(change.announced)
    elif isinstance(change, AddFlight):
        times.append(change.add_flight.when)
    elif isinstance(change, AddFacility):
        times += [when for window in change.add_facility.open or () for when in (window.start, window.end)]
    require_one_clock_for(study.terminal, "a time here", times, flights_have_offsets=study.has_offsets)


def _in_terminal[S: Study](study: S, terminal: Terminal) -> S:
    """Returns the study in the amended terminal, where its flights may use the facilities that are new."""
    added = terminal.facilities[len(study.terminal.facilities) :]
    limits: dict[object, frozenset[str]] = {}
    flights = []
    for flight in study.flights:
        key = (flight.zone, flight.allowed, *(rule.fits(flight) for rule in terminal.rules))
        if key not in limits:
            limits[key] = _with_new_facilities(flight, study.terminal, terminal)
        flights.append(flight._replace(allowed=limits[key]))
    layout = lay_out(terminal)
    changed = replace(study, layout=layout, flights=tuple(flights))
    routes = [
        layout.route(passengers, own_limits)
        for cohort, own_limits in distinct_routings(terminal, changed.cohorts)
        for passengers in layout.population.classes_in(cohort.market)
    ]
    unused = [
        new.id
        for new in added
        if (new.kind in terminal.queue_kinds or terminal.is_belt(new.kind))
        and all(route.onward_s[terminal.facility_index[new.id]] == float("inf") for route in routes)
    ]
    notices = study.notices
    if unused:
        namer = "zone or rule" if terminal.rules else "zone"
        notices += (f"No flight may use {some(unused)}. Put it in an area that the flights' {namer} names.",)
    return replace(changed, notices=notices)


def _with_new_facilities(flight: Flight, before: Terminal, after: Terminal) -> frozenset[str]:
    """Returns a flight's facilities, with those that are new and that it may use.

    It may use one beside a facility of that kind that it uses. Unless its own row limits that kind, it may
    also use one in an area that its rule or zone names.
    """
    usual_before = allowed_facilities(before, flight, {})
    usual_after = allowed_facilities(after, flight, {})
    allowed = flight.allowed
    for new in after.facilities[len(before.facilities) :]:
        of_kind = [facility for facility in before.facilities if facility.kind == new.kind]
        own = [facility for facility in of_kind if facility.id in flight.allowed]
        is_as_usual = own == [facility for facility in of_kind if facility.id in usual_before]
        is_beside = any(facility.area == new.area for facility in own)
        if is_beside or (own and is_as_usual and new.id in usual_after):
            allowed |= {new.id}
    return allowed


def _require_detours(study: Study) -> None:
    """Everyone who may be in the terminal while a link is closed needs another way from their door."""
    layouts, steps = study.detours
    for (start_s, number), (end_s, _) in zip(steps, [*steps[1:], (float("inf"), 0)], strict=True):
        cohorts = study.during([(start_s, end_s)]).cohorts if number else ()
        for cohort, limits in distinct_routings(study.terminal, cohorts):
            for passengers, _ in study.layout.population.mix(cohort.market, cohort.trait_shares):
                usual, left = (layout.route(passengers, limits) for layout in (layouts[0], layouts[number]))
                if left.entrances != usual.entrances:
                    raise InputError(
                        f"with the link closed, {passengers.name} on {cohort.flight.name} have no way "
                        f"{'to their gate' if cohort.outbound else 'out'}.",
                        "Add a link for the detour, or move the flight.",
                    )
