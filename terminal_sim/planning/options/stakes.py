"""Which facilities an option changes."""

from collections.abc import Iterable

from terminal_sim.domain.study import Study
from terminal_sim.planning.targets import facilities_with_targets


def promised(base: Study, option: Study) -> list[str]:
    """Returns the desks, lanes and belts whose service time the option sets: those it adds or retimes."""
    retimings = option.retimings[len(base.retimings) :]
    group_retimings = option.group_retimings[len(base.group_retimings) :]
    names = {retiming.facility for retiming in retimings} | {own.facility for own in group_retimings}
    names |= option.terminal.facility_index.keys() - base.terminal.facility_index.keys()
    facilities = (option.terminal.facilities[row] for row in facilities_with_targets(option.terminal))
    return [facility.id for facility in facilities if facility.id in names]


def kinds_at_stake(base: Study, options: Iterable[Study]) -> list[str]:
    """Returns the kinds of desk, lane and belt that any option changes, or all if none changes one."""
    every: dict[str, None] = {}
    changed = set()
    for option in options:
        names = {name for override in option.overrides[len(base.overrides) :] for name in override.facilities}
        names.update(promised(base, option))
        for row in facilities_with_targets(option.terminal):
            facility = option.terminal.facilities[row]
            every[facility.kind] = None
            if facility.id in names or facility not in base.terminal.facilities:
                changed.add(facility.kind)
    return [kind for kind in every if kind in changed] or list(every)
