"""A forecast that is tested on past days may use only what was known before them."""

from dataclasses import replace
from typing import NamedTuple

from terminal_sim.domain.study import Study


class Hindsight(NamedTuple):
    """What a study says of its days that the planner's rule is not told.

    Attributes:
        cancelled: How many flights were cancelled. The forecast expects them to fly.
        delayed: How many left late. The forecast expects them on time.
        off_schedule: How many arrived early or late. The forecast uses their estimated times.
        unread: Why the cancelled flights cannot be read, if so. The forecast then lacks them.
        has_loads: Whether flights have passengers or load factors of their own. The forecast uses them.
        has_roster: Whether there is an opening plan. The forecast uses it.
    """

    cancelled: int
    delayed: int
    off_schedule: int
    unread: str
    has_loads: bool
    has_roster: bool


def as_scheduled(study: Study) -> tuple[Study, Hindsight]:
    """Return the study without its cancellations and delays, and what that did and did not take away."""
    flown = {flight.id: flight for flight in study.flights}
    listed = {flight.id: flight for flight in study.cancellations.flights} | flown
    on_time = tuple(
        flight if flight.is_arrival else flight._replace(delay_s=0) for _, flight in sorted(listed.items())
    )
    notices = study.notices
    if study.cancellations.flights:
        notices = tuple(notice for notice in notices if "skipped as cancelled" not in notice)
    scheduled = replace(study, flights=on_time, notices=notices).during([(study.start_s, study.end_s)])
    hindsight = Hindsight(
        cancelled=sum(flight.id not in flown for flight in scheduled.flights),
        delayed=sum(flight.delay_s > 0 and not flight.is_arrival for flight in study.flights),
        off_schedule=sum(flight.delay_s != 0 and flight.is_arrival for flight in study.flights),
        unread=study.cancellations.fault,
        has_loads=any(flight.load_factor is not None for flight in scheduled.flights),
        has_roster="openings" in study.inputs,
    )
    return scheduled, hindsight
