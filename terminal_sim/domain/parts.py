"""The parts of a terminal file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from calibration.errors import InputError
from terminal_sim.domain.demand import ShowUp
from terminal_sim.domain.errors import Fault, choices
from terminal_sim.domain.hours import Servers, Window
from terminal_sim.domain.values import Fraction, Frozen, Name, Names

STOP_KINDS = ("food", "shop", "restroom")
"""The optional stops: the paper's services. Every other kind of facility is a stage's process."""

DEFAULTS_BY_KIND: dict[str, dict[str, float]] = {
    "check-in": {"service_s": 150, "service_international_s": 180},
    "security": {"service_s": 25, "service_international_s": 37, "passage_s": 95},
    "bag-drop": {"service_s": 60},
    "passport": {"service_s": 30},
    "gate": {"service_s": 8},
    "food": {"service_s": 1200},
    "shop": {"service_s": 480},
    "restroom": {"service_s": 120},
}

Positive = Annotated[float, Field(gt=0, le=1e7)]
NotNegative = Annotated[float, Field(ge=0, le=1e7)]
Speed = Annotated[float, Field(ge=0.1, le=10)]
Factor = Annotated[float, Field(ge=0.01, le=100)]

EVERY_KIND = "all"


class Area(Frozen):
    id: Name
    name: str = ""
    floor_m2: Positive
    x_m: float
    y_m: float
    inside: Name | None = None
    background: NotNegative = 0
    sensors: Names = ()
    """What counts files call it. The counts of several add up."""


class Link(Frozen):
    start: Name = Field(alias="from")
    end: Name = Field(alias="to")
    length_m: Positive
    one_way: bool = False


class Facility(Frozen):
    """Servers with one queue. A server is held for `service_s`; the passenger stays `passage_s` longer."""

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
    """Passenger types. With none, everyone may use it."""
    fit_service: bool = False
    """The service time is unknown, and `service_s` a first guess."""
    staff: Annotated[float, Field(ge=0, le=100)] = 1
    """For each open server."""

    def serves(self, passenger_type: "PassengerType") -> bool:
        return not self.only_for or passenger_type.id in self.only_for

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
        if "service_s" in given:
            defaults.pop("service_international_s", None)
        if "area" in given:
            defaults["id"] = given["area"]
        return defaults | given


class Stage(Frozen):
    """One step of the journey: a `process` that must be done, and the `stops` allowed before it."""

    id: Name
    process: Name
    stops: Names = STOP_KINDS
    one_way: bool = False
    closes_min: Annotated[float, Field(ge=0, le=1440)] = 0
    """Before departure. Whoever is not being served by then has missed the flight."""

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "id" not in given:
            return given
        process = given.get("process", given["id"])
        return {"process": process, "one_way": process in ("security", "passport")} | given


def _by_kind(given: Any) -> Any:
    return given if isinstance(given, dict) else {EVERY_KIND: given}


class PassengerType(Frozen):
    id: Name
    share: Annotated[Fraction, Field(ge=0, le=1)]
    stages: Annotated[Names, Field(min_length=1)]
    entrances: Annotated[Names, Field(min_length=1)]
    flights: Literal["all", "domestic", "international"] = "all"
    walking_m_s: Speed | None = None
    service_factor: Annotated[dict[Name, Factor], BeforeValidator(_by_kind)] = Field(default={})
    show_up: ShowUp | None = None

    def service_factor_at(self, kind: str) -> float:
        """Returns how many times as long as others they take.

        One number for all holds at desks, lanes and gates.
        """
        otherwise = 1 if kind in STOP_KINDS else self.service_factor.get(EVERY_KIND, 1)
        return self.service_factor.get(kind, otherwise)

    def share_of(self, international: bool) -> float:
        """Returns their share of the passengers on such a flight."""
        kind_of_flight = "international" if international else "domestic"
        return self.share if self.flights in ("all", kind_of_flight) else 0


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
