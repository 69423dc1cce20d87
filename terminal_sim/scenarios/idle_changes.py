"""Notices for changes to facilities and links that cannot do what they were meant to."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.hours import Override
from terminal_sim.domain.steps import peak
from terminal_sim.domain.study import Study
from terminal_sim.scenarios.changes import Resize
from terminal_sim.scenarios.scenario import Scenario


def idle_notices(study: Study, scenario: Scenario) -> Iterator[str]:
    """Yield the notices for a study to which the scenario's changes to facilities have been made."""
    terminal, days = study.terminal, study.days
    if notices := study.idle_notice(f"'{scenario.name}'", scenario.overrides(terminal, days)):
        yield from notices
        return
    for listed in scenario.changes:
        yield from study.idle_notice(f"{listed.place}: this line", listed.overrides(terminal, days))
    if any(isinstance(listed.change, Resize) for listed in scenario.changes):
        yield from _idle_resizes(study, scenario)


def _idle_resizes(study: Study, scenario: Scenario) -> Iterator[str]:
    """Yield a notice for each cap above all that is open, since it may have been meant to open more."""
    with_and_without = capacities(study), capacities(replace(study, overrides=()))
    planned_for_it = {opening.facility for opening in study.openings if opening.for_scenario}
    for listed in scenario.changes:
        if not isinstance(listed.change, Resize):
            continue
        most_open: Counter[str] = Counter()
        for override in listed.overrides(study.terminal, study.days):
            start_s, end_s = max(override.start_s, study.start_s), min(override.end_s, study.end_s)
            if isinstance(override, Override) and start_s < end_s:
                [facility] = override.facilities
                row = study.terminal.facility_index[facility]
                peaks = (peak(steps[row], start_s, end_s) for steps in with_and_without)
                most_open[facility] = max(most_open[facility], *peaks)
        servers = listed.change.servers
        for facility, most in most_open.items():
            if most < servers and facility not in planned_for_it:
                yield (
                    f"{listed.place}: {facility} has at most {most:,} open at those times anyway, so "
                    f"'resize' changes nothing there. To have {servers:,} open, write 'open' in its place."
                )
