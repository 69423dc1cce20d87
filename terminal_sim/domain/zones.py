"""Which facilities a flight's passengers may use."""

import re

from calibration.errors import choices
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling


def zone_named(cell: str, terminal: Terminal) -> str:
    zones = {spelling(zone): zone for zone in terminal.zones}
    if spelling(cell) in zones:
        return zones[spelling(cell)]
    if not cell:
        return ""
    raise ValueError(
        f"the zone '{cell}' is not under 'zones' in terminal.yaml. {choices(cell, terminal.zones)}"
    )


def allowed_facilities(terminal: Terminal, zone: str, cells: dict[str, str]) -> frozenset[str]:
    in_zone = [
        facility for name in terminal.zones.get(zone, ()) for facility in terminal.facilities_named(name)
    ]
    allowed = set()
    for kind, cell in cells.items():
        if not cell:
            allowed |= {facility.id for facility in in_zone if facility.kind == kind}
            continue
        for name in filter(None, map(str.strip, re.split("[|;,]", cell))):
            if not (named := {f.id for f in terminal.facilities_named(name) if f.kind == kind}):
                known = [terminal.facilities[index].id for index in terminal.of_kind(kind)]
                raise ValueError(f"'{name}' is no {kind}. {choices('', known)}")
            allowed |= named
    return frozenset(allowed)


def require_route(layout: Layout, allowed: frozenset[str], international: bool) -> None:
    for passenger_type in layout.terminal.passenger_types:
        if passenger_type.share_of(international) and not layout.route(passenger_type, allowed).entrances:
            raise ValueError(
                f"the gate cannot be reached by '{passenger_type.id}' passengers who may use only "
                f"{', '.join(sorted(allowed))}. Allow other facilities, or add a link."
            )
