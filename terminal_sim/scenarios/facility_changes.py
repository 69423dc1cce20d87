"""Changes to how facilities treat groups of passengers. They hold for the whole period."""

from calibration.errors import InputError
from terminal_sim.domain.errors import choices
from terminal_sim.domain.groups import terms_of
from terminal_sim.domain.hours import GroupRetiming
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.scenarios.changes import ChangeFacility, Service
from terminal_sim.scenarios.server_changes import facilities_meant


def with_changed_facilities(terminal: Terminal, change: ChangeFacility) -> Terminal:
    """Returns the terminal with the change's settings at the facilities that it names."""
    by_id = {facility.id: facility for facility in terminal.facilities}
    for facility in facilities_meant(terminal, change.change_facility):
        if change.rejects and (facility.kind in STOP_KINDS or terminal.is_belt(facility.kind)):
            raise InputError(f"a {facility.kind} cannot reject anyone.", "Remove 'rejects'.")
        by_id[facility.id] = facility.model_copy(update=change.settings)
    unchecked = terminal.model_copy(update={"facilities": tuple(by_id.values())})
    return unchecked.amended(areas=(), links=(), facilities=())


def group_retimings(terminal: Terminal, change: Service) -> list[GroupRetiming]:
    """Returns what a change to the service time of some groups does at each facility."""
    known = terminal.group_names
    for name in (name for group in change.groups for name, _ in terms_of(group, known)):
        if name not in known:
            raise InputError(f"unknown passenger type or trait '{name}'.", choices(name, known))
    named = facilities_meant(terminal, change.service)
    for facility in named:
        if terminal.is_belt(facility.kind):
            raise InputError(f"the bags at {facility.id} come alike for every group.", "Leave out 'for'.")
    return [GroupRetiming(facility.id, change.groups, change.factor or 1) for facility in named]
