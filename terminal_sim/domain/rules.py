"""What a terminal file says of flights: how passengers get off, connect, and which facilities they use."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from calibration.errors import InputError
from terminal_sim.domain.flights import Direction, Flight, flight_key
from terminal_sim.domain.passengers import Share
from terminal_sim.domain.values import Frozen, Name, Names

Minutes = Annotated[float, Field(ge=0, le=1440)]

USUAL_AFTER_MIN = {"door": 3, "bus": 10}


class Deboarding(Frozen):
    """How an arriving flight's passengers come into the terminal: in a stream, or in busloads."""

    by: Literal["door", "bus"] = "door"
    after_min: Minutes | None = None
    """From the aircraft's arrival until the first of them comes in."""
    doors: Annotated[int, Field(ge=1, le=10)] = 1
    per_door_min: Annotated[float, Field(ge=1, le=1000)] = 18
    """The passengers who pass one door in a minute."""
    bus_passengers: Annotated[int, Field(ge=1, le=2000)] = 70
    bus_every_min: Minutes = 4

    @property
    def after_s(self) -> float:
        return 60 * (USUAL_AFTER_MIN[self.by] if self.after_min is None else self.after_min)


class ConnectionTimes(Frozen):
    """How passengers connect, where no table of connections says so."""

    shortest_min: Minutes = 45
    usual_min: Annotated[float, Field(gt=0, le=1440)] = 100
    longest_min: Minutes = 720
    share: Share = 0
    """Of the passengers of a flight whose row does not say how many connect."""

    @model_validator(mode="after")
    def _times_rise(self) -> Self:
        if self.shortest_min > self.longest_min:
            raise InputError("'shortest_min' is longer than 'longest_min'.", "Swap them.")
        return self


class FlightRule(Frozen):
    """Flights that meet all of its conditions are handled as it says. In a name, * stands for anything."""

    flight: Names = ()
    airline: Names = ()
    gate: Names = ()
    zone: Names = ()
    sector: Names = ()
    direction: Direction | None = None
    least_seats: Annotated[int, Field(ge=0)] = 0

    use: Names = ()
    """Facilities, or areas with them. The flight is limited to these, for each kind among them."""
    entrance: Name | None = None
    """The area in which its arriving passengers come in."""
    deboarding: Deboarding | None = None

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


def fits_any(name: str, patterns: Names) -> bool:
    """Returns whether a name fits one of the patterns, whatever its letter case and spaces."""
    expressions = (re.escape(flight_key(pattern)).replace(r"\*", ".*") for pattern in patterns)
    return bool(name) and any(re.fullmatch(expression, flight_key(name)) for expression in expressions)
