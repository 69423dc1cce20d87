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
    """`{close: NAME}` shuts facilities."""

    close: Some


class Open(Window):
    """`{open: NAME, servers: 6}` has exactly six open, whatever the hours and the opening plan say.

    Without `servers`, all that the terminal file gives are open.
    """

    open: Some
    keep_hours: bool = False
    """Whether a facility stays shut at the times when it was shut."""


class Resize(Within):
    """`{resize: NAME, servers: 12}` gives a facility another size.

    A smaller size is a limit. The same or a larger size is open in full whenever the facility is open. A
    later `resize` replaces an earlier one.
    """

    resize: Some
    servers: Servers
    """The new number of desks or lanes."""


class Limit(Within):
    """`{limit: NAME, servers: 4}` keeps at most four open. Where fewer were open, they stay fewer."""

    limit: Some
    servers: Servers | None = None
    """The most that are open in all the facilities that one name means."""
    each: Servers | None = None
    """The most that are open at each facility."""
    total: Servers | None = None
    """The most that are open in all the facilities of a list together."""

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
    """`{service: NAME, factor: 1.2}` changes the service time.

    At a reclaim, that is the time from a flight's first bag to its last.
    """

    service: Some
    service_s: Positive | None = None
    """The new service time in seconds."""
    factor: Factor | None = None
    """In its place, how many times as long the service takes as it did, also where it was fitted."""
    groups: Names = Field(default=(), alias="for")
    """The groups whose time changes, for the whole period.

    They need a `factor`, since a group's members need not have one service time.
    """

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
    """`{change_facility: NAME, only_for: GROUP}` changes who may use a facility, or how it treats them.

    It holds for the whole period.
    """

    change_facility: Some
    only_for: Names | None = None
    """The only groups that are let in, or `[]` for everyone. Everyone must still have a way through."""
    priority_for: Names | None = None
    """The groups who go first, or `[]` to end all priority."""
    rejects: Share | None = None
    """The share whom an e-gate sends on to a booth."""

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
    """`{close_link: [AREA, AREA]}` closes a corridor.

    There must be another way. Those who are under way finish their walk, and anyone whom it shuts in is let
    through.
    """

    close_link: tuple[Name, Name]


class Delay(Within):
    """`{delay: FLIGHTS, minutes: 90}` makes flights late.

    A departure boards later, but its passengers still come for the scheduled time. An arrival's passengers
    and bags come later. Connections stay as they were booked, and no onward flight waits.
    """

    delay: Some
    minutes: Annotated[float, Field(gt=0, le=1440)]
    """How many minutes late they are."""
    announced: When | None = None
    """The time until which nobody knows of the delay.

    Those who sit at the gate then choose again, and those in its queue still board. An arrival must not have
    come by then, and is otherwise unaffected.
    """


class Cancel(Within):
    """`{cancel: FLIGHTS}` takes flights away. Those who would have connected to or from them do not come."""

    cancel: Some


class Move(Within):
    """`{move: FLIGHTS, use: NAME}` sends flights to other facilities. Their demand stays as it was."""

    move: Some
    gate: Names = ()
    """Their new gates, with whatever the terminal's rules give such a gate.

    The name can be one that only a rule knows, such as `B12`. What the schedule's own columns chose stays.
    """
    zone: Name | None = None
    """The zone whose facilities they now use."""
    use: Names = ()
    """The facilities or areas that they now use, such as another belt, border hall or check-in hall."""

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
    """`{grow: 10%}` adds passengers, and seats are no limit.

    A departure gets more passengers, also of those who connect to it. An arrival gets more who end their trip
    here.
    """

    grow: Annotated[Fraction, Field(ge=-1, le=10), BeforeValidator(_needs_percent_sign)]
    flights: Some = (EVERY_FLIGHT,)
    """The flights that grow."""


class ShiftShowUp(Within):
    """`{show_up_earlier_min: 20}` has departing passengers come earlier. A negative number is later."""

    show_up_earlier_min: Annotated[float, Field(ge=-300, le=300)]
    flights: Some = (EVERY_FLIGHT,)
    """The flights whose passengers do so."""


class SetShares(Within):
    """`{share: {visitor: 60%}}` gives a trait's value another share.

    The trait's other values keep their proportions. For those who connect, the inbound flight's shares come
    first.
    """

    share: Annotated[dict[Name, Share], Field(min_length=1)]
    flights: Some = (EVERY_FLIGHT,)
    """The flights that get this share."""


class DelayBags(Within):
    """`{bags_later_min: 15}` has an arrival's first and last bag come later, by up to 120 minutes.

    A negative number is earlier.
    """

    bags_later_min: Annotated[float, Field(ge=-120, le=120)]
    flights: Some = (EVERY_FLIGHT,)
    """The flights whose bags are late."""


class ChangeDeboarding(Within):
    """`{deboarding: {by: bus}}` changes how an arrival's passengers get off.

    It takes the keys of the terminal file's `deboarding`, and those that it leaves out stay as they were.
    """

    deboarding: Deboarding
    flights: Some = (EVERY_FLIGHT,)
    """The flights whose passengers get off in this way."""

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if not self.deboarding.model_fields_set:
            raise InputError("'deboarding' changes nothing.", choices("", Deboarding.model_fields))
        return self


class NewFlight(Frozen):
    """A departure at `std`, or an arrival at `sta`."""

    flight: Name
    """The flight's name."""
    std: When | None = None
    """A departure's scheduled time.

    Without a date, it flies on each day on which the schedule has flights.
    """
    sta: When | None = None
    """An arrival's scheduled time, in place of `std`."""
    seats: Annotated[int, Field(ge=0, le=MAX_SEATS)]
    """How many seats it has."""
    load_factor: Annotated[Fraction, Field(ge=0, le=1)] | None = None
    """The share of them that are taken. By default it is the terminal's."""
    zone: str = ""
    """The zone whose facilities it uses."""
    gate: Names = ()
    """Its gate."""
    use: Names = ()
    """The facilities or areas to which it is limited."""
    international: bool = False
    """Whether it is international, in place of `sector`."""
    sector: Name | None = None
    """The sector to which it belongs."""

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
    """`{add_flight: {flight: XA 9, std: "07:10", seats: 180}}` adds a flight, on which nobody connects."""

    add_flight: NewFlight


class AddArea(Frozen):
    """`{add_area: {id: West, floor_m2: 80, x_m: 0, y_m: 9}}` adds an area, as in the terminal file."""

    add_area: Area


class AddLink(Frozen):
    """`{add_link: {from: Hall, to: West, length_m: 60}}` adds a link, as in the terminal file."""

    add_link: Link


class AddFacility(Frozen):
    """`{add_facility: {area: West, kind: security, servers: 2}}` adds a facility, as in the terminal file.

    Passengers like it as much as the average one of its kind. A flight that is limited to some facilities may
    use it if it shares an area with one of them, or lies in an area that the flight's rule or zone names.
    """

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
