"""What a terminal file may say."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationInfo, field_validator, model_validator

from calibration.errors import InputError, some
from terminal_sim.domain.demand import AssumedDemand, ShowUp
from terminal_sim.domain.errors import choices
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.names import Meaning, ambiguity, by_spelling, likeliest
from terminal_sim.domain.parts import (
    EXIT,
    GATE,
    RECLAIM,
    Area,
    Behaviour,
    Boarding,
    Facility,
    Link,
    Speed,
    Stage,
)
from terminal_sim.domain.passengers import (
    JOURNEYS,
    USUAL_SECTORS,
    Journey,
    PartySizes,
    PassengerType,
    Sector,
    Sectors,
    Trait,
)
from terminal_sim.domain.rules import ConnectionTimes, Deboarding, FlightRule
from terminal_sim.domain.standards import Standard, standard_for
from terminal_sim.domain.terminal_checks import MEASURABLE, check_terminal
from terminal_sim.domain.values import Format, Fraction, Frozen, Name, Names, spelling

MAX_AREAS = 2_000
MAX_FACILITIES = 2_000
MAX_STAGES = 20
MAX_PASSENGER_TYPES = 50
MAX_TRAITS = 12
MAX_RULES = 1_000

_AMENDED = object()


class Terminal(Frozen):
    """A terminal file: the building, the desks and lanes in it, and the passengers who use them."""

    format: Format = 1
    """The version of the file's format."""
    name: str
    """What reports call the terminal."""
    airport: str = ""
    """The airport's IATA or ICAO code.

    It picks this airport's rows from a schedule of several airports, and SSIM files need it.
    """
    timezone: ZoneInfo = ZoneInfo("UTC")
    """The zone of every time that has no offset from UTC, such as `Europe/Zurich`.

    By default there is none, and then the study's times must all be local, or must all have an offset.
    """
    assumptions: tuple[str, ...] = ()
    """Sentences about what you have assumed, which the reports repeat."""
    measured: Names = ()
    """What you have measured, so that reports do not mark it as assumed.

    List facilities (by id, area or kind), and any of `distances`, `floor space`, `load factor`, `show-up`,
    `passenger types` and `opening hours`.
    """
    walking_m_s: Speed = 1.36
    """The walking speed on an empty floor, in metres a second."""
    slowest_walk: Annotated[Fraction, Field(ge=0.01, le=1)] = 0.2
    """The share of their own speed that people keep in the densest crowd.

    With 100%, crowds slow nobody. The default, 20%, is assumed.
    """
    areas: Annotated[tuple[Area, ...], Field(min_length=1, max_length=MAX_AREAS)]
    """The rooms, and the parts of rooms."""
    links: tuple[Link, ...] = ()
    """The walks between the areas."""
    facilities: Annotated[tuple[Facility, ...], Field(min_length=1, max_length=MAX_FACILITIES)]
    """The desks, lanes, booths, belts, gates and shops."""
    stages: Annotated[tuple[Stage, ...], Field(min_length=1, max_length=MAX_STAGES)]
    """What passengers must get done, such as check-in and security."""
    passenger_types: Annotated[tuple[PassengerType, ...], Field(min_length=1, max_length=MAX_PASSENGER_TYPES)]
    """Who takes which stages."""
    traits: Annotated[dict[Name, Trait], Field(max_length=MAX_TRAITS)] = Field(default={})
    """The ways in which passengers differ, such as their passports or their bags."""
    party_sizes: PartySizes = Field(default={1: 1.0})
    """The share of the parties that have each size. By default everyone travels alone."""
    sectors: Sectors = USUAL_SECTORS
    """The kinds of flight. By default they are `domestic` and `international`."""
    rules: Annotated[tuple[FlightRule, ...], Field(max_length=MAX_RULES)] = ()
    """Which facilities some flights use, and how their passengers get off."""
    deboarding: Deboarding = Deboarding()
    """How arriving passengers get off, unless a rule says otherwise."""
    connections: ConnectionTimes = ConnectionTimes()
    """How passengers connect, if there is no table of connections."""
    zones: dict[Name, Names] = Field(default={})
    """For each zone of the schedule, the facilities or areas that its flights may use."""
    boarding: Boarding = Boarding()
    """When the gates open and close."""
    demand: AssumedDemand = AssumedDemand()
    """How many passengers come, and when."""
    behaviour: Behaviour = Behaviour()
    """The settings of the method by which passengers choose."""
    standards: dict[Name, Standard] = Field(default={})
    """For each kind of facility, your own waiting target and bands of Level of Service."""
    columns: dict[Name, Names] = Field(default={})
    """Your own headers for columns, in all your tables. An import profile overrides them."""
    skip: Names = ()
    """The headers and sensors to leave out of all your tables."""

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

    @cached_property
    def stage_index(self) -> dict[str, int]:
        return {stage.id: index for index, stage in enumerate(self.stages)}

    def facility(self, facility_id: str) -> Facility:
        return self.facilities[self.facility_index[facility_id]]

    def enclosing(self, area: str) -> list[str]:
        """Returns an area and all that it lies inside, innermost first."""
        chain = [area]
        while (outer := self.areas[self.area_index[chain[-1]]].inside) and outer not in chain:
            chain.append(outer)
        return chain

    def area_setting(self, area: str, key: str) -> Any:
        """Returns the value that an area has for a key or, if none, that of the area around it."""
        values = (getattr(self.areas[self.area_index[name]], key) for name in self.enclosing(area))
        return next((value for value in values if value is not None), None)

    def journey_of(self, passenger_type: PassengerType) -> Journey:
        last = self.stages[self.stage_index[passenger_type.stages[-1].stage]]
        return passenger_type.journey or ("departing" if last.process == GATE else "arriving")

    def types_of(self, journey: Journey) -> list[PassengerType]:
        return self._types_by_journey[journey]

    @cached_property
    def _types_by_journey(self) -> dict[Journey, list[PassengerType]]:
        return {
            journey: [kind for kind in self.passenger_types if self.journey_of(kind) == journey]
            for journey in JOURNEYS
        }

    @property
    def has_arrivals(self) -> bool:
        """Whether arriving flights bring it passengers. If not, a schedule's arrivals are skipped."""
        return bool(self.types_of("arriving") or self.types_of("connecting"))

    @property
    def has_departures(self) -> bool:
        return bool(self.types_of("departing") or self.types_of("connecting"))

    @property
    def has_parties(self) -> bool:
        return any(max(kind.party_sizes or self.party_sizes) > 1 for kind in self.passenger_types)

    def stages_of(self, journey: Journey) -> list[Stage]:
        """Returns the stages that some who make this kind of journey take, in the terminal's order."""
        taken = {name for kind in self.types_of(journey) for name in kind.stage_ids}
        return [stage for stage in self.stages if stage.id in taken]

    @cached_property
    def arrivals_facilities(self) -> frozenset[str]:
        """The facilities, by id, of the kinds that only those who came on a flight use, apart from gates."""
        stages = {*self.stages_of("arriving"), *self.stages_of("connecting")}
        kinds = {stage.process for stage in stages.difference(self.stages_of("departing"))} - {GATE}
        return frozenset(facility.id for facility in self.facilities if facility.kind in kinds)

    @cached_property
    def group_names(self) -> list[str]:
        """All the names from which a group of passengers can be made."""
        names = [kind.id for kind in self.passenger_types]
        names += [value for trait in self.traits.values() for value in trait]
        names += [f"{way}{sector.id}" for sector in self.sectors for way in ("", "from ", "to ")]
        return [*names, *JOURNEYS]

    def sector(self, name: str) -> Sector:
        """Returns the sector with this id, whatever its letter case."""
        for sector in self.sectors:
            if sector.id == name or spelling(sector.id) == spelling(name):
                return sector
        raise InputError(f"unknown sector '{name}'.", choices(name, [sector.id for sector in self.sectors]))

    def is_international(self, flight: Flight) -> bool:
        return self.sector(flight.sector).international

    def show_up_for(self, flight: Flight) -> ShowUp:
        """Returns the assumed show-up curve of a departure."""
        sector = self.sector(flight.sector)
        return sector.show_up or self.demand.show_up_for(flight.scheduled, sector.international)

    def of_kind(self, kind: str) -> list[int]:
        """Returns the positions of the facilities of a kind."""
        return list(self._positions_by_kind.get(kind, ()))

    @cached_property
    def _positions_by_kind(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for index, facility in enumerate(self.facilities):
            positions.setdefault(facility.kind, []).append(index)
        return positions

    def named_of_kind(self, kind: str, ids: Iterable[str]) -> list[int]:
        """Returns the positions of those of some facilities that are of a kind, in the terminal's order."""
        positions = (self.facility_index[name] for name in ids if name in self.facility_index)
        return sorted(index for index in positions if self.facilities[index].kind == kind)

    @property
    def processes(self) -> list[str]:
        """The kinds of facility that complete a stage."""
        return [stage.process for stage in self.stages]

    def is_belt(self, kind: str) -> bool:
        return kind == RECLAIM and self.has_arrivals

    @cached_property
    def queue_stages(self) -> list[Stage]:
        """The stages that are done at a desk, lane or booth: all but the gate, the belts and the exit."""
        others = (GATE, RECLAIM, EXIT) if self.has_arrivals else (GATE,)
        return [stage for stage in self.stages if stage.process not in others]

    @property
    def queue_kinds(self) -> list[str]:
        return [stage.process for stage in self.queue_stages]

    @property
    def desks_and_lanes(self) -> list[int]:
        return sorted(index for kind in self.queue_kinds for index in self.of_kind(kind))

    def standard(self, kind: str) -> Standard:
        return standard_for(kind, self.standards.get(kind))

    def is_measured(self, facility: Facility) -> bool:
        """Returns whether the file vouches for its capacity."""
        return facility.id in self._measured_facilities

    @cached_property
    def _measured_facilities(self) -> set[str]:
        names = (name for name in self.measured if name not in MEASURABLE)
        return {facility.id for name in names for facility in self.facilities_named(name)}

    def has_facility(self, name: str) -> bool:
        return spelling(name) in self.meanings

    def facilities_named(self, name: str, *, strict: bool = False) -> list[Facility]:
        """Return the facility with this id, those in the area with it, or those of this kind.

        Where these differ, the one that is written exactly like the name is meant: `Security` the facility,
        and `security` the kind. If that does not decide, the facility comes before the area and the area
        before the kind, as in any list of places. With `strict`, such a name is refused with its meanings.
        """
        if not self.has_facility(name):
            known = (meaning.name for meanings in self.meanings.values() for meaning in meanings)
            raise InputError(
                f"'{name}' is neither a facility nor an area with one, nor a kind.", choices(name, known)
            )
        meanings = likeliest(name, self.meanings[spelling(name)])
        named = {
            meaning.full_name: [self.facilities[index] for index in meaning.members] for meaning in meanings
        }
        if strict and len(named) > 1:
            raise ambiguity(name, {full: some(f.id for f in members) for full, members in named.items()})
        return named[meanings[0].full_name]

    def name_of(self, facility: Facility) -> str:
        """Return a name that means this facility and nothing else: its id wherever that does."""
        meanings = likeliest(facility.id, self.meanings[spelling(facility.id)])
        return facility.id if len(meanings) == 1 else meanings[0].full_name

    @cached_property
    def facilities_by_area(self) -> dict[str, list[int]]:
        """The positions of the facilities in each area that has any, with those of the areas inside it."""
        positions: dict[str, list[int]] = {}
        for index, facility in enumerate(self.facilities):
            for area in self.enclosing(facility.area):
                positions.setdefault(area, []).append(index)
        return positions

    @cached_property
    def meanings(self) -> dict[str, list[Meaning[int]]]:
        members = {
            "facility": {name: [index] for name, index in self.facility_index.items()},
            "area": self.facilities_by_area,
            "kind": self._positions_by_kind,
        }
        return by_spelling(
            Meaning(category, name, tuple(indices))
            for category, by_name in members.items()
            for name, indices in by_name.items()
        )

    @field_validator("links")
    @classmethod
    def _measured(cls, links: tuple[Link, ...], info: ValidationInfo) -> tuple[Link, ...]:
        areas = {area.id: area for area in info.data.get("areas", ())}
        return tuple(link.measured_between(areas.get(link.start), areas.get(link.end)) for link in links)

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        check_terminal(self, is_amended=info.context is _AMENDED)
        return self
