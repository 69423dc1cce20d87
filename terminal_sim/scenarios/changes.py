"""What a scenario file may say. Each change is known by its first word."""

from datetime import datetime, time
from typing import Annotated, Any, Self, cast

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from calibration.errors import InputError
from terminal_sim.domain.errors import choices
from terminal_sim.domain.flights import MAX_SEATS
from terminal_sim.domain.hours import Servers, When, Window, Within
from terminal_sim.domain.parts import Area, Facility, Factor, Link, Positive
from terminal_sim.domain.passengers import Share
from terminal_sim.domain.rules import Deboarding
from terminal_sim.domain.values import Fraction, Frozen, Name, Names

EVERY_FLIGHT = "all"

Some = Annotated[Names, Field(min_length=1)]


class Close(Within):
    close: Some


class Open(Window):
    """Opens facilities with their usual servers, or with `servers`, whatever the opening plan says."""

    open: Some
    keep_hours: bool = False
    """Whether they stay shut where they were shut."""


class Resize(Within):
    """Gives facilities another size. A smaller one caps what is open, and a larger one is open in full."""

    resize: Some
    servers: Servers


class Limit(Within):
    """Caps what is open: at `each` facility, or in `total`. With one name, `servers` is the total."""

    limit: Some
    servers: Servers | None = None
    each: Servers | None = None
    total: Servers | None = None

    @property
    def most(self) -> int:
        return next(number for number in (self.servers, self.each, self.total) if number is not None)

    @model_validator(mode="after")
    def _says_how_many(self) -> Self:
        if [self.servers, self.each, self.total].count(None) != 2:
            raise InputError("'limit' needs one number: 'servers' or, for a list, either 'each' or 'total'.")
        if self.servers and len(self.limit) > 1:
            raise InputError(
                "'servers' leaves open whether the number is for each of these or for all together.",
                f"Write 'each: {self.servers}' or 'total: {self.servers}'.",
            )
        return self


class Service(Within):
    service: Some
    service_s: Positive | None = None
    factor: Factor | None = None
    groups: Names = Field(default=(), alias="for")
    """With none, it holds for everyone."""

    @model_validator(mode="after")
    def _one_way_of_saying(self) -> Self:
        if (self.service_s is None) == (self.factor is None):
            raise InputError("'service' needs either the new 'service_s', or a 'factor' for the old.")
        if self.groups and self.factor is None:
            raise InputError(
                "a group's service time is a multiple of the facility's.", "Give a 'factor' in its place."
            )
        if self.groups and (self.start or self.end):
            raise InputError(
                "a group's service time holds for the whole period.", "Leave out 'from' and 'to'."
            )
        return self


class ChangeFacility(Frozen):
    """Changes who may use facilities, who goes first there, and how many they reject."""

    change_facility: Some
    only_for: Names | None = None
    priority_for: Names | None = None
    rejects: Share | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """The keys that it gives, with their values."""
        return self.model_dump(exclude={"change_facility"}, exclude_none=True)

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if not self.settings:
            raise InputError("'change_facility' needs 'only_for', 'priority_for' or 'rejects'.")
        return self


class CloseLink(Within):
    close_link: tuple[Name, Name]


class Delay(Within):
    """Departing passengers still come for the scheduled time. Connections stay as they were booked."""

    delay: Some
    minutes: Annotated[float, Field(gt=0, le=1440)]
    announced: When | None = None
    """Until then, nobody knows of it."""


class Cancel(Within):
    cancel: Some


class Move(Within):
    move: Some
    gate: Names = ()
    zone: Name | None = None
    use: Names = ()
    """Facilities, or areas with them. The flights are limited to these, for each kind among them."""

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if not (self.gate or self.zone or self.use):
            raise InputError("'move' needs a 'gate', a 'zone', or the facilities to 'use'.")
        return self


def _needs_percent_sign(given: Any) -> Any:
    if not str(given).strip().endswith("%"):
        raise InputError(f"'{given}' can be read two ways.", "Write a percentage, like 10% or -5%.")
    return given


class Grow(Within):
    grow: Annotated[Fraction, Field(ge=-1, le=10), BeforeValidator(_needs_percent_sign)]
    flights: Some = (EVERY_FLIGHT,)


class ShiftShowUp(Within):
    show_up_earlier_min: Annotated[float, Field(ge=-300, le=300)]
    flights: Some = (EVERY_FLIGHT,)


class SetShares(Within):
    """Gives values of traits other shares. A trait's remaining values keep their proportions."""

    share: Annotated[dict[Name, Share], Field(min_length=1)]
    flights: Some = (EVERY_FLIGHT,)


class DelayBags(Within):
    bags_later_min: Annotated[float, Field(ge=-120, le=120)]
    flights: Some = (EVERY_FLIGHT,)


class ChangeDeboarding(Within):
    """What it leaves out stays as it was for each flight."""

    deboarding: Deboarding
    flights: Some = (EVERY_FLIGHT,)

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if not self.deboarding.model_fields_set:
            raise InputError("'deboarding' changes nothing.", choices("", Deboarding.model_fields))
        return self


class NewFlight(Frozen):
    """A departure at `std`, or an arrival at `sta`."""

    flight: Name
    std: When | None = None
    sta: When | None = None
    seats: Annotated[int, Field(ge=0, le=MAX_SEATS)]
    load_factor: Annotated[Fraction, Field(ge=0, le=1)] | None = None
    zone: str = ""
    gate: Names = ()
    use: Names = ()
    international: bool = False
    sector: Name | None = None

    @property
    def when(self) -> time | datetime:
        return cast(time | datetime, self.sta if self.std is None else self.std)

    @model_validator(mode="after")
    def _has_one_time(self) -> Self:
        if (self.std is None) == (self.sta is None):
            raise InputError(
                "a new flight needs one time.", "Give 'std' for a departure, or 'sta' for an arrival."
            )
        return self


class AddFlight(Frozen):
    add_flight: NewFlight


class AddArea(Frozen):
    add_area: Area


class AddLink(Frozen):
    add_link: Link


class AddFacility(Frozen):
    add_facility: Facility


OfServers = Close | Open | Resize | Limit

BY_WORD: dict[str, type[Frozen]] = {
    "close": Close,
    "open": Open,
    "resize": Resize,
    "limit": Limit,
    "service": Service,
    "change_facility": ChangeFacility,
    "close_link": CloseLink,
    "delay": Delay,
    "cancel": Cancel,
    "move": Move,
    "grow": Grow,
    "show_up_earlier_min": ShiftShowUp,
    "share": SetShares,
    "bags_later_min": DelayBags,
    "deboarding": ChangeDeboarding,
    "add_flight": AddFlight,
    "add_area": AddArea,
    "add_link": AddLink,
    "add_facility": AddFacility,
}


def _by_its_word(given: Any) -> Frozen:
    keys = list(given) if isinstance(given, dict) else []
    words = [key for key in keys if key in BY_WORD]
    if len(words) > 1:
        raise InputError(f"'{words[0]}' and '{words[1]}' are two changes.", "Give each its own '-'.")
    if not words:
        raise InputError("this is no change that a scenario can make.", choices("".join(keys[:1]), BY_WORD))
    return BY_WORD[words[0]].model_validate(given)


Change = Annotated[Frozen, PlainValidator(_by_its_word)]
