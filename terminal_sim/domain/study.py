"""A study: a terminal, and its flights in a period."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Self

import networkx as nx
import numpy as np

from calibration.errors import InputError, Message, Setting
from terminal_sim.domain.clock import TimeBins, days_between, local_time, span_in_words
from terminal_sim.domain.cohorts import Cohort, cohorts_of
from terminal_sim.domain.demand import EARLIEST_MIN
from terminal_sim.domain.flights import Cancellations, Connection, Flight
from terminal_sim.domain.hours import Barrier, GroupRetiming, Opening, Override, Retiming
from terminal_sim.domain.layout import Layout, detour
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.walks import area_graph

MAX_DAYS = 800
LONGEST_LULL_DAYS = 300
"""Unless the user has fixed the period, a longer time without flights is taken for a mistyped year."""
MAX_CELLS = 50_000_000
MAX_DETOURS = 50
ARRIVALS_STAY_S = 4 * 3600
"""A period allows so long for an arriving flight's passengers to leave the terminal."""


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
    is_fixed: tuple[bool, bool]
    """Whether the user chose the period's start, and its end. If not, they follow the flights."""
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
    def graph(self) -> nx.DiGraph:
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

    @property
    def flown_span_s(self) -> tuple[float, float]:
        """The whole hours from when the first passenger may come until the last has gone."""
        firsts_s, lasts_s = zip(*map(self._span_s, self.flights), strict=True)
        first_s, last_s = min(firsts_s), max(lasts_s)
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

        def overlaps(first_s: float, last_s: float) -> bool:
            return any(start_s <= last_s and first_s < end_s for start_s, end_s in spans)

        flights = tuple(flight for flight in self.flights if overlaps(*self._span_s(flight)))
        cut = replace(self, flights=flights, start_s=min(spans)[0], end_s=max(end for _, end in spans))
        if not self.connections:
            return cut
        own = {flight.id for flight in flights}
        wanted = own.copy()
        for inbound, outbound, _ in self.connections:
            if inbound and (inbound in own or outbound in own or overlaps(inbound[0], outbound[0])):
                wanted |= {inbound, outbound}
        return replace(
            cut,
            flights=tuple(flight for flight in self.flights if flight.id in wanted),
            connections=tuple(link for link in self.connections if {link.inbound, link.outbound} & wanted),
        )

    def presence_s(self, flight: Flight) -> tuple[float, float]:
        """Returns from when until when those who begin or end their trip on a flight may be inside."""
        if flight.is_arrival:
            return flight.first_expected_s, flight.actual_s + ARRIVALS_STAY_S
        return flight.scheduled_s - self.longest_lead_s, flight.actual_s

    def _span_s(self, flight: Flight) -> tuple[float, float]:
        """Returns the same, stretched to its scheduled time, by which a flight belongs to a period."""
        first_s, last_s = self.presence_s(flight)
        return min(first_s, flight.scheduled_s), max(last_s, flight.scheduled_s)

    def time_bins(self, interval_min: float, origin_s: float | None = None) -> TimeBins:
        if not (1 / 60 <= interval_min <= 1440):
            limits = "{} must be between a second and a day (1440), not {:g}."
            raise InputError(Message(limits, Setting("interval_min"), interval_min))
        bins = TimeBins.covering(
            self.start_s, self.end_s, round(60 * interval_min), self.terminal.timezone, origin_s
        )
        if bins.size * len(self.terminal.areas) > MAX_CELLS:
            raise InputError(
                f"That makes over {MAX_CELLS:,} counts.",
                Message("Use a longer {} or fewer days.", Setting("interval_min")),
            )
        return bins


def require_study(given: object) -> None:
    if not isinstance(given, Study):
        raise TypeError(f"study must come from load_study, not be a {type(given).__name__}")
