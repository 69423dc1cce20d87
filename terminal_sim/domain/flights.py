"""A flight of the schedule, and the passengers who connect between two."""

import math
import re
from datetime import datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from terminal_sim.domain.values import NAMES_CACHED, spelling

MAX_SEATS = 2_000

type Direction = Literal["departure", "arrival"]

type FlightId = tuple[float, str, Direction]
"""Its scheduled time, its `flight_key` and its direction. No scenario changes them."""


class Flight(NamedTuple):
    name: str
    scheduled: datetime
    delay_s: float
    """Only an arrival's can be negative."""
    seats: int
    load_factor: float | None
    zone: str
    sector: str
    allowed: frozenset[str]
    """Facility ids. A kind of facility of which none is named is not limited."""
    direction: Direction = "departure"
    gate: str = ""
    """As the schedule writes it, for the terminal's rules."""
    connecting: int | None = None
    """How many of its passengers change planes here, if the schedule says so."""
    trait_shares: tuple[tuple[str, float], ...] = ()
    """The shares of those values of traits that its row gives."""
    growth: float = 1
    earlier_s: float = 0
    """A scenario's: how many times as many passengers come, and how much sooner."""
    announcements: tuple[tuple[float, float], ...] = ()
    """When a further delay becomes known, and how long it is. `delay_s` is known from the start."""
    moved_to: str = ""
    """The zone to which a scenario has moved it. Its demand is still that of `zone`."""
    bags_later_s: float = 0
    deboarding: tuple[tuple[str, object], ...] = ()
    """A scenario's: how much later an arrival's bags come, and the keys of its `Deboarding` that change."""

    def relative_load(self, usual: float) -> float:
        """How full it is beside a flight at the usual load factor."""
        return 1 if self.load_factor is None else self.load_factor / usual

    def booked(self, usual: float) -> float:
        """Returns the passengers to expect on board, given the usual load factor, before any growth."""
        return self.seats * usual * self.relative_load(usual)

    @property
    def id(self) -> FlightId:
        return self.scheduled_s, flight_key(self.name), self.direction

    @property
    def is_arrival(self) -> bool:
        return self.direction == "arrival"

    @property
    def airline(self) -> str:
        """The code before its number, such as U2 of U2 107, or "" if its name has none."""
        return _airline_in(self.name)

    @property
    def scheduled_s(self) -> float:
        return self.scheduled.timestamp()

    @property
    def first_expected_s(self) -> float:
        return self.scheduled_s + self.delay_s

    @property
    def actual_s(self) -> float:
        """When it leaves its stand or reaches it, with every delay."""
        return self.expected_s(math.inf)

    def expected_s(self, now_s: float) -> float:
        """Returns its departure or arrival, going by what has been announced so far."""
        return self.first_expected_s + sum(by_s for at_s, by_s in self.announcements if at_s <= now_s)


def flight_key(name: str) -> str:
    """XA 101 and xa101 are one flight."""
    return spelling(name).replace(" ", "")


@lru_cache(NAMES_CACHED)
def _airline_in(name: str) -> str:
    match = re.fullmatch(r"(.+?)[ -]\d+\w?|([^\W\d]{3}|\w\w)\d+\w?", name.strip())
    return (match[1] or match[2]) if match else ""


class Connection(NamedTuple):
    """Passengers who change from one flight to another. If a scenario cancels either, they do not come."""

    inbound: FlightId | None
    """None if the schedule lacks it. They then come in airside, by the show-up curve."""
    outbound: FlightId
    passengers: int


class Cancellations(NamedTuple):
    flights: tuple[Flight, ...] = ()
    """As they were scheduled."""
    fault: str = ""
    """Why they cannot be read, if so. That stops nothing, since they bring no passengers."""
