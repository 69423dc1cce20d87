"""What a terminal file may say."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, model_validator

from terminal_sim.errors import choices
from terminal_sim.study.demand import AssumedDemand
from terminal_sim.study.documents import Fault, Format, Frozen, Location, Name, spelling
from terminal_sim.study.hours import Servers, Window

MAX_AREAS = 2_000
MAX_FACILITIES = 2_000

STOP_KINDS = ("food", "shop", "restroom")
"""The optional stops: the paper's services. Every other kind of facility is a stage's process."""

DEFAULTS_BY_KIND: dict[str, dict[str, float]] = {
    "check-in": {"service_s": 150, "service_international_s": 180},
    "security": {"service_s": 25, "service_international_s": 37, "passage_s": 95},
    "gate": {"service_s": 8},
    "food": {"service_s": 1200},
    "shop": {"service_s": 480},
    "restroom": {"service_s": 120},
}

Positive = Annotated[float, Field(gt=0, le=1e7)]
NotNegative = Annotated[float, Field(ge=0, le=1e7)]
Names = Annotated[tuple[Name, ...], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]


class Area(Frozen):
    id: Name
    name: str = ""
    floor_m2: Positive
    x_m: float
    y_m: float
    inside: Name | None = None
    background: NotNegative = 0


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

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        defaults: dict[str, Any] = dict(DEFAULTS_BY_KIND.get(str(given.get("kind")), {}))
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

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "id" not in given:
            return given
        process = given.get("process", given["id"])
        return {"process": process, "one_way": process == "security"} | given


class PassengerType(Frozen):
    id: Name
    share: Annotated[float, Field(ge=0, le=1)]
    stages: Annotated[Names, Field(min_length=1)]
    entrances: Annotated[Names, Field(min_length=1)]
    flights: Literal["all", "domestic", "international"] = "all"

    def share_of(self, international: bool) -> float:
        """Of the passengers on such a flight."""
        return 0 if self.flights == ("domestic" if international else "international") else self.share


class Boarding(Frozen):
    """Minutes before departure."""

    opens_min: Annotated[float, Field(ge=0, le=1440)] = 35
    closes_min: Annotated[float, Field(ge=0, le=1440)] = 10

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens_min < self.closes_min:
            raise ValueError("boarding closes before it opens. Make 'opens_min' the larger number.")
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
            raise ValueError("a pair of thresholds is out of order. Write the lower one first.")
        return self


class Terminal(Frozen):
    format: Format = 1
    name: str
    timezone: ZoneInfo = ZoneInfo("UTC")
    assumptions: tuple[str, ...] = ()
    walking_m_s: Annotated[float, Field(ge=0.1, le=10)] = 1.36
    areas: Annotated[tuple[Area, ...], Field(min_length=1, max_length=MAX_AREAS)]
    links: tuple[Link, ...] = ()
    facilities: Annotated[tuple[Facility, ...], Field(min_length=1, max_length=MAX_FACILITIES)]
    stages: Annotated[tuple[Stage, ...], Field(min_length=1, max_length=20)]
    passenger_types: Annotated[tuple[PassengerType, ...], Field(min_length=1, max_length=50)]
    zones: dict[Name, Names] = Field(default={})
    boarding: Boarding = Boarding()
    demand: AssumedDemand = AssumedDemand()
    behaviour: Behaviour = Behaviour()

    @cached_property
    def area_index(self) -> dict[str, int]:
        return {area.id: index for index, area in enumerate(self.areas)}

    @cached_property
    def facility_index(self) -> dict[str, int]:
        return {facility.id: index for index, facility in enumerate(self.facilities)}

    def enclosing(self, area: str) -> list[str]:
        """An area and all that it lies inside, innermost first."""
        chain = [area]
        while (outer := self.areas[self.area_index[chain[-1]]].inside) and outer not in chain:
            chain.append(outer)
        return chain

    def share_taking(self, stage: str, international: bool) -> float:
        return sum(kind.share_of(international) for kind in self.passenger_types if stage in kind.stages)

    def of_kind(self, kind: str) -> list[int]:
        return [index for index, facility in enumerate(self.facilities) if facility.kind == kind]

    def facilities_named(self, name: str) -> list[Facility]:
        """The facility with this id or, failing that, those in the area with it."""
        if found := self._facilities_by_spelling.get(spelling(name)):
            return found
        known = [*self.facility_index, *(area for f in self.facilities for area in self.enclosing(f.area))]
        raise ValueError(f"'{name}' is neither a facility nor an area with one. {choices(name, known)}")

    @cached_property
    def _facilities_by_spelling(self) -> dict[str, list[Facility]]:
        return self._facilities_by_area | {spelling(facility.id): [facility] for facility in self.facilities}

    @cached_property
    def _facilities_by_area(self) -> dict[str, list[Facility]]:
        by_area: dict[str, list[Facility]] = {}
        for facility in self.facilities:
            for area in self.enclosing(facility.area):
                by_area.setdefault(spelling(area), []).append(facility)
        return by_area

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for section in ("areas", "facilities", "stages", "passenger_types"):
            _require_unique(section, "id", [item.id for item in getattr(self, section)])
        self._check_areas()
        self._check_ids()
        self._check_stages()
        self._check_passenger_types()
        for zone, names in self.zones.items():
            for name in names:
                try:
                    self.facilities_named(name)
                except ValueError as error:
                    raise Fault(("zones", zone), str(error)) from None
        return self

    def _check_areas(self) -> None:
        for index, area in enumerate(self.areas):
            if area.inside:
                _require_known(("areas", index, "inside"), "area", [area.inside], self.area_index)
        for index, area in enumerate(self.areas):
            if self.areas[self.area_index[self.enclosing(area.id)[-1]]].inside:
                raise Fault(("areas", index), f"'{area.id}' ends up inside itself. Remove one 'inside'.")
        for index, link in enumerate(self.links):
            _require_known(("links", index), "area", [link.start, link.end], self.area_index)
        for index, facility in enumerate(self.facilities):
            _require_known(("facilities", index, "area"), "area", [facility.area], self.area_index)

    def _check_ids(self) -> None:
        """A name must mean the same whether it is read as a facility or as an area."""
        for index, facility in enumerate(self.facilities):
            if self._facilities_by_area.get(spelling(facility.id), [facility]) != [facility]:
                raise Fault(
                    ("facilities", index),
                    f"'{facility.id}' is also an area that holds another facility. Give it its own 'id'.",
                )

    def _check_stages(self) -> None:
        processes = [stage.process for stage in self.stages]
        _require_unique("stages", "process", processes)
        for index, facility in enumerate(self.facilities):
            _require_known(("facilities", index, "kind"), "kind", [facility.kind], [*processes, *STOP_KINDS])
        for index, stage in enumerate(self.stages):
            _require_known(("stages", index, "stops"), "kind of stop", stage.stops, STOP_KINDS)
            if stage.process in STOP_KINDS:
                raise Fault(("stages", index), f"'{stage.process}' is an optional stop. Put it in 'stops'.")
            if not self.of_kind(stage.process):
                raise Fault(("stages", index), f"no facility is of kind '{stage.process}'. Add one.")
        if processes[-1] != "gate":
            raise Fault(("stages", len(processes) - 1), "the last stage must have 'process: gate'.")

    def _check_passenger_types(self) -> None:
        stages = [stage.id for stage in self.stages]
        for index, kind in enumerate(self.passenger_types):
            here = ("passenger_types", index)
            _require_known((*here, "entrances"), "area", kind.entrances, self.area_index)
            _require_known((*here, "stages"), "stage", kind.stages, stages)
            if list(kind.stages) != [
                stage for stage in stages if stage in kind.stages or stage == stages[-1]
            ]:
                raise Fault(here, f"list the stages in the terminal's order, ending with '{stages[-1]}'.")
        for international in (False, True):
            if abs((total := sum(kind.share_of(international) for kind in self.passenger_types)) - 1) > 0.011:
                on = "international" if international else "domestic"
                raise Fault(
                    ("passenger_types",), f"the shares add up to {total:g} on {on} flights. Make it 1."
                )


def _require_unique(section: str, key: str, names: Sequence[str]) -> None:
    seen = set()
    for index, name in enumerate(names):
        if spelling(name) in seen:
            raise Fault((section, index), f"two {section} have the {key} '{name}'. Give each its own.")
        seen.add(spelling(name))


def _require_known(location: Location, noun: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise Fault(location, f"unknown {noun} '{name}'. {choices(name, known)}")
