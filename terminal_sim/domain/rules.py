"""What a terminal file says of flights: how passengers get off, connect, and which facilities they use."""

import re
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from calibration.errors import InputError
from terminal_sim.domain.flights import Direction, Flight, flight_key
from terminal_sim.domain.passengers import Share
from terminal_sim.domain.values import NAMES_CACHED, Frozen, Name, Names

Minutes = Annotated[float, Field(ge=0, le=1440)]

USUAL_AFTER_MIN = {"door": 3, "bus": 10}


class Deboarding(Frozen):
    """How an arriving flight's passengers come into the terminal: in a stream, or in busloads."""

    by: Literal["door", "bus"] = "door"
    """With `door` the passengers come in as a stream, and with `bus` they come in busloads."""
    after_min: Minutes | None = None
    """The minutes from the aircraft's arrival until the first of them comes in.

    The default is 3, or 10 by bus.
    """
    doors: Annotated[int, Field(ge=1, le=10)] = 1
    """How many of the aircraft's doors are in use."""
    per_door_min: Annotated[float, Field(ge=1, le=1000)] = 18
    """How many passengers pass one door in a minute."""
    bus_passengers: Annotated[int, Field(ge=1, le=2000)] = 70
    """The mean load of a full bus."""
    bus_every_min: Minutes = 4
    """The minutes between two buses."""

    @property
    def after_s(self) -> float:
        return 60 * (USUAL_AFTER_MIN[self.by] if self.after_min is None else self.after_min)


class ConnectionTimes(Frozen):
    """How passengers connect, where no table of connections says so."""

    shortest_min: Minutes = 45
    """The fewest scheduled minutes between the two flights."""
    usual_min: Annotated[float, Field(gt=0, le=1440)] = 100
    """The likeliest number of minutes between them."""
    longest_min: Minutes = 720
    """The most minutes between them."""
    share: Share = 0
    """The share of the passengers who connect, on a flight whose row gives no number."""

    @model_validator(mode="after")
    def _times_rise(self) -> Self:
        if self.shortest_min > self.longest_min:
            raise InputError("'shortest_min' is longer than 'longest_min'.", "Swap them.")
        return self


class FlightRule(Frozen):
    """Flights that meet all of its conditions are handled as it says. In a name, * stands for anything."""

    flight: Names = ()
    """The rule fits only flights with one of these names."""
    airline: Names = ()
    """It fits only these airlines. The airline is the code before a flight's number."""
    gate: Names = ()
    """It fits only flights at these gates, as the schedule writes them."""
    zone: Names = ()
    """It fits only flights in these zones."""
    sector: Names = ()
    """It fits only flights of these sectors."""
    direction: Direction | None = None
    """It fits only flights in this direction."""
    least_seats: Annotated[int, Field(ge=0)] = 0
    """It fits only flights with at least this many seats."""

    use: Names = ()
    """The facilities that these flights may use, or the areas that hold them.

    For any other kind of facility, the choice stays free.
    """
    entrance: Name | None = None
    """The area in which an arrival's passengers come in."""
    deboarding: Deboarding | None = None
    """How an arrival's passengers get off."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.use or self.entrance or self.deboarding):
            raise InputError("this rule changes nothing.", "Add 'use', 'entrance' or 'deboarding'.")
        if self.direction == "departure" and (self.entrance or self.deboarding):
            raise InputError(
                "'entrance' and 'deboarding' concern only arrivals.", "Remove that key, or 'direction'."
            )
        return self

    def fits(self, flight: Flight) -> bool:
        conditions = (
            (self.flight, flight.name),
            (self.airline, flight.airline),
            (self.gate, flight.gate),
            (self.zone, flight.moved_to or flight.zone),
            (self.sector, flight.sector),
        )
        return (
            self.direction in (None, flight.direction)
            and flight.seats >= self.least_seats
            and all(fits_any(value, patterns) for patterns, value in conditions if patterns)
        )


@lru_cache(NAMES_CACHED)
def fits_any(name: str, patterns: Names) -> bool:
    """Returns whether a name fits one of the patterns, whatever its letter case and spaces."""
    expressions = (re.escape(flight_key(pattern)).replace(r"\*", ".*") for pattern in patterns)
    return bool(name) and any(re.fullmatch(expression, flight_key(name)) for expression in expressions)
