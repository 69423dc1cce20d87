"""Which facilities a change means, and what it does to their servers."""

from collections.abc import Sequence

from calibration.errors import InputError, some
from terminal_sim.domain.hours import Effect
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.terminal import Terminal
from terminal_sim.scenarios.changes import Close, Limit, OfServers, Open, Resize


def facilities_meant(terminal: Terminal, names: Sequence[str]) -> list[Facility]:
    """Return all that the names mean, each once. A name with several meanings is refused."""
    named = (facility for name in names for facility in terminal.facilities_named(name, strict=True))
    return list({facility.id: facility for facility in named}.values())


def server_rules(change: OfServers, terminal: Terminal) -> list[tuple[list[Facility], int, Effect]]:
    """Return each facility, or group with a limit in common, with its number and what that number does."""
    match change:
        case Close():
            return [([facility], 0, "set") for facility in facilities_meant(terminal, change.close)]
        case Resize(servers=servers):
            return [
                ([facility], servers, "resize")
                for facility in single_facilities(terminal, change.resize, servers)
            ]
        case Open(servers=servers):
            effect: Effect = "set while open" if change.keep_hours else "set"
            if servers is not None:
                return [
                    ([facility], servers, effect)
                    for facility in single_facilities(terminal, change.open, servers)
                ]
            named = facilities_meant(terminal, change.open)
            if not any(facility.servers for facility in named):
                raise InputError(
                    f"the terminal file gives {some(facility.id for facility in named)} no servers.",
                    "Say how many open, with 'servers'.",
                )
            return [([facility], facility.servers, effect) for facility in named if facility.servers]
        case Limit():
            named = facilities_meant(terminal, change.limit)
            if change.each is not None or not change.most:
                return [([facility], change.most, "limit") for facility in named]
            if len(kinds_named := dict.fromkeys(facility.kind for facility in named)) > 1:
                raise InputError(
                    f"one limit cannot add up servers of several kinds: {some(kinds_named)}.",
                    f"Name those of one kind among {some((facility.id for facility in named), 25)}, "
                    "or use 'each'.",
                )
            return [(named, change.most, "limit")]


def single_facilities(terminal: Terminal, names: Sequence[str], servers: int) -> list[Facility]:
    """Return the facilities that each get a number of servers. Unless it is 0, a name must mean only one."""
    if not servers:
        return facilities_meant(terminal, names)
    found = {}
    for name in names:
        first, *others = terminal.facilities_named(name)
        if others:
            raise InputError(
                f"'{name}' holds {1 + len(others)} facilities: {some((f.id for f in (first, *others)), 25)}.",
                f"List those that should each have {servers:,}. For at most {servers:,} in all, use 'limit'.",
            )
        found[first.id] = first
    return list(found.values())
