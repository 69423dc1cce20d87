"""A study's flights and passengers, packed into the engine's arrays."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from terminal_sim.domain.classes import Market, PassengerClass
from terminal_sim.domain.cohorts import Cohort
from terminal_sim.domain.demand import ShowUp, ZoneDemand
from terminal_sim.domain.flights import Flight, flight_key
from terminal_sim.domain.layout import Limits, Route
from terminal_sim.domain.passengers import JOURNEYS, MOST_IN_PARTY, PassengerType
from terminal_sim.domain.routing import deboarding_of, limits_of_each
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.arrivals import COHORT, START, Demand
from terminal_sim.engine.packing import records
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.state import NOBODY, PASSENGER_CLASS

type Row = dict[str, object]


class DemandPacker:
    """Packs a study's cohorts. Those that are alike share their curves, shares and routes.

    Zones are numbered as in `fitted`, and all other demand comes after its last.
    """

    def __init__(self, study: Study, fitted: Mapping[str, ZoneDemand]) -> None:
        self._study = study
        self._terminal = terminal = study.terminal
        self._population = study.layout.population
        self._fitted = fitted
        self._types = [kind for journey in JOURNEYS for kind in terminal.types_of(journey)]
        self._journeys = [terminal.journey_of(kind) for kind in self._types]
        sizes = np.arange(1, MOST_IN_PARTY + 1)
        self._mean_party_sizes = {kind.id: _party_shares(terminal, kind) @ sizes for kind in self._types}
        self._zone_numbers = {zone: number for number, zone in enumerate(fitted)}
        self._flight_numbers = {id(flight): number for number, flight in enumerate(study.by_time)}
        self._flight_keys = {id(flight): _key_of(flight) for flight in study.flights}
        self._deboardings: dict[int, Row] = {}
        self._curves: dict[Hashable, int] = {}
        self._show_up_s = [terminal.demand.show_up.quantiles_s()]
        self._shares: dict[Hashable, int] = {}
        self._share_limits: list[np.ndarray] = []
        self._first_starts: dict[tuple[Market, Limits], int] = {}
        self._start_numbers: list[int] = []
        self._starts: list[tuple[int, int, int, int]] = []
        self._entrances: list[int] = []
        self._routes: dict[Hashable, tuple[int, PassengerClass, Limits]] = {}
        limits = limits_of_each(terminal, study.cohorts)
        self._cohorts = records(COHORT, list(map(self._cohort, study.cohorts, limits)))

    def routes(self) -> list[list[Route]]:
        """Returns the routes in each layout. Those that differ only in their entrances count as one."""
        return [
            [layout.route(passengers, limits) for _, passengers, limits in self._routes.values()]
            for layout in self._study.detours[0]
        ]

    def route_classes(self) -> list[PassengerClass]:
        """Returns for each route one of the classes that take it."""
        return [passengers for _, passengers, _ in self._routes.values()]

    def demand(self) -> Demand:
        terminal = self._terminal
        classes = records(PASSENGER_CLASS, [self._class(own) for own in self._population.classes])
        return Demand(
            cohorts=self._cohorts,
            classes=classes,
            show_up_s=np.array(self._show_up_s),
            share_limits=np.array(self._share_limits or np.ones((1, 1, 1))),
            trait_keys=np.array([key_of(trait) for trait in terminal.traits], np.uint64),
            trait_sizes=np.array([len(trait) for trait in terminal.traits.values()], int),
            party_limits=np.array(
                [_added_up(_party_shares(terminal, kind), MOST_IN_PARTY) for kind in self._types]
            ),
            start_numbers=np.array(self._start_numbers, np.int32),
            starts=np.array(self._starts, START),
            entrances=np.array(self._entrances, np.int32),
        )

    def _class(self, passengers: PassengerClass) -> Row:
        terminal = self._terminal
        sectors = filter(None, (passengers.market.inbound, passengers.market.outbound))
        return {
            "pace": terminal.walking_m_s / passengers.walking_m_s,
            "bags": passengers.bags,
            "show_up": self._curve_of(passengers.show_up) if passengers.show_up else -1,
            "international": any(terminal.sector(name).international for name in sectors),
        }

    def _cohort(self, cohort: Cohort, limits: Limits) -> Row:
        terminal = self._terminal
        flight = cohort.flight
        journey = cohort.journey
        key = self._flight_keys[id(flight)]
        zone = self._fitted.get(flight.zone) if journey == "departing" else None
        row: Row = {
            "flight": self._flight_numbers[id(flight)],
            "zone": self._zone_numbers[flight.zone] if zone else len(self._fitted),
            "shares": self._shares_of(cohort),
            "first_class": self._population.numbers[cohort.market].start,
            "first_start": self._first_start(cohort.market, limits),
            "first_type": self._journeys.index(journey),
        }
        if journey == "connecting":
            key = key_of(key, self._flight_keys[id(cohort.inbound)] if cohort.inbound else None)
            row |= {"key": key, "seats": cohort.connecting, "per_seat": flight.growth}
        else:
            seats = flight.seats - round((1 - cohort.share) * flight.booked(terminal.demand.load_factor))
            per_seat = passengers_per_seat(terminal, flight, zone) * flight.growth
            if seats < flight.seats:  # those who connect have taken the others
                per_seat *= cohort.share * flight.seats / max(1, seats)
            # Beside fitted demand, the factor mends its counters' miscount, which no other zone has.
            is_scaled = bool(zone) or not self._fitted
            row |= {"key": key, "seats": seats, "per_seat": per_seat, "is_scaled": is_scaled}
        if not cohort.inbound:
            return row | self._showing_up(flight, zone)
        if id(cohort.inbound) not in self._deboardings:
            self._deboardings[id(cohort.inbound)] = self._getting_off(cohort.inbound)
        return row | self._deboardings[id(cohort.inbound)]

    def _showing_up(self, flight: Flight, zone: ZoneDemand | None) -> Row:
        if zone:
            curve = self._fitted_curve(flight.zone, flight.scheduled.hour)
        else:
            curve = self._curve_of(self._terminal.show_up_for(flight))
        return {
            "inbound": NOBODY,
            "time_s": flight.scheduled_s,
            "earlier_s": flight.earlier_s,
            "show_up": curve,
        }

    def _getting_off(self, flight: Flight) -> Row:
        deboarding = deboarding_of(self._terminal, flight)
        on_board = flight.booked(self._terminal.demand.load_factor) * flight.growth
        row: Row = {
            "inbound": self._flight_numbers[id(flight)],
            "entrance_key": self._flight_keys[id(flight)],
            "time_s": flight.first_expected_s + deboarding.after_s,
        }
        if deboarding.by == "bus":
            buses = max(1, on_board / deboarding.bus_passengers)  # the last may be part full
            return row | {"batches": buses, "deboarding_s": 60 * deboarding.bus_every_min}
        return row | {"deboarding_s": 60 * on_board / (deboarding.doors * deboarding.per_door_min)}

    def _curve_of(self, show_up: ShowUp) -> int:
        """Returns the number of one of the terminal's own curves."""
        if id(show_up) not in self._curves:
            self._add_curve(id(show_up), show_up)
        return self._curves[id(show_up)]

    def _fitted_curve(self, zone: str, hour: int) -> int:
        if (zone, hour) not in self._curves:
            self._add_curve((zone, hour), self._fitted[zone].show_up(hour))
        return self._curves[zone, hour]

    def _add_curve(self, key: Hashable, show_up: ShowUp) -> None:
        self._curves[key] = len(self._show_up_s)
        self._show_up_s.append(show_up.quantiles_s())

    def _shares_of(self, cohort: Cohort) -> int:
        terminal = self._terminal
        key = (cohort.market, cohort.trait_shares)
        if key not in self._shares:
            self._shares[key] = len(self._share_limits)
            of_passengers, *traits = self._population.shares(*key)
            mean_sizes = [self._mean_party_sizes[kind.id] for kind in terminal.types_of(cohort.journey)]
            width = max(map(len, (terminal.passenger_types, *terminal.traits.values())))
            rows = [_added_up(shares, width) for shares in (of_passengers / mean_sizes, *traits)]
            self._share_limits.append(np.array(rows))
        return self._shares[key]

    def _first_start(self, market: Market, limits: Limits) -> int:
        if (market, limits) not in self._first_starts:
            self._first_starts[market, limits] = len(self._start_numbers)
            numbers: dict[Hashable, int] = {}
            for passengers in self._population.classes_in(market):
                if passengers.routing not in numbers:
                    numbers[passengers.routing] = len(self._starts)
                    self._add_start(passengers, limits)
                self._start_numbers.append(numbers[passengers.routing])
        return self._first_starts[market, limits]

    def _add_start(self, passengers: PassengerClass, limits: Limits) -> None:
        route = self._study.layout.route(passengers, limits)
        number, *_ = self._routes.setdefault(id(route.onward_s), (len(self._routes), passengers, limits))
        self._starts.append((number, route.stages[0], len(self._entrances), len(route.entrances)))
        self._entrances += route.entrances


def _key_of(flight: Flight) -> np.uint64:
    direction = [flight.direction] if flight.is_arrival else []
    return key_of(flight_key(flight.name), flight.scheduled_s, *direction)


def passengers_per_seat(terminal: Terminal, flight: Flight, zone: ZoneDemand | None) -> float:
    """Returns the passengers to expect for each seat of a flight, before any growth."""
    if zone:
        return zone.per_seat_of(flight.scheduled) * flight.relative_load(zone.load_factor)
    return terminal.demand.load_factor * flight.relative_load(terminal.demand.load_factor)


def _party_shares(terminal: Terminal, kind: PassengerType) -> np.ndarray:
    """Returns the share of a type's parties that have each size, from one up."""
    by_size = kind.party_sizes or terminal.party_sizes
    shares = np.array([by_size.get(size, 0) for size in range(1, MOST_IN_PARTY + 1)], float)
    return shares / shares.sum()


def _added_up(shares: Sequence[float] | np.ndarray, width: int) -> np.ndarray:
    """Returns the running total of some shares, which ends at exactly one, and stays there up to a width."""
    totals = np.cumsum(shares)
    return np.concatenate([totals / totals[-1], np.ones(width - len(totals))])
