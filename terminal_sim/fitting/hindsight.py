"""A forecast that is tested on past days may use only what was known before them."""

from dataclasses import replace
from typing import NamedTuple

from terminal_sim.domain.flights import Flight, flight_key
from terminal_sim.domain.study import Study


class Hindsight(NamedTuple):
    """What a study says of its days that the planner's rule is not told.

    Attributes:
        cancelled: How many flights were cancelled. The forecast expects them to fly.
        delayed: How many left late. The forecast expects them on time.
        unread: Why the cancelled flights cannot be read, if so. The forecast then lacks them.
        has_loads: Whether flights have passengers or load factors of their own. The forecast uses them.
        has_roster: Whether there is an opening plan. The forecast uses it.
    """

    cancelled: int
    delayed: int
    unread: str
    has_loads: bool
    has_roster: bool


def as_scheduled(study: Study) -> tuple[Study, Hindsight]:
    """Return the study without its cancellations and delays, and what that did and did not take away."""
    flown = {_key(flight): flight for flight in study.flights}
    listed = {_key(flight): flight for flight in study.cancellations.flights} | flown
    on_time = tuple(listed[key]._replace(delay_s=0) for key in sorted(listed))
    notices = study.notices
    if study.cancellations.flights:
        notices = tuple(notice for notice in notices if "skipped as cancelled" not in notice)
    scheduled = replace(study, flights=on_time, notices=notices).during([(study.start_s, study.end_s)])
    hindsight = Hindsight(
        cancelled=sum(_key(flight) not in flown for flight in scheduled.flights),
        delayed=sum(flight.delay_s > 0 for flight in study.flights),
        unread=study.cancellations.fault,
        has_loads=any(flight.load_factor is not None for flight in scheduled.flights),
        has_roster="openings" in study.inputs,
    )
    return scheduled, hindsight


def _key(flight: Flight) -> tuple[float, str]:
    return flight.scheduled_s, flight_key(flight.name)
