"""What a terminal file may say."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationInfo, model_validator

from calibration.errors import InputError, Message, some
from terminal_sim.domain.demand import AssumedDemand
from terminal_sim.domain.errors import Fault, Location, choices
from terminal_sim.domain.names import Meaning, ambiguity, by_spelling, likeliest
from terminal_sim.domain.parts import (
    EVERY_KIND,
    STOP_KINDS,
    Area,
    Behaviour,
    Boarding,
    Facility,
    Link,
    PassengerType,
    Speed,
    Stage,
)
from terminal_sim.domain.standards import HALL, Standard, standard_for
from terminal_sim.domain.values import Format, Frozen, Name, Names, spelling

MAX_AREAS = 2_000
MAX_FACILITIES = 2_000

MEASURABLE = ("distances", "floor space", "load factor", "show-up", "passenger types", "opening hours")
"""What `measured` may list, besides facilities."""

_AMENDED = object()


class Terminal(Frozen):
    format: Format = 1
    name: str
    airport: str = ""
    timezone: ZoneInfo = ZoneInfo("UTC")
    assumptions: tuple[str, ...] = ()
    measured: Names = ()
    walking_m_s: Speed = 1.36
    areas: Annotated[tuple[Area, ...], Field(min_length=1, max_length=MAX_AREAS)]
    links: tuple[Link, ...] = ()
    facilities: Annotated[tuple[Facility, ...], Field(min_length=1, max_length=MAX_FACILITIES)]
    stages: Annotated[tuple[Stage, ...], Field(min_length=1, max_length=20)]
    passenger_types: Annotated[tuple[PassengerType, ...], Field(min_length=1, max_length=50)]
    zones: dict[Name, Names] = Field(default={})
    boarding: Boarding = Boarding()
    demand: AssumedDemand = AssumedDemand()
    behaviour: Behaviour = Behaviour()
    standards: dict[Name, Standard] = Field(default={})
    columns: dict[Name, Names] = Field(default={})
    skip: Names = ()

    def amended(self, areas: Sequence[Area], links: Sequence[Link], facilities: Sequence[Facility]) -> Self:
        """Returns the terminal with a scenario's additions."""
        values = {name: getattr(self, name) for name in self.model_fields_set}
        for name, added in (("areas", areas), ("links", links), ("facilities", facilities)):
            values[name] = (*getattr(self, name), *added)
        return self.model_validate(values, context=_AMENDED)

    @property
    def has_timezone(self) -> bool:
        """Whether the file names its zone. If not, times can be compared only if all are on one clock."""
        return "timezone" in self.model_fields_set

    @cached_property
    def area_index(self) -> dict[str, int]:
        return {area.id: index for index, area in enumerate(self.areas)}

    @cached_property
    def facility_index(self) -> dict[str, int]:
        return {facility.id: index for index, facility in enumerate(self.facilities)}

    def enclosing(self, area: str) -> list[str]:
        """Returns an area and all that it lies inside, innermost first."""
        chain = [area]
        while (outer := self.areas[self.area_index[chain[-1]]].inside) and outer not in chain:
            chain.append(outer)
        return chain

    def share_taking(self, stage: str, international: bool) -> float:
        return sum(kind.share_of(international) for kind in self.passenger_types if stage in kind.stages)

    def of_kind(self, kind: str) -> list[int]:
        return [index for index, facility in enumerate(self.facilities) if facility.kind == kind]

    @property
    def queue_kinds(self) -> list[str]:
        """The kinds of desk and lane: every process but the gate."""
        return [stage.process for stage in self.stages[:-1]]

    @property
    def desks_and_lanes(self) -> list[int]:
        return [index for index, facility in enumerate(self.facilities) if facility.kind in self.queue_kinds]

    def standard(self, kind: str) -> Standard:
        return standard_for(kind, self.standards.get(kind))

    def is_measured(self, facility: Facility) -> bool:
        """Returns whether the file vouches for its capacity."""
        return any(
            facility in self.facilities_named(name) for name in self.measured if name not in MEASURABLE
        )

    def has_facility(self, name: str) -> bool:
        return spelling(name) in self._meanings

    def facilities_named(self, name: str, *, strict: bool = False) -> list[Facility]:
        """Return the facility with this id, those in the area with it, or those of this kind.

        Where these differ, the one that is written exactly like the name is meant: `Security` the facility,
        and `security` the kind. If that does not decide, the facility comes before the area and the area
        before the kind, as in any list of places. With `strict`, such a name is refused with its meanings.
        """
        if not self.has_facility(name):
            known = (meaning.name for meanings in self._meanings.values() for meaning in meanings)
            raise InputError(
                f"'{name}' is neither a facility nor an area with one, nor a kind.", choices(name, known)
            )
        meanings = likeliest(name, self._meanings[spelling(name)])
        named = {
            meaning.full_name: [self.facilities[index] for index in meaning.members] for meaning in meanings
        }
        if strict and len(named) > 1:
            raise ambiguity(name, {full: some(f.id for f in members) for full, members in named.items()})
        return named[meanings[0].full_name]

    def name_of(self, facility: Facility) -> str:
        """Return a name that means this facility and nothing else: its id wherever that does."""
        meanings = likeliest(facility.id, self._meanings[spelling(facility.id)])
        return facility.id if len(meanings) == 1 else meanings[0].full_name

    @cached_property
    def _meanings(self) -> dict[str, list[Meaning[int]]]:
        members: dict[str, dict[str, list[int]]] = {"facility": {}, "area": {}, "kind": {}}
        for index, facility in enumerate(self.facilities):
            members["facility"][facility.id] = [index]
            for area in self.enclosing(facility.area):
                members["area"].setdefault(area, []).append(index)
            members["kind"].setdefault(facility.kind, []).append(index)
        return by_spelling(
            Meaning(category, name, tuple(indices))
            for category, by_name in members.items()
            for name, indices in by_name.items()
        )

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        for section in ("areas", "facilities", "stages", "passenger_types"):
            _require_unique(section, "id", [item.id for item in getattr(self, section)])
        self._check_areas()
        if info.context is not _AMENDED:  # a scenario may add a facility beside any other
            self._check_ids()
        self._check_stages()
        self._check_passenger_types()
        for zone, names in self.zones.items():
            self._check_facility_names(("zones", zone), names, "")
        vouched = [name for name in self.measured if name not in MEASURABLE]
        self._check_facility_names(("measured",), vouched, f" Or one of: {', '.join(MEASURABLE)}.")
        for kind in self.standards:
            _require_known(("standards", kind), "kind", [kind], [*(s.process for s in self.stages), HALL])
        return self

    def _check_facility_names(self, location: Location, names: Iterable[str], also: str) -> None:
        for name in names:
            try:
                self.facilities_named(name)
            except InputError as error:
                raise Fault(location, error.cause, Message("{}{}", error.remedy, also)) from None

    def _check_areas(self) -> None:
        for index, area in enumerate(self.areas):
            if area.inside:
                _require_known(("areas", index, "inside"), "area", [area.inside], self.area_index)
        for index, area in enumerate(self.areas):
            if self.areas[self.area_index[self.enclosing(area.id)[-1]]].inside:
                raise Fault(("areas", index), f"'{area.id}' ends up inside itself.", "Remove one 'inside'.")
        taken = {spelling(area.id): area.id for area in self.areas}
        for index, area in enumerate(self.areas):
            for sensor in area.sensors:
                if (owner := taken.setdefault(spelling(sensor), area.id)) != area.id:
                    raise Fault(
                        ("areas", index), f"'{sensor}' already means '{owner}'.", "Rename the sensor."
                    )
        for index, link in enumerate(self.links):
            _require_known(("links", index), "area", [link.start, link.end], self.area_index)
        for index, facility in enumerate(self.facilities):
            _require_known(("facilities", index, "area"), "area", [facility.area], self.area_index)

    def _check_ids(self) -> None:
        """A name must mean the same whether it is read as a facility or as an area."""
        for index, facility in enumerate(self.facilities):
            meanings = self._meanings[spelling(facility.id)]
            if any(meaning.category == "area" and meaning.members != (index,) for meaning in meanings):
                raise Fault(
                    ("facilities", index),
                    f"'{facility.id}' is also an area that holds another facility.",
                    "Give it its own 'id'.",
                )

    def _check_stages(self) -> None:
        processes = [stage.process for stage in self.stages]
        _require_unique("stages", "process", processes)
        for index, facility in enumerate(self.facilities):
            _require_known(("facilities", index, "kind"), "kind", [facility.kind], [*processes, *STOP_KINDS])
        for index, stage in enumerate(self.stages):
            _require_known(("stages", index, "stops"), "kind of stop", stage.stops, STOP_KINDS)
            if stage.process in STOP_KINDS:
                raise Fault(
                    ("stages", index), f"'{stage.process}' is an optional stop.", "Put it in 'stops'."
                )
            if not self.of_kind(stage.process):
                raise Fault(("stages", index), f"no facility is of kind '{stage.process}'.", "Add one.")
        if self.stages[-1].closes_min:
            raise Fault(("stages", len(processes) - 1), "the gate closes by 'closes_min' under 'boarding'.")
        if processes[-1] != "gate":
            raise Fault(("stages", len(processes) - 1), "the last stage must have 'process: gate'.")

    def _check_passenger_types(self) -> None:
        stages = [stage.id for stage in self.stages]
        types = [kind.id for kind in self.passenger_types]
        for index, facility in enumerate(self.facilities):
            _require_known(("facilities", index, "only_for"), "passenger type", facility.only_for, types)
        for index, kind in enumerate(self.passenger_types):
            here = ("passenger_types", index)
            kinds = [EVERY_KIND, *(facility.kind for facility in self.facilities)]
            _require_known((*here, "service_factor"), "kind", kind.service_factor, kinds)
            _require_known((*here, "entrances"), "area", kind.entrances, self.area_index)
            _require_known((*here, "stages"), "stage", kind.stages, stages)
            in_order = [stage for stage in stages if stage in kind.stages or stage == stages[-1]]
            if list(kind.stages) != in_order:
                raise Fault(here, f"list the stages in the terminal's order, ending with '{stages[-1]}'.")
        for international in (False, True):
            total = sum(kind.share_of(international) for kind in self.passenger_types)
            if abs(total - 1) > 0.011:
                on = "international" if international else "domestic"
                raise Fault(
                    ("passenger_types",), f"the shares add up to {total:g} on {on} flights.", "Make it 1."
                )


def _require_unique(section: str, key: str, names: Sequence[str]) -> None:
    seen = set()
    for index, name in enumerate(names):
        if spelling(name) in seen:
            raise Fault((section, index), f"two {section} have the {key} '{name}'.", "Give each its own.")
        seen.add(spelling(name))


def _require_known(location: Location, noun: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise Fault(location, f"unknown {noun} '{name}'.", choices(name, known))
