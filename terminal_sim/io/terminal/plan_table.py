"""An opening plan as the table that a study reads back as its `openings`."""

from collections.abc import Iterable, Iterator

import pandas as pd

from terminal_sim.domain.clock import local_time, local_times
from terminal_sim.domain.hours import Opening
from terminal_sim.domain.study import Study
from terminal_sim.scenarios import changes as kinds
from terminal_sim.scenarios.scenario import Scenario


def plan_table(study: Study, scenario: Scenario, plan: Iterable[Opening]) -> pd.DataFrame:
    """Return the table that, read back with the same scenario, opens exactly what the plan does.

    Its columns are `facility`, `start`, `end` and `servers`. The study's own opening plan is repeated for the
    facilities that were not planned. If the scenario opens servers or adds a facility, a column
    `for_scenario` says that the plan already allows for that.

    Args:
        study: As the scenario leaves it, and without the plan.
        plan: The planned facilities' servers throughout the period.
    """
    planned = list(plan)
    kept = list(_not_planned(study, {opening.facility for opening in planned}))
    openings = [*planned, *kept]
    edges_s = sorted({edge_s for opening in openings for edge_s in (opening.start_s, opening.end_s)})
    zone = study.terminal.timezone
    written = (
        [local_time(edge_s, zone) for edge_s in edges_s]
        if study.needs_offsets
        else local_times(edges_s, zone)
    )
    times = dict(zip(edges_s, written, strict=True))
    rows = [(row.facility, times[row.start_s], times[row.end_s], row.servers) for row in openings]
    table = pd.DataFrame(rows, columns=["facility", "start", "end", "servers"])
    made_for = scenario.name if _adds_servers(study, scenario) else ""
    scenarios = [made_for] * len(planned)
    scenarios += [opening.for_scenario for opening in kept]
    return table.assign(for_scenario=scenarios) if any(scenarios) else table


def _not_planned(study: Study, planned: set[str]) -> Iterator[Opening]:
    """Yield the period's part of the study's own opening plan, for all other facilities."""
    for opening in sorted(study.openings):
        start_s, end_s = max(opening.start_s, study.start_s), min(opening.end_s, study.end_s)
        if opening.facility not in planned and start_s < end_s:
            yield opening._replace(start_s=start_s, end_s=end_s)


def _adds_servers(study: Study, scenario: Scenario) -> bool:
    """Return whether the scenario could open more than a plan does, or has a facility of its own."""
    terminal = study.terminal
    for override in study.overrides:
        usual = terminal.facility(override.facilities[0]).servers
        is_smaller = override.effect == "resize" and override.servers < usual
        if override.servers and override.effect != "limit" and not is_smaller:
            return True
    return any(isinstance(placed.change, kinds.AddFacility) for placed in scenario.changes)
