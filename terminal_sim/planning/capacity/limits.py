"""How many passengers a facility can take in 15 and in 60 minutes."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from terminal_sim.domain.capacity import capacities, service_times
from terminal_sim.domain.parts import RECLAIM, Facility
from terminal_sim.domain.steps import at, over_intervals
from terminal_sim.planning.capacity.grown_days import GrownDays
from terminal_sim.planning.capacity.growth import STEP, Full
from terminal_sim.planning.capacity.loads import Loads, places_at
from terminal_sim.planning.targets import target_wait_s

ENOUGH_SERVED = 10
"""With fewer passengers in its busiest hour, a facility's service time is taken from the terminal file."""
STRICTEST_SHARE = 0.999
"""No steady stream keeps every last passenger within a target."""


class Limits(NamedTuple):
    """In passengers."""

    in_15_min: float
    in_60_min: float


def limits_of(index: int, days: GrownDays, today: Loads, full: Full | None) -> Limits:
    """Returns the lesser of what a facility's servers can take, and what its floor can.

    Where passengers come in bursts, a facility is full before its servers are busy for a whole hour. Its
    limit is then the busiest hour of the day on which it is just full.

    Args:
        index: The facility's.
        days: The design day.
        today: The loads at today's traffic.
        full: When it is full, if the search found that. That day shows its pace under pressure.
    """
    terminal = days.study.terminal
    facility = terminal.facilities[index]
    servers = open_at_peak(index, days, today)
    if not servers:
        return Limits(0, 0)
    if terminal.is_belt(facility.kind):
        of_servers = _of_belts(index, servers, days, today)
    else:
        of_servers = queue_limits(
            servers,
            _service_s(index, servers, days, full.loads if full else today),
            _variation(facility),
            target_wait_s(terminal, facility.kind),
            terminal.standard(facility.kind).target_share,
        )
    in_15_min, in_60_min = map(min, of_servers, _of_floor(index, days, today))
    if full and full.factor and (busiest := full.loads.peak(index, 60)[0]):
        in_60_min = min(in_60_min, busiest * full.factor / STEP**full.level)
    return Limits(min(in_15_min, in_60_min), min(in_60_min, 4 * in_15_min))


def open_at_peak(index: int, days: GrownDays, loads: Loads) -> int:
    """Returns a facility's most servers in its busiest hour or, if nobody comes, in the whole day."""
    _, by_step = over_intervals(capacities(days.study)[index], days.meter.steps)
    passengers, steps = loads.peak(index, 60)
    return int((by_step[steps] if passengers else by_step).max())


def queue_limits(servers: int, service_s: float, cv: float, target_s: float, share: float) -> Limits:
    """Returns what desks or lanes can take while a share of passengers wait no longer than a target.

    The hour's limit can be kept up hour after hour, by passengers who come at random. The quarter's is one
    burst into an empty queue, whose last passenger waits as long as the target allows.
    """
    late_share = 1 - min(share, STRICTEST_SHARE)

    def excess(load: float) -> float:
        """Erlang's waiting time, with Allen and Cunneen's correction for the spread of service times."""
        decay = 2 * (servers - load) / (service_s * (1 + cv**2))
        return _chance_of_waiting(servers, load) * math.exp(-decay * target_s) - late_share

    load = scipy.optimize.brentq(excess, 1e-9, servers)
    return Limits(servers * (900 + target_s) / service_s, 3600 * load / service_s)


def _chance_of_waiting(servers: int, load: float) -> float:
    """Returns Erlang's C formula, for a load in servers' worth of work."""
    all_busy = math.exp(servers * math.log(load) - load - math.lgamma(servers + 1))
    blocked = all_busy / scipy.special.pdtr(servers, load)
    return blocked / (1 - load / servers * (1 - blocked))


def _variation(facility: Facility) -> float:
    """Returns the standard deviation of its service times, over their mean."""
    if facility.distribution == "lognormal":
        return facility.service_cv
    return 1 if facility.distribution == "exponential" else 0


def _service_s(index: int, servers: int, days: GrownDays, loads: Loads) -> float:
    """Returns a server's time for each passenger in the busiest hour, with that hour's mix and pace."""
    _, steps = loads.peak(index, 60)
    if (served := loads.served[index, steps].sum()) >= ENOUGH_SERVED:
        return float(loads.service_s[index, steps].sum() / served)
    facility = days.study.terminal.facilities[index]
    times = service_times(days.study, facility, (np.array([-np.inf]), np.array([servers])))
    fixed_s, factor = at(times, days.meter.steps.starts_s[steps]).mean(axis=0)
    return float(fixed_s + factor * days.preferences.central.service_s.get(facility.id, facility.service_s))


def _of_belts(index: int, belts: int, days: GrownDays, loads: Loads) -> Limits:
    """Returns the passengers of the flights that belts can deliver, one after the other."""
    study = days.study
    if flights := loads.deliveries[index]:
        on_a_flight = loads.came[index].sum() / flights
        delivery_s = loads.delivery_s[index] / flights
    else:
        arrivals = [f for f in study.flights if f.is_arrival and study.is_in_period(f)]
        on_a_flight = study.assumed_passengers(arrivals) / max(1, len(arrivals))
        delivery_s = study.terminal.facilities[index].service_s
    per_s = belts * on_a_flight / delivery_s
    return Limits(per_s * (900 + target_wait_s(study.terminal, RECLAIM)), per_s * 3600)


def _of_floor(index: int, days: GrownDays, loads: Loads) -> Limits:
    """Returns the design day's peaks, scaled up or down until the room is just full.

    In a room that nobody uses, passengers are taken to stay for as long as boarding is open.
    """
    terminal = days.study.terminal
    places = places_at(terminal, terminal.facilities[index])
    in_15_min, in_60_min = (loads.peak(index, minutes)[0] for minutes in (15, 60))
    if math.isinf(places) or not in_60_min or not loads.people[index].any():
        return Limits(places, places * 60 / max(15, terminal.boarding.opens_min))
    room = places / loads.people[index].max()
    return Limits(room * in_15_min, room * in_60_min)
