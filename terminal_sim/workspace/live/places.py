"""What the live view calls a terminal's areas and facilities."""

from collections import Counter

from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.plan_findings import SERVER_NAMES


def area_names(terminal: Terminal) -> dict[str, str]:
    """Returns each area's name by its id."""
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


def server_noun(terminal: Terminal, kind: str) -> str:
    """Returns what one server of a kind of facility is called."""
    for stage in terminal.queue_stages:
        if stage.process == kind:
            return SERVER_NAMES.get(kind, "lane" if stage.one_way else "desk")
    return "belt" if terminal.is_belt(kind) else "place"


def _distinct(names: dict[str, str]) -> dict[str, str]:
    """Returns the names, with its id added to each that is not the only one of its spelling."""
    uses = Counter(names.values())
    return {own: name if uses[name] == 1 or own == name else f"{name} ({own})" for own, name in names.items()}
