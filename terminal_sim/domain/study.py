"""A study: a terminal, and its flights in a period."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from calibration.errors import InputError, Message, Setting
from terminal_sim.domain.clock import TimeBins, days_between, local_time, span_in_words
from terminal_sim.domain.cohorts import Cohort, cohorts_of
from terminal_sim.domain.demand import EARLIEST_MIN
from terminal_sim.domain.flight_times import FlightTimes
from terminal_sim.domain.flights import Cancellations, Connection, Flight
from terminal_sim.domain.hours import Barrier, GroupRetiming, Opening, Override, Retiming
from terminal_sim.domain.layout import Layout, detour
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.walks import area_graph

if TYPE_CHECKING:
    import networkx as nx

MAX_DAYS = 800
LONGEST_LULL_DAYS = 300
"""Unless the user has fixed the period, a longer time without flights is taken for a mistyped year."""
MAX_CELLS = 50_000_000
MAX_DETOURS = 50


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """All that a simulation needs to know of an airport and a period."""

    layout: Layout
    flights: tuple[Flight, ...]
    """All that can have passengers in the terminal during the period, also if they leave outside it."""
    cancellations: Cancellations
    openings: tuple[Opening, ...]
    start_s: float
    end_s: float
    chosen_days: tuple[date | None, date | None]
    """The first and the last day, where the user chose them. Otherwise the period follows the flights."""
    inputs: dict[str, str]
    """The SHA-256 of each file read."""
    notices: tuple[str, ...]
    has_offsets: bool = False
    """Whether the schedule's times were written in UTC or at an offset from it."""
    overrides: tuple[Override, ...] = ()
    retimings: tuple[Retiming, ...] = ()
    group_retimings: tuple[GroupRetiming, ...] = ()
    barriers: tuple[Barrier, ...] = ()
    connections: tuple[Connection, ...] = ()

    def __repr__(self) -> str:
        return f"<Study of {self.terminal.name}: {len(self.flights):,} flights>"

    @property
    def terminal(self) -> Terminal:
        return self.layout.terminal

    @property
    def needs_offsets(self) -> bool:
        """Whether a time can be read back only if it is written with its offset from UTC."""
        return self.has_offsets and not self.terminal.has_timezone

    @property
    def graph(self) -> "nx.DiGraph":
        """The areas and links. Nodes have `name`, `floor_m2` and `pos`; edges have `length_m`."""
        return area_graph(self.terminal)

    @cached_property
    def by_time(self) -> list[Flight]:
        """The flights in the order in which the engine numbers them."""
        return sorted(self.flights, key=lambda flight: flight.first_expected_s)

    @cached_property
    def cohorts(self) -> list[Cohort]:
        return cohorts_of(self.by_time, self.connections, self.terminal)

    @cached_property
    def detours(self) -> tuple[list[Layout], list[tuple[float, int]]]:
        """The usual layout, then one for each set of closed links; and from when each is in force."""
        sets: dict[frozenset[frozenset[str]], int] = {frozenset(): 0}
        steps = []
        edges_s = [edge_s for barrier in self.barriers for edge_s in (barrier.start_s, barrier.end_s)]
        for moment_s in sorted({-np.inf, *edges_s}):
            closed = frozenset(
                barrier.link for barrier in self.barriers if barrier.start_s <= moment_s < barrier.end_s
            )
            steps.append((moment_s, sets.setdefault(closed, len(sets))))
        if len(sets) > MAX_DETOURS:
            raise InputError(
                f"Links close in over {MAX_DETOURS} different combinations.", "Simplify the scenario."
            )
        self.layout.require_room_for_detours(len(sets))
        return [self.layout, *(detour(self.layout, closed) for closed in list(sets)[1:])], steps

    @cached_property
    def longest_lead_s(self) -> float:
        """Nobody comes earlier than this before a scheduled departure."""
        demand = self.terminal.demand
        curves = [demand.show_up, demand.show_up_international, demand.show_up_early]
        curves += [sector.show_up for sector in self.terminal.sectors]
        curves += [passengers.show_up for passengers in self.layout.population.classes]
        longest_min = max([EARLIEST_MIN, *(end for curve in curves if curve for end in curve.percent_by_min)])
        return 60 * longest_min + max([0, *(flight.earlier_s for flight in self.flights)])

    @cached_property
    def flight_times(self) -> FlightTimes:
        return FlightTimes(self.flights, self.connections, self.longest_lead_s)

    @property
    def flown_span_s(self) -> tuple[float, float]:
        """The whole hours from when the first passenger may come until the last has gone."""
        first_s = float(self.flight_times.first_s.min())
        last_s = float(self.flight_times.last_s.max())
        hours = TimeBins.covering(first_s, last_s + 1, 3600, self.terminal.timezone)
        return hours.start_s, hours.end_s

    @property
    def days(self) -> list[date]:
        """The period's dates, with a margin at each end for those who come or leave round midnight."""
        first, last = (
            local_time(moment, self.terminal.timezone).date() for moment in (self.start_s, self.end_s)
        )
        return days_between(first - timedelta(2), last + timedelta(1))

    def assumed_passengers(self, flights: Iterable[Flight]) -> float:
        """Returns how many the terminal file expects on those of the flights that are in the period."""
        usual = self.terminal.demand.load_factor
        return sum(flight.booked(usual) * flight.growth for flight in flights if self.is_in_period(flight))

    def is_in_period(self, flight: Flight) -> bool:
        """Returns whether the flight is scheduled in the period."""
        return self.start_s <= flight.scheduled_s < self.end_s

    def idle_notice(
        self, name: str, openings: Iterable[Opening | Override | Retiming | Barrier]
    ) -> tuple[str, ...]:
        """Returns a warning if there are openings, and all lie outside the period."""
        inside = [opening.start_s < self.end_s and self.start_s < opening.end_s for opening in openings]
        if any(inside) or not inside:
            return ()
        period = span_in_words(self.start_s, self.end_s, self.terminal.timezone)
        return (f"{name} changes nothing in the period, {period}. Check its times.",)

    def during(self, spans_s: Iterable[tuple[float, float]]) -> Self:
        """Returns the study cut down to some spans of time, and to the flights that matter to them."""
        spans = list(spans_s)
        flights, connections = self.flight_times.during(spans)
        return replace(
            self,
            flights=tuple(self.flights[position] for position in flights),
            connections=tuple(self.connections[position] for position in connections),
            start_s=min(start_s for start_s, _ in spans),
            end_s=max(end_s for _, end_s in spans),
        )

    def time_bins(self, interval_min: float, origin_s: float | None = None) -> TimeBins:
        require_interval(interval_min)
        bins = TimeBins.covering(
            self.start_s, self.end_s, round(60 * interval_min), self.terminal.timezone, origin_s
        )
        if bins.size * len(self.terminal.areas) > MAX_CELLS:
            raise InputError(
                f"That makes over {MAX_CELLS:,} counts.",
                Message("Use a longer {} or fewer days.", Setting("interval_min")),
            )
        return bins


def require_interval(interval_min: float) -> None:
    if not 1 / 60 <= interval_min <= 1440:
        limits = "{} must be between a second and a day (1440), not {:g}."
        raise InputError(Message(limits, Setting("interval_min"), interval_min))


def require_study(given: object) -> None:
    if not isinstance(given, Study):
        raise TypeError(f"study must come from load_study, not be a {type(given).__name__}")
