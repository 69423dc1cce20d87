"""Which facilities a flight's passengers may use."""

import re

from calibration.errors import InputError
from terminal_sim.domain.errors import choices
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling


def zone_named(cell: str, terminal: Terminal) -> str:
    """Returns the zone that a cell names, or "" for an empty cell."""
    zones = {spelling(zone): zone for zone in terminal.zones}
    if spelling(cell) in zones:
        return zones[spelling(cell)]
    if not cell:
        return ""
    raise InputError(
        f"the zone '{cell}' is not under 'zones' in terminal.yaml.", choices(cell, terminal.zones)
    )


def split_names(cell: str) -> list[str]:
    """Returns the facilities or areas that a cell lists."""
    return [name.strip() for name in re.split("[|;,]", cell) if name.strip()]


def allowed_facilities(terminal: Terminal, zone: str, cells: dict[str, str]) -> frozenset[str]:
    """Returns the facilities that each kind's cell names or, if that is empty, those of the zone."""
    in_zone = [
        facility for name in terminal.zones.get(zone, ()) for facility in terminal.facilities_named(name)
    ]
    allowed = set()
    for kind, cell in cells.items():
        if not cell:
            allowed |= {facility.id for facility in in_zone if facility.kind == kind}
            continue
        for name in split_names(cell):
            if not (named := {f.id for f in terminal.facilities_named(name) if f.kind == kind}):
                known = [terminal.facilities[index].id for index in terminal.of_kind(kind)]
                raise InputError(f"'{name}' is no {kind}.", choices("", known))
            allowed |= named
    return frozenset(allowed)


def require_route(layout: Layout, allowed: frozenset[str], international: bool) -> None:
    """Raises a ValueError if some passengers of such a flight could not reach a gate."""
    for passenger_type in layout.terminal.passenger_types:
        if passenger_type.share_of(international) and not layout.route(passenger_type, allowed).entrances:
            raise InputError(
                f"the gate cannot be reached by '{passenger_type.id}' passengers who may use only "
                f"{', '.join(sorted(allowed))}.",
                "Allow other facilities, or add a link.",
            )


def unused_by_domestic_flights(layout: Layout) -> list[str]:
    """Returns the stages and the gates that only the passengers of international flights can use."""
    terminal = layout.terminal
    if all(kind.flights == "all" for kind in terminal.passenger_types):
        return []
    stages = [
        f"the stage {stage.id}"
        for stage in terminal.stages
        if terminal.share_taking(stage.id, True) and not terminal.share_taking(stage.id, False)
    ]
    gates = _reachable_gates(layout, international=True) - _reachable_gates(layout, international=False)
    return [*stages, *sorted(gates)]


def _reachable_gates(layout: Layout, *, international: bool) -> set[str]:
    terminal = layout.terminal
    gates = [terminal.facilities[index].id for index in terminal.of_kind(terminal.stages[-1].process)]
    kinds = [kind for kind in terminal.passenger_types if kind.share_of(international)]
    return {gate for gate in gates if any(layout.route(kind, frozenset([gate])).entrances for kind in kinds)}
