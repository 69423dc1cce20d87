"""When the schedule sends passengers to each area. It is rough, and serves to compare days."""

from collections import defaultdict

import numpy as np
import pandas as pd

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.classes import Market
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.cohorts import Cohort
from terminal_sim.domain.layout import Limits
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.routing import limits_of_each
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal

GROUPS_A_FLIGHT = 16
"""A flight's passengers come, and board, in so many equal groups."""

USUAL_STAY_S = 1800
"""Those who arrive are due for so long after their flight."""

type Routing = tuple[Market, Limits]


class PassengersDue:
    """By area and interval, the passengers who may use the area. Nobody is due where all is shut."""

    def __init__(self, study: Study, bins: TimeBins) -> None:
        self._study = study
        self._bins = bins
        self._servers = capacities(study)
        cohorts: dict[Routing, list[Cohort]] = defaultdict(list)
        for cohort, limits in zip(study.cohorts, limits_of_each(study.terminal, study.cohorts), strict=True):
            cohorts[cohort.market, limits].append(cohort)
        self._coming = {routing: self._by_coming_in(own) for routing, own in cohorts.items()}
        self._boarding = {routing: self._by_boarding(own) for routing, own in cohorts.items()}
        self._routes = {routing: self._routes_of(routing) for routing in cohorts}

    def at(self, area: int) -> np.ndarray:
        """Returns an area's passengers by interval. At gates they are due while their flight boards."""
        terminal = self._study.terminal
        inside = _facilities_inside(terminal, area)
        processes = processes_inside(terminal, area)
        has_only_gates = {terminal.facilities[n].kind for n in processes} == {"gate"}
        used = processes or [self._nearest_process(area)]
        due = np.zeros(self._bins.size)
        for routing, people in (self._boarding if has_only_gates else self._coming).items():
            due += people * sum(share for share, may_use in self._routes[routing] if may_use[used].any())
        if inside:
            due *= np.any([over_intervals(self._servers[n], self._bins)[0] > 0 for n in inside], axis=0)
        # Gates change from day to day, so only elsewhere does the period tell of the days outside it.
        return due if has_only_gates else self._as_usual_outside_the_period(due)

    def _by_coming_in(self, cohorts: list[Cohort]) -> np.ndarray:
        terminal = self._study.terminal
        sector = terminal.sector(cohorts[0].flight.sector)
        usual = terminal.demand.show_up_international if sector.international else terminal.demand.show_up
        leads_s = np.quantile((sector.show_up or usual).quantiles_s(), _middles(0, 1))
        by_road = [cohort for cohort in cohorts if not cohort.inbound]
        by_air = [cohort for cohort in cohorts if cohort.inbound]
        landed_s = [cohort.inbound.actual_s for cohort in by_air if cohort.inbound]
        showing_up = self._by_interval(by_road, [cohort.flight.scheduled_s for cohort in by_road], leads_s)
        return showing_up + self._by_interval(by_air, landed_s, -_middles(0, USUAL_STAY_S))

    def _by_boarding(self, cohorts: list[Cohort]) -> np.ndarray:
        boarding = self._study.terminal.boarding
        leads_s = 60 * _middles(boarding.closes_min, boarding.opens_min)
        return self._by_interval(cohorts, [cohort.flight.actual_s for cohort in cohorts], leads_s)

    def _by_interval(self, cohorts: list[Cohort], times_s: list[float], leads_s: np.ndarray) -> np.ndarray:
        """Returns the passengers of each interval, if a group comes at each lead before its cohort's time."""
        usual = self._study.terminal.demand.load_factor
        people = np.array([cohort.share * cohort.flight.booked(usual) for cohort in cohorts])
        moments_s = np.subtract.outer(times_s, leads_s).ravel()
        weights = np.repeat(people / GROUPS_A_FLIGHT, GROUPS_A_FLIGHT)
        span_s = (self._bins.start_s, self._bins.end_s)
        return np.histogram(moments_s, self._bins.size, span_s, weights=weights)[0]

    def _routes_of(self, routing: Routing) -> list[tuple[float, np.ndarray]]:
        """Returns each class of passenger's share, and by facility whether they may use it."""
        market, limits = routing
        layout = self._study.layout
        mix = layout.population.mix(market)
        return [(share, np.isfinite(layout.route(passengers, limits).onward_s)) for passengers, share in mix]

    def _nearest_process(self, area: int) -> int:
        """Returns the desk, lane or gate whose passengers stand in for those of a shop or a corridor."""
        layout = self._study.layout
        is_stop = [facility.kind in STOP_KINDS for facility in layout.terminal.facilities]
        return int(np.where(is_stop, np.inf, layout.walk_s[area, layout.front]).argmin())

    def _as_usual_outside_the_period(self, due: np.ndarray) -> np.ndarray:
        """Returns the passengers with the period's mean for that time of day where no flights are known."""
        starts_s = self._bins.starts_s
        in_period = (starts_s + self._bins.step_s > self._study.start_s) & (starts_s < self._study.end_s)
        usual = pd.Series(due).where(in_period).groupby(self._bins.hours).transform("mean")
        return np.where(in_period, due, usual.fillna(0))


def processes_inside(terminal: Terminal, area: int) -> list[int]:
    """Returns the desks, lanes and gates of an area and of the areas within it."""
    return [n for n in _facilities_inside(terminal, area) if terminal.facilities[n].kind not in STOP_KINDS]


def _facilities_inside(terminal: Terminal, area: int) -> list[int]:
    return list(terminal.facilities_by_area.get(terminal.areas[area].id, ()))


def _middles(low: float, high: float) -> np.ndarray:
    """Returns the middles of the groups' equal parts of a range."""
    return low + (high - low) * (np.arange(GROUPS_A_FLIGHT) + 0.5) / GROUPS_A_FLIGHT
