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
    name: str = ""
    floor_m2: Positive = 0
    x_m: float = 0
    y_m: float = 0
    outline: outlines.Outline | None = None
    """The three above follow from it, unless they are given. Without it, they are required."""
    inside: Name | None = None
    background: NotNegative = 0
    sensors: Names = ()
    """What counts files call it. The counts of several add up."""
    region: Name | None = None
    """Such as landside. It holds for the areas inside it too, as do the next two."""
    waits_filed_under: WaitFiling | None = None
    """The moment whose interval a wait is reported in. By default it is that of joining the queue."""
    waits_include_deboarding: bool | None = None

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
    start: Name = Field(alias="from")
    end: Name = Field(alias="to")
    length_m: Positive = 0
    """Unless it is given, the terminal measures it between two areas that have outlines."""
    one_way: bool = False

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
    by_weekday: Annotated[tuple[Factor, ...], Field(min_length=7, max_length=7)] | None = None
    """Both are factors on the service time. Monday comes first."""
    elasticity: Annotated[float, Field(ge=0, le=1)] = 1
    """The capacity grows with this power of the open servers."""
    elasticity_sd: Annotated[float, Field(ge=0, le=1)] = 0
    """The doubt about that power. Each varied day draws its own."""
    at_servers: Positive | None = None
    """The number of servers at which `service_s` holds. By default it is the facility's own."""
    speed_up: Annotated[Fraction, Field(ge=0, le=1)] = 0
    """How much faster the servers work for each ten minutes of queue, up to twice as fast."""
    variation: CountError = CountError()
    """How much the service time varies between days and between hours, on varied days."""

    @property
    def is_hourly(self) -> bool:
        return bool(self.by_hour or self.by_weekday) or self.variation != CountError()


class Facility(Frozen):
    """Servers with one queue. A server is held for `service_s`; the passenger stays `passage_s` longer.

    At a reclaim, the servers are belts, and a flight holds one from its first bag to its last.
    """

    id: Name
    kind: Name
    area: Name
    servers: Servers
    service_s: Positive
    service_international_s: Positive | None = None
    distribution: Literal["lognormal", "exponential", "fixed"] = "lognormal"
    service_cv: Annotated[float, Field(ge=0, le=2)] = 0.5
    passage_s: NotNegative = 0
    queue_places: Annotated[int, Field(ge=0, le=10**7)] | None = None
    open: tuple[Window, ...] | None = None
    only_for: Names = ()
    """Groups of passengers. With none, everyone may use it."""
    priority_for: Names = ()
    """Groups who queue ahead of the others."""
    service_factor: dict[Name, Factor] = Field(default={})
    """By group, how many times as long they take here."""
    party_factor: Annotated[Fraction, Field(ge=0, le=1)] | None = None
    """The share of a service time that each further member of a party adds."""
    rejects: Annotated[Fraction, Field(ge=0, le=1)] = 0
    """The share whom it sends on to another facility of its kind, as an e-gate does to a booth."""
    first_bag_min: Annotated[float, Field(ge=0, le=600)] = USUAL_FIRST_BAG_MIN
    last_bag_min: Annotated[float, Field(gt=0, le=1440)] | None = None
    """Both count from the aircraft's arrival. The second is another way to give a belt's `service_s`."""
    pace: Pace = Pace()
    fit_pace: bool = False
    """The pace is unknown, and `service_s` and `service_factor` are first guesses."""
    fit_service: bool = False
    """The service time is unknown, and `service_s` a first guess."""
    staff: Annotated[float, Field(ge=0, le=100)] = 1
    """For each open server."""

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
    process: Name
    stops: Names = STOP_KINDS
    one_way: bool = False
    closes_min: Annotated[float, Field(ge=0, le=1440)] = 0
    """Before departure. Whoever is not being served by then has missed the flight."""
    regions: Names = ()
    """Its walks and stops keep to these, and to areas without a region. With none, they go anywhere."""

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "id" not in given:
            return given
        process = given.get("process", given["id"])
        return {"process": process, "one_way": process in ("security", "passport")} | given


class Boarding(Frozen):
    """Minutes before departure."""

    opens_min: Annotated[float, Field(ge=0, le=1440)] = 35
    closes_min: Annotated[float, Field(ge=0, le=1440)] = 10

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens_min < self.closes_min:
            raise InputError("boarding closes before it opens.", "Make 'opens_min' the larger number.")
        return self


class Behaviour(Frozen):
    """The settings that give a reward table its meaning. A fit keeps those that it was made with."""

    free_time_min: tuple[Positive, Positive] = (50, 90)
    queue_min: tuple[Positive, Positive] = (2, 8)
    margin_min: NotNegative = 10
    learner: Literal["maxq", "flat"] = "maxq"
    rehearsals: Annotated[int, Field(ge=1, le=10_000)] = 24
    alpha: Annotated[float, Field(gt=0, le=1)] = 1
    gamma: Annotated[float, Field(gt=0, le=1)] = 1

    @model_validator(mode="after")
    def _thresholds_rise(self) -> Self:
        if self.free_time_min[0] > self.free_time_min[1] or self.queue_min[0] > self.queue_min[1]:
            raise InputError("a pair of thresholds is out of order.", "Write the lower one first.")
        return self
