"""The gates, halls and belts of a flight that a scenario moves or adds."""

from collections.abc import Collection, Sequence

from calibration.errors import InputError
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.parts import GATE
from terminal_sim.domain.routing import allowed_facilities, zone_named
from terminal_sim.domain.rules import fits_any
from terminal_sim.domain.terminal import Terminal
from terminal_sim.scenarios.changes import Move
from terminal_sim.scenarios.server_changes import facilities_meant


def moved(flight: Flight, change: Move, terminal: Terminal) -> Flight:
    """Returns the flight in its new zone, at its new gates, and with the facilities that it is to use."""
    if change.zone:
        flight = at_gates(flight._replace(moved_to=zone_named(change.zone, terminal)), terminal, change.gate)
    elif change.gate:
        kept = _kinds_of(terminal, flight.allowed ^ allowed_facilities(terminal, flight, {})) - {GATE}
        flight = _with_kinds_from(at_gates(flight, terminal, change.gate), terminal, kept, flight.allowed)
    return using(flight, terminal, change.use)


def at_gates(flight: Flight, terminal: Terminal, gates: Sequence[str]) -> Flight:
    """Returns the flight with the facilities that some gates, the rules and its zone give it."""
    flight = flight._replace(gate=gates[0] if gates else "")
    facilities = [gate for gate in gates if not _is_known_only_to_rules(terminal, gate)]
    return flight._replace(allowed=allowed_facilities(terminal, flight, {GATE: "|".join(facilities)}))


def using(flight: Flight, terminal: Terminal, names: Sequence[str]) -> Flight:
    """Returns the flight limited to the named facilities, for each kind among them."""
    named = {f.id for f in facilities_meant(terminal, names) if f.kind in terminal.processes}
    if names and not named:
        raise InputError("a flight cannot be sent to an optional stop.", "Name desks, lanes, belts or gates.")
    return _with_kinds_from(flight, terminal, _kinds_of(terminal, named), named)


def _is_known_only_to_rules(terminal: Terminal, gate: str) -> bool:
    """Returns whether it is a gate as a schedule writes it, such as A12, and none of the facilities."""
    if terminal.has_facility(gate) and any(f.kind == GATE for f in terminal.facilities_named(gate)):
        return False
    return any(fits_any(gate, rule.gate) for rule in terminal.rules)


def _kinds_of(terminal: Terminal, facilities: Collection[str]) -> set[str]:
    return {terminal.facility(name).kind for name in facilities}


def _with_kinds_from(
    flight: Flight, terminal: Terminal, kinds: Collection[str], facilities: Collection[str]
) -> Flight:
    """Returns the flight with other facilities in place of its own, as far as they are of some kinds."""
    kept = frozenset(name for name in flight.allowed if terminal.facility(name).kind not in kinds)
    new = {name for name in facilities if terminal.facility(name).kind in kinds}
    return flight._replace(allowed=kept | new)
