"""Whether the parts of a terminal file agree with each other."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from calibration.errors import InputError, Message
from terminal_sim.domain.errors import Fault, Location, choices
from terminal_sim.domain.groups import terms_of
from terminal_sim.domain.parts import GATE, STOP_KINDS
from terminal_sim.domain.passengers import EVERY_KIND, EVERY_SECTOR, JOURNEYS, SHARE_TOLERANCE, Attributes
from terminal_sim.domain.standards import HALL
from terminal_sim.domain.values import spelling

if TYPE_CHECKING:
    from terminal_sim.domain.terminal import Terminal

MEASURABLE = ("distances", "floor space", "load factor", "show-up", "passenger types", "opening hours")
"""What `measured` may list, besides facilities."""
MAX_CLASSES = 20_000


def check_terminal(terminal: "Terminal", *, is_amended: bool) -> None:
    """Raises a `Fault` at the first part that names something unknown, or contradicts another."""
    for section in ("areas", "facilities", "stages", "passenger_types", "sectors"):
        _require_unique(section, "id", [item.id for item in getattr(terminal, section)])
    _check_areas(terminal)
    if not is_amended:  # a scenario may add a facility beside any other
        _check_ids(terminal)
    _check_stages(terminal)
    _check_traits(terminal)
    _check_passenger_types(terminal)
    _check_shares(terminal)
    _check_facility_groups(terminal)
    _check_rules(terminal)
    for zone, names in terminal.zones.items():
        _require_facilities(terminal, ("zones", zone), names)
    vouched = [name for name in terminal.measured if name not in MEASURABLE]
    _require_facilities(terminal, ("measured",), vouched, f" Or one of: {', '.join(MEASURABLE)}.")
    for kind in terminal.standards:
        _require_known(("standards", kind), "kind", [kind], [*terminal.processes, HALL])


def _check_areas(terminal: "Terminal") -> None:
    areas = terminal.area_index
    for index, area in enumerate(terminal.areas):
        if area.inside:
            _require_known(("areas", index, "inside"), "area", [area.inside], areas)
    for index, area in enumerate(terminal.areas):
        if terminal.areas[areas[terminal.enclosing(area.id)[-1]]].inside:
            raise Fault(("areas", index), f"'{area.id}' ends up inside itself.", "Remove one 'inside'.")
    taken = {spelling(area.id): area.id for area in terminal.areas}
    for index, area in enumerate(terminal.areas):
        for sensor in area.sensors:
            if (owner := taken.setdefault(spelling(sensor), area.id)) != area.id:
                raise Fault(("areas", index), f"'{sensor}' already means '{owner}'.", "Rename the sensor.")
    for index, link in enumerate(terminal.links):
        _require_known(("links", index), "area", [link.start, link.end], areas)
        if not link.length_m:
            remedy = f"Add it, or give both '{link.start}' and '{link.end}' an 'outline'."
            raise Fault(("links", index, "length_m"), "'length_m' is missing.", remedy)
    for index, facility in enumerate(terminal.facilities):
        _require_known(("facilities", index, "area"), "area", [facility.area], areas)


def _check_ids(terminal: "Terminal") -> None:
    """A name must mean the same whether it is read as a facility or as an area."""
    for index, facility in enumerate(terminal.facilities):
        meanings = terminal.meanings[spelling(facility.id)]
        if any(meaning.category == "area" and meaning.members != (index,) for meaning in meanings):
            cause = f"'{facility.id}' is also an area that holds another facility."
            raise Fault(("facilities", index), cause, "Give it its own 'id'.")


def _check_stages(terminal: "Terminal") -> None:
    _require_unique("stages", "process", terminal.processes)
    for index, facility in enumerate(terminal.facilities):
        _require_known(
            ("facilities", index, "kind"), "kind", [facility.kind], [*terminal.processes, *STOP_KINDS]
        )
    regions = [area.region for area in terminal.areas if area.region]
    for index, stage in enumerate(terminal.stages):
        here = ("stages", index)
        _require_known((*here, "stops"), "kind of stop", stage.stops, STOP_KINDS)
        _require_known((*here, "regions"), "region", stage.regions, regions)
        if stage.process in STOP_KINDS:
            raise Fault(here, f"'{stage.process}' is an optional stop.", "Put it in 'stops'.")
        if not terminal.of_kind(stage.process):
            raise Fault(here, f"no facility is of kind '{stage.process}'.", "Add one.")
        if stage.process == GATE and stage.closes_min:
            raise Fault(here, "the gate closes by 'closes_min' under 'boarding'.")


def _check_traits(terminal: "Terminal") -> None:
    sectors = [sector.id for sector in terminal.sectors]
    for trait, values in terminal.traits.items():
        for name, value in values.items():
            here = ("traits", trait, name)
            if sum(spelling(other) == spelling(name) for other in terminal.group_names) > 1:
                cause = f"'{name}' is also a passenger type, a sector, a journey or a value of another trait."
                raise Fault(here, cause, "Give each its own name.")
            _require_known((*here, "share"), "sector", value.share or (), [*sectors, EVERY_SECTOR])
            _check_attributes(terminal, here, value)
        takers = [name for name, value in values.items() if value.share is None]
        if len(takers) > 1:
            cause = f"'{takers[0]}' and '{takers[1]}' both lack a share."
            raise Fault(("traits", trait), cause, "Only one value can take the rest.")
        for sector in sectors:
            total = sum(value.share_in(sector) for value in values.values())
            if total > 1 + SHARE_TOLERANCE or (not takers and total < 1 - SHARE_TOLERANCE):
                cause = f"the shares of '{trait}' add up to {total:g} on {sector} flights."
                raise Fault(("traits", trait), cause, "Make it 1.")


def _check_attributes(terminal: "Terminal", location: Location, attributes: Attributes) -> None:
    kinds = [EVERY_KIND, *(facility.kind for facility in terminal.facilities)]
    _require_known((*location, "service_factor"), "kind", attributes.service_factor, kinds)


def _check_passenger_types(terminal: "Terminal") -> None:
    sectors = [EVERY_SECTOR, *(sector.id for sector in terminal.sectors)]
    for index, kind in enumerate(terminal.passenger_types):
        here = ("passenger_types", index)
        _check_attributes(terminal, here, kind)
        _require_known((*here, "flights"), "sector", [kind.flights], sectors)
        _require_known((*here, "entrances"), "area", kind.entrances, terminal.area_index)
        for number, name in enumerate(kind.stage_ids):
            _require_known((*here, "stages", number), "stage", [name], terminal.stage_index)
    for index, kind in enumerate(terminal.passenger_types):
        here = ("passenger_types", index)
        for number, step in enumerate(kind.stages):
            _require_groups(terminal, (*here, "stages", number), step.only_for)
            if step.stage in kind.stage_ids[:number]:
                raise Fault(here, f"the stage '{step.stage}' is listed twice.", "Remove one.")
        processes = [terminal.stages[terminal.stage_index[name]].process for name in kind.stage_ids]
        journey = terminal.journey_of(kind)
        if GATE in processes[:-1] or (processes[-1] == GATE) == (journey == "arriving"):
            remedy = (
                "End the stages of those who depart or connect with the gate, and leave it out for arrivals."
            )
            raise Fault(here, f"the gate is out of place in the stages of '{kind.id}'.", remedy)
        if journey == "departing" and any(map(terminal.is_belt, processes)):
            raise Fault(here, "departing passengers have no bags to reclaim.", "Remove that stage.")
        if journey == "arriving":
            _require_arrivals_meant(terminal, index)


def _require_arrivals_meant(terminal: "Terminal", index: int) -> None:
    """Refuses a type that is taken to arrive only because the gate was left out of its stages."""
    kind = terminal.passenger_types[index]
    others = {stage.id for stage in terminal.stages_of("departing")}
    gates = [stage.id for stage in terminal.stages if stage.process == GATE]
    if kind.journey is None and gates and (not others or kind.stage_ids[-1] in others):
        raise Fault(
            ("passenger_types", index),
            f"the stages of '{kind.id}' do not end with '{gates[0]}'.",
            "Add it, or write 'journey: arriving'.",
        )


def _check_shares(terminal: "Terminal") -> None:
    combinations = math.prod(len(trait) for trait in terminal.traits.values())
    classes = 0
    for journey in filter(terminal.types_of, JOURNEYS):
        markets = len(terminal.sectors) ** (2 if journey == "connecting" else 1)
        classes += markets * len(terminal.types_of(journey)) * combinations
        for sector in terminal.sectors:
            total = sum(kind.share_in(sector.id) for kind in terminal.types_of(journey))
            if abs(total - 1) > SHARE_TOLERANCE:
                whose = f" of the {journey} types" if terminal.has_arrivals else ""
                cause = f"the shares{whose} add up to {total:g} on {sector.id} flights."
                raise Fault(("passenger_types",), cause, "Make it 1.")
    if classes > MAX_CLASSES:
        cause = (
            f"the types, traits and sectors make {classes:,} combinations, and the limit is {MAX_CLASSES:,}."
        )
        raise Fault(("traits",), cause, "Merge some values, or remove a trait.")


def _check_facility_groups(terminal: "Terminal") -> None:
    for index, facility in enumerate(terminal.facilities):
        for key in ("only_for", "priority_for", "service_factor"):
            _require_groups(terminal, ("facilities", index, key), getattr(facility, key))
        if terminal.is_belt(facility.kind) and facility.only_for:
            raise Fault(
                ("facilities", index, "only_for"),
                "a belt is for everyone whose flight's bags it delivers.",
                "Send flights to belts under 'rules'.",
            )


def _check_rules(terminal: "Terminal") -> None:
    for index, rule in enumerate(terminal.rules):
        here = ("rules", index)
        _require_facilities(terminal, (*here, "use"), rule.use)
        _require_known((*here, "entrance"), "area", filter(None, [rule.entrance]), terminal.area_index)
        _require_known((*here, "sector"), "sector", rule.sector, [sector.id for sector in terminal.sectors])
        _require_known((*here, "zone"), "zone", rule.zone, terminal.zones)


def _require_groups(terminal: "Terminal", location: Location, groups: Iterable[str]) -> None:
    noun = "passenger type or trait" if terminal.traits else "passenger type"
    for group in groups:
        names = [name for name, _ in terms_of(group, terminal.group_names)]
        _require_known(location, noun, names, terminal.group_names)


def _require_facilities(
    terminal: "Terminal", location: Location, names: Iterable[str], also: str = ""
) -> None:
    for name in names:
        try:
            terminal.facilities_named(name)
        except InputError as error:
            raise Fault(location, error.cause, Message("{}{}", error.remedy, also)) from None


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
