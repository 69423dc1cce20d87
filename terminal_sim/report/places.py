"""Places as a report names them, and the words for what opens and closes at each."""

from collections import Counter

from calibration.errors import some
from terminal_sim.domain.parts import DESK_KINDS, EXIT, GATE, STOP_KINDS, Facility
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.report.words import listed

UNITS_BY_KIND = {
    "security": "lane",
    "transfer-security": "lane",
    "passport": "booth",
    "immigration": "booth",
    "kiosk": "kiosk",
    GATE: "gate",
    EXIT: "door",
} | dict.fromkeys(STOP_KINDS, "place")
FILED_UNDER = {"leaving": "leaving the queue", "flight": "the flight"}


def area_name(terminal: Terminal, area_id: str) -> str:
    """Return an area's name with its id, as in "Security east (Q14)", or the id if it has no other name."""
    if area_id not in terminal.area_index:  # such as a zone's total
        return area_id
    name = terminal.areas[terminal.area_index[area_id]].name
    return f"{name} ({area_id})" if name and spelling(name) != spelling(area_id) else area_id


def facility_name(terminal: Terminal, facility_id: str) -> str:
    """Return a facility's id, or its area's name if it has no id of its own."""
    facility = terminal.facilities[terminal.facility_index[facility_id]]
    return area_name(terminal, facility.area) if facility.id == facility.area else facility.id


def area_names(terminal: Terminal) -> dict[str, str]:
    """Returns each area's name by its id, for a list or a plan that has no room for both."""
    return _distinct({area.id: area.name or area.id for area in terminal.areas})


def facility_names(terminal: Terminal) -> dict[str, str]:
    """Returns by id a name for each facility: that of its area, if it is alone there or has the area's id."""
    areas = {area.id: area.name for area in terminal.areas}
    neighbours = Counter(facility.area for facility in terminal.facilities)
    names = {}
    for facility in terminal.facilities:
        area = areas[facility.area]
        if not area:
            names[facility.id] = facility.id
        elif neighbours[facility.area] == 1 or facility.id == facility.area:
            names[facility.id] = area
        else:
            names[facility.id] = f"{area}: {facility.id}"
    return _distinct(names)


def facilities_in(terminal: Terminal, area_id: str) -> list[Facility]:
    """Return the facilities in an area itself, without those in the areas inside it."""
    return [facility for facility in terminal.facilities if facility.area == area_id]


def unit_of(terminal: Terminal, kind: str) -> str:
    """Return the word for one server of a kind of facility: a lane, desk, booth, belt and so on."""
    if terminal.is_belt(kind):
        return "belt"
    if kind in UNITS_BY_KIND:
        return UNITS_BY_KIND[kind]
    is_checkpoint = any(stage.process == kind and stage.one_way for stage in terminal.stages)
    return "lane" if is_checkpoint and kind not in DESK_KINDS else "desk"


def wait_in(terminal: Terminal, area: str) -> str:
    """Returns the name of an area's wait, which differs from its facilities' if it is reported otherwise."""
    return "reported wait" if _ways_of_reporting(terminal, area) else "wait"


def of_reported_waits(terminal: Terminal) -> str:
    """Says what a reported wait is, in each area with a facility where that is not simply the queue's own."""
    areas_by_ways: dict[str, list[str]] = {}
    for area in dict.fromkeys(facility.area for facility in terminal.facilities):
        if ways := _ways_of_reporting(terminal, area):
            areas_by_ways.setdefault(listed(ways), []).append(area_name(terminal, area))
    sentences = [f"The reported wait at {some(areas)} {ways}." for ways, areas in areas_by_ways.items()]
    if sentences:
        sentences.append("The waits over time are the reported ones, and all others are the queue's own.")
    return " ".join(sentences)


def _distinct(names: dict[str, str]) -> dict[str, str]:
    """Returns the names, with its id added to each that is not the only one of its spelling."""
    uses = Counter(names.values())
    return {own: name if uses[name] == 1 or own == name else f"{name} ({own})" for own, name in names.items()}


def _ways_of_reporting(terminal: Terminal, area: str) -> list[str]:
    ways = []
    if terminal.area_setting(area, "waits_include_deboarding"):
        ways.append("includes the time to get off the aircraft")
    if moment := FILED_UNDER.get(terminal.area_setting(area, "waits_filed_under")):
        ways.append(f"is filed under the time of {moment}")
    return ways
