"""What the app calls a terminal's areas and facilities."""

from collections import Counter

from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.plan_findings import SERVER_NAMES


def place_names(terminal: Terminal) -> dict[str, str]:
    """Returns by id the name of each facility with desks or lanes.

    It is that of its area. Where several would then have one name, each has its id too.
    """
    areas = {area.id: area.name or area.id for area in terminal.areas}
    facilities = [terminal.facilities[index] for index in terminal.desks_and_lanes]
    names = {facility.id: areas[facility.area] for facility in facilities}
    uses = Counter(names.values())
    return {own: name if uses[name] == 1 or own == name else f"{name} ({own})" for own, name in names.items()}


def server_nouns(terminal: Terminal) -> dict[str, str]:
    """Returns by kind whether its facilities have `desks`, `lanes` or `booths`."""
    return {
        stage.process: SERVER_NAMES.get(stage.process, "lane" if stage.one_way else "desk") + "s"
        for stage in terminal.queue_stages
    }
