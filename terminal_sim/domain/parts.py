"""The parts of a terminal file."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from calibration.errors import InputError
from terminal_sim.domain import outlines
from terminal_sim.domain.demand import CountError
from terminal_sim.domain.errors import Fault, choices
from terminal_sim.domain.hours import Servers, Window
from terminal_sim.domain.values import Fraction, Frozen, Name, Names

STOP_KINDS = ("food", "shop", "restroom")
"""The optional stops: the paper's services. Every other kind of facility is a stage's process."""

GATE = "gate"
RECLAIM = "reclaim"
EXIT = "exit"
DESK_KINDS = ("check-in", "kiosk", "bag-drop")
"""They serve a party at once."""
USUAL_FIRST_BAG_MIN = 12

DEFAULTS_BY_KIND: dict[str, dict[str, float]] = {
    "check-in": {"service_s": 150, "service_international_s": 180},
    "security": {"service_s": 25, "service_international_s": 37, "passage_s": 95},
    "bag-drop": {"service_s": 60},
    "passport": {"service_s": 30},
    GATE: {"service_s": 8},
    "immigration": {"service_s": 45},
    RECLAIM: {"service_s": 900},
    "customs": {"service_s": 5},
    "transfer-security": {"service_s": 25},
    EXIT: {"service_s": 1, "servers": 50},
    "food": {"service_s": 1200},
    "shop": {"service_s": 480},
    "restroom": {"service_s": 120},
}

Positive = Annotated[float, Field(gt=0, le=1e7)]
NotNegative = Annotated[float, Field(ge=0, le=1e7)]
Speed = Annotated[float, Field(ge=0.1, le=10)]
Factor = Annotated[float, Field(ge=0.01, le=100)]

type WaitFiling = Literal["joining", "leaving", "flight"]


class Area(Frozen):
    """A room or a part of one. Measures that follow from its outline are not in `model_fields_set`."""

    id: Name
    """The name by which your files refer to the area."""
    name: str = ""
    """A longer name, for reports."""
    floor_m2: Positive = 0
    """The floor space in square metres. It is required unless the area has an `outline`."""
    x_m: float = 0
    """The centre's position from west to east, in metres. It is required without an `outline`."""
    y_m: float = 0
    """The centre's position from south to north, in metres. It is required without an `outline`."""
    outline: outlines.Outline | None = None
    """The corners in metres, in their order along the walls, as in `[[0, 0], [30, 0], [30, 20]]`.

    The floor space and the centre follow from them, unless you give those.
    """
    inside: Name | None = None
    """The area around this one.

    Its count includes this area's people, and a queue that does not fit here goes on there.
    """
    background: NotNegative = 0
    """The staff and greeters who are always there. A sensor counts them, and they add to the crowd."""
    sensors: Names = ()
    """What your counts files call the area. The counts of several sensors add up."""
    region: Name | None = None
    """A name of your own, such as `landside`, to which a stage can keep."""
    waits_filed_under: WaitFiling | None = None
    """The moment under which a wait is reported. By default it is that of joining the queue."""
    waits_include_deboarding: bool | None = None
    """Whether a reported wait includes the time that it took to get off the aircraft."""

    @model_validator(mode="after")
    def _measured_by_its_outline(self) -> Self:
        missing = [key for key in ("floor_m2", "x_m", "y_m") if key not in self.model_fields_set]
        if not missing:
            return self
        if not self.outline:
            remedy = "Add it, or give the area an 'outline'."
            raise Fault((missing[0],), f"'{missing[0]}' is missing.", remedy)
        x_m, y_m = outlines.centre(self.outline)
        measures = {"floor_m2": outlines.floor_m2(self.outline), "x_m": x_m, "y_m": y_m}
        vars(self).update({key: measures[key] for key in missing})
        return self


class Link(Frozen):
    """A walk between two areas."""

    start: Name = Field(alias="from")
    """The area in which the walk begins."""
    end: Name = Field(alias="to")
    """The area in which it ends."""
    length_m: Positive = 0
    """The walk's length in metres.

    Between two areas with outlines, it is by default the straight line between their centres. Otherwise it is
    required.
    """
    one_way: bool = False
    """Whether it can be walked only in this direction."""

    def measured_between(self, start: Area | None, end: Area | None) -> Self:
        """Returns the link with the straight line between the areas as its length, unless one is given."""
        if "length_m" in self.model_fields_set or not (start and start.outline and end and end.outline):
            return self
        distance_m = round(math.dist((start.x_m, start.y_m), (end.x_m, end.y_m)), outlines.DECIMALS)
        values = vars(self) | {"length_m": max(distance_m, outlines.SHORTEST_LINK_M)}
        return self.model_construct(self.model_fields_set, **values)


class Pace(Frozen):
    """How a facility's service time changes with the clock and the load. By default it does not."""

    by_hour: Annotated[tuple[Factor, ...], Field(min_length=24, max_length=24)] | None = None
    """24 factors on the service time, one for each hour from midnight."""
    by_weekday: Annotated[tuple[Factor, ...], Field(min_length=7, max_length=7)] | None = None
    """7 factors on the service time, one for each day from Monday."""
    elasticity: Annotated[float, Field(ge=0, le=1)] = 1
    """How the capacity grows with the desks or lanes that are open.

    It grows with this power of their number, so with 0.5, four booths serve twice as many as one.
    """
    elasticity_sd: Annotated[float, Field(ge=0, le=1)] = 0
    """The doubt about `elasticity`, as a standard deviation. Each varied day draws its own value."""
    at_servers: Positive | None = None
    """How many desks or lanes are open when `service_s` holds. By default all of them are."""
    speed_up: Annotated[Fraction, Field(ge=0, le=1)] = 0
    """How much faster the staff work for each ten minutes of queue, such as 10%.

    They never work more than twice as fast.
    """
    variation: CountError = CountError()
    """How much the service time varies by chance, between days and between hours."""

    @property
    def is_hourly(self) -> bool:
        return bool(self.by_hour or self.by_weekday) or self.variation != CountError()


class Facility(Frozen):
    """Servers with one queue. A server is held for `service_s`; the passenger stays `passage_s` longer.

    At a reclaim, the servers are belts, and a flight holds one from its first bag to its last.
    """

    id: Name
    """The name by which scenarios, opening plans and fits know it.

    By default it is the area's id, which will do if the area holds no other facility.
    """
    kind: Name
    """What is done there, such as `check-in` or `security`."""
    area: Name
    """The area in which it lies."""
    servers: Servers
    """The most desks, lanes, booths, belts or seats that can open. It is required, except for an exit."""
    service_s: Positive
    """The mean time in seconds for which one passenger occupies a desk or lane.

    Each known kind has a default. Write `unknown` to have it fitted to your counts, starting from that
    default.
    """
    service_international_s: Positive | None = None
    """The service time of passengers with an international flight."""
    distribution: Literal["lognormal", "exponential", "fixed"] = "lognormal"
    """How the service times are scattered around their mean."""
    service_cv: Annotated[float, Field(ge=0, le=2)] = 0.5
    """The standard deviation of log-normal service times, as a multiple of their mean."""
    passage_s: NotNegative = 0
    """How many seconds longer a passenger stays while the next one is served, as when their tray is scanned.

    The default is 95 at security, and 0 elsewhere.
    """
    queue_places: Annotated[int, Field(ge=0, le=10**7)] | None = None
    """How many people can queue in its own area.

    By default they are as many as its share of the floor holds, at 1.2 m² each.
    """
    open: tuple[Window, ...] | None = None
    """The windows of time in which it is open.

    A later one overrides an earlier one. By default it never closes.
    """
    only_for: Names = ()
    """The groups of passengers who may use it.

    They may still take any other facility that is open to them. By default everyone may use it.
    """
    priority_for: Names = ()
    """The groups who queue ahead of all others. They interrupt nobody who is being served."""
    service_factor: dict[Name, Factor] = Field(default={})
    """How many times as long each group takes here, as in `{visitor: 2}`."""
    party_factor: Annotated[Fraction, Field(ge=0, le=1)] | None = None
    """The share of a service time that each further member of a party adds."""
    rejects: Annotated[Fraction, Field(ge=0, le=1)] = 0
    """The share of the parties that it sends on to another facility of its kind, as an e-gate does."""
    first_bag_min: Annotated[float, Field(ge=0, le=600)] = USUAL_FIRST_BAG_MIN
    """At a reclaim, the minutes from the aircraft's arrival to its first bag."""
    last_bag_min: Annotated[float, Field(gt=0, le=1440)] | None = None
    """At a reclaim, the minutes from the aircraft's arrival to its last bag.

    By default that comes 15 minutes after the first. Give either this or `service_s`, which is the time
    between the two.
    """
    pace: Pace = Pace()
    """How the service time changes with the clock and the load. Write `unknown` to have it fitted."""
    fit_pace: bool = False
    """Whether the pace is fitted to your waits, with `service_s` and `service_factor` as first guesses."""
    fit_service: bool = False
    """Whether the service time is fitted to your counts, with `service_s` as the first guess."""
    staff: Annotated[float, Field(ge=0, le=100)] = 1
    """The staff for each open desk or lane. Rosters and limits on staff count them."""

    @property
    def work_of_further_member(self) -> float:
        """The share of a server's usual time that a party takes for each member after the first."""
        if self.party_factor is not None and self.kind not in STOP_KINDS:
            return self.party_factor
        return 0 if self.kind in DESK_KINDS else 1

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        if self.kind != RECLAIM and (self.last_bag_min or self.first_bag_min != USUAL_FIRST_BAG_MIN):
            raise InputError(f"only a {RECLAIM} has a first and a last bag.", "Remove that key.")
        if self.rejects and self.kind in (*STOP_KINDS, RECLAIM):
            raise Fault(("rejects",), f"a {self.kind} cannot reject anyone.", "Remove 'rejects'.")
        return self

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kind = given.get("kind")
        defaults: dict[str, Any] = dict(DEFAULTS_BY_KIND.get(str(kind).strip(), {}))
        is_unknown = str(given.get("service_s")).casefold() == "unknown"
        if isinstance(kind, str) and not defaults and (is_unknown or "service_s" not in given):
            needs = "a first guess as 'service_s', with 'fit_service: true'," if is_unknown else "'service_s'"
            raise Fault(
                ("kind",),
                f"'{kind}' is not one of the known kinds.",
                f"{choices(kind, DEFAULTS_BY_KIND)} A kind of your own needs {needs} and a stage.",
            )
        if is_unknown:
            given = {key: value for key, value in given.items() if key != "service_s"} | {"fit_service": True}
        if str(given.get("pace")).casefold() == "unknown":
            given = {key: value for key, value in given.items() if key != "pace"} | {"fit_pace": True}
        if given.get("last_bag_min") is not None:
            defaults["service_s"] = _delivery_s(given)
        if "service_s" in given:
            defaults.pop("service_international_s", None)
        if "area" in given:
            defaults["id"] = given["area"]
        return defaults | given


def _delivery_s(given: dict[str, Any]) -> float:
    """Returns the time from a belt's first bag to its last."""
    if "service_s" in given:
        raise Fault(
            ("last_bag_min",), "'service_s' also says when the last bag comes.", "Remove one of them."
        )
    try:
        minutes = float(given["last_bag_min"]) - float(given.get("first_bag_min", USUAL_FIRST_BAG_MIN))
    except (TypeError, ValueError):  # the field's own check will name the fault
        return DEFAULTS_BY_KIND[RECLAIM]["service_s"]
    if minutes <= 0:
        remedy = f"Make it later than 'first_bag_min', which is {USUAL_FIRST_BAG_MIN} by default."
        raise Fault(("last_bag_min",), "the last bag does not come after the first.", remedy)
    return 60 * minutes


class Stage(Frozen):
    """One step of a journey: a `process` that must be done, and the `stops` allowed before it."""

    id: Name
    """The stage's name."""
    process: Name
    """The kind of facility at which it is done. By default that is the stage's `id`."""
    stops: Names = STOP_KINDS
    """The kinds of stop that passengers may make before it. Write `[]` for none."""
    one_way: bool = False
    """Whether its facilities are checkpoints.

    By default only those of `security` and `passport` are, so write `true` for `immigration` and
    `transfer-security`.
    """
    closes_min: Annotated[float, Field(ge=0, le=1440)] = 0
    """How many minutes before departure it closes.

    Whoever is not being served by then has missed the flight. A delay moves it.
    """
    regions: Names = ()
    """The regions to which the walks and stops before it keep. By default they may go anywhere."""

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "id" not in given:
            return given
        process = given.get("process", given["id"])
        return {"process": process, "one_way": process in ("security", "passport")} | given


class Boarding(Frozen):
    """When a flight's gate opens and closes."""

    opens_min: Annotated[float, Field(ge=0, le=1440)] = 35
    """How many minutes before departure the gate opens."""
    closes_min: Annotated[float, Field(ge=0, le=1440)] = 10
    """How many minutes before departure the gate closes."""

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens_min < self.closes_min:
            raise InputError("boarding closes before it opens.", "Make 'opens_min' the larger number.")
        return self


class Behaviour(Frozen):
    """The settings that give a reward table its meaning. A fit keeps those that it was made with."""

    free_time_min: tuple[Positive, Positive] = (50, 90)
    """Two numbers of minutes. Free time is limited below the first, and sufficient from the second on."""
    queue_min: tuple[Positive, Positive] = (2, 8)
    """Two numbers of minutes. A queue is short below the first, and long from the second on."""
    margin_min: NotNegative = 10
    """The minutes that passengers keep in hand before the gate closes."""
    learner: Literal["maxq", "flat"] = "maxq"
    """How passengers learn. Flat Q-learning is there only for the paper's comparison."""
    rehearsals: Annotated[int, Field(ge=1, le=10_000)] = 24
    """The most times that a passenger rehearses the rest of a stage before choosing.

    MAXQ stops sooner if the choice is no longer in doubt.
    """
    alpha: Annotated[float, Field(gt=0, le=1)] = 1
    """The learning rate of the paper's Equation 2."""
    gamma: Annotated[float, Field(gt=0, le=1)] = 1
    """The discount of the paper's Equation 2."""

    @model_validator(mode="after")
    def _thresholds_rise(self) -> Self:
        if self.free_time_min[0] > self.free_time_min[1] or self.queue_min[0] > self.queue_min[1]:
            raise InputError("a pair of thresholds is out of order.", "Write the lower one first.")
        return self
