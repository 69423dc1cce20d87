"""A flight of the schedule."""

import math
from datetime import datetime
from typing import NamedTuple

from terminal_sim.domain.values import spelling

MAX_SEATS = 2_000


class Flight(NamedTuple):
    name: str
    scheduled: datetime
    delay_s: float
    seats: int
    load_factor: float | None
    zone: str
    international: bool
    allowed: frozenset[str]
    """Facility ids. A kind of facility of which none is named is not limited."""
    growth: float = 1
    earlier_s: float = 0
    """A scenario's: how many times as many passengers come, and how much sooner."""
    announcements: tuple[tuple[float, float], ...] = ()
    """When a further delay becomes known, and how long it is. `delay_s` is known from the start."""
    moved_to: str = ""
    """The zone to which a scenario has moved it. Its demand is still that of `zone`."""

    def relative_load(self, usual: float) -> float:
        """How full it is beside a flight at the usual load factor."""
        return 1 if self.load_factor is None else self.load_factor / usual

    @property
    def scheduled_s(self) -> float:
        return self.scheduled.timestamp()

    @property
    def first_expected_s(self) -> float:
        return self.scheduled_s + self.delay_s

    @property
    def departure_s(self) -> float:
        return self.expected_s(math.inf)

    def expected_s(self, now_s: float) -> float:
        """The departure, going by what has been announced so far."""
        return self.first_expected_s + sum(by_s for at_s, by_s in self.announcements if at_s <= now_s)


def flight_key(name: str) -> str:
    """XA 101 and xa101 are one flight."""
    return spelling(name).replace(" ", "")


class Cancellations(NamedTuple):
    flights: tuple[Flight, ...] = ()
    """As they were scheduled."""
    fault: str = ""
    """Why they cannot be read, if so. That stops nothing, since they bring no passengers."""
