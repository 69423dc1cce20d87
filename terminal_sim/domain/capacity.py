"""How many servers each facility has, and how fast they are, moment by moment.

Three layers decide the servers, and each overrides the one before it: a facility's own hours, the opening
plan, and the scenario's changes in their order.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from terminal_sim.domain.clock import TimeBins, midnight_s
from terminal_sim.domain.hours import Opening, Override
from terminal_sim.domain.parts import Facility, Pace
from terminal_sim.domain.server_timeline import ServerTimeline
from terminal_sim.domain.steps import Steps, at, edges_s
from terminal_sim.domain.study import Study

DECIMALS = 6
"""A factor on a service time is rounded, so that it is the same on every processor."""


def capacities(study: Study) -> list[Steps]:
    """Return the servers that are open at each facility."""
    return most_servers(study, keep_hours=True)


def most_servers(study: Study, *, keep_hours: bool, keep_openings: bool = True) -> list[Steps]:
    """Return the most servers that each facility may open. The scenario's closures and limits always hold.

    Facilities with a limit in common each get their share of it, so all may open their most at once.

    Args:
        keep_hours: Whether a facility stays shut outside its hours. If not, it may open its usual servers.
        keep_openings: Whether the study's opening plan holds. If not, the terminal file's hours do.
    """
    study = study if keep_openings else replace(study, openings=())
    steps: dict[str, Steps] = {}
    for facilities, openings, overrides in _groups(study):
        if not overrides and not openings and facilities[0].open is None:  # it is alone, and always open
            steps[facilities[0].id] = np.array([-np.inf]), np.array([facilities[0].servers])
            continue
        timeline = ServerTimeline(facilities, openings, overrides)
        if not keep_hours:
            timeline.open_outside_hours()
        for override in overrides:
            timeline.apply(override)
        steps |= timeline.steps()
    return [steps[facility.id] for facility in study.terminal.facilities]


def with_plan(study: Study, plan: Iterable[Opening]) -> Study:
    """Return the study with a plan that was made for its scenario, which then opens no more than the plan."""
    scenarios = "+".join(dict.fromkeys(override.scenario for override in study.overrides))
    marked = (opening._replace(for_scenario=scenarios) for opening in plan)
    return replace(study, openings=(*study.openings, *marked))


def service_times(study: Study, facility: Facility, servers: Steps) -> Steps:
    """Returns pairs of numbers: the service time is the first plus the second times the usual one.

    Args:
        study: With a scenario's changes to service times.
        facility: Its `pace` multiplies whatever they leave.
        servers: Those that are open at it.
    """
    retimings = [retiming for retiming in study.retimings if retiming.facility == facility.id]
    moments_s = edges_s((retiming.start_s, retiming.end_s) for retiming in retimings)
    pairs = np.tile([0.0, 1.0], (len(moments_s), 1))
    for retiming in retimings:
        covered = slice(*np.searchsorted(moments_s, [retiming.start_s, retiming.end_s]))
        pairs[covered] = pairs[covered] * retiming.factor + [retiming.service_s, 0]

    pace = facility.pace
    factors = [_factors_by_clock(study, pace)] if pace.is_hourly else []
    if pace.elasticity < 1:
        usual = pace.at_servers or max(1, facility.servers)
        factors.append((servers[0], (np.maximum(1, servers[1]) / usual) ** (1 - pace.elasticity)))
    for steps in factors:
        joint_s = np.union1d(moments_s, steps[0])
        pairs = at((moments_s, pairs), joint_s) * at(steps, joint_s).round(DECIMALS)[:, None]
        moments_s = joint_s
    return moments_s, pairs


def _factors_by_clock(study: Study, pace: Pace) -> Steps:
    zone = study.terminal.timezone
    days = study.days
    hours = TimeBins.covering(midnight_s(days[0], zone), midnight_s(days[-1], zone), 3600, zone)
    by_hour = np.array(pace.by_hour or [1.0] * 24)[hours.hours]
    by_weekday = np.array(pace.by_weekday or [1.0] * 7)[[start.weekday() for start in hours.starts]]
    return np.append(-np.inf, hours.starts_s), np.append(1, by_hour * by_weekday)


def _groups(study: Study) -> Iterator[tuple[list[Facility], list[Opening], list[Override]]]:
    """Yield each facility with what decides its servers. Those that share any limit come as one group."""
    terminal, days = study.terminal, study.days
    sharing = {name for each in study.overrides if len(each.facilities) > 1 for name in each.facilities}

    def group_of(facility: str) -> str | None:
        return None if facility in sharing else facility

    facilities: dict[str | None, list[Facility]] = defaultdict(list)
    openings: dict[str | None, list[Opening]] = defaultdict(list)
    overrides: dict[str | None, list[Override]] = defaultdict(list)
    for facility in terminal.facilities:
        facilities[group_of(facility.id)].append(facility)
        for window in facility.open or ():
            servers = facility.servers if window.servers is None else window.servers
            spans_s = window.spans_s(days, terminal.timezone)
            openings[group_of(facility.id)] += [Opening(facility.id, *span, servers) for span in spans_s]
    for opening in study.openings:
        openings[group_of(opening.facility)].append(opening)
    for override in study.overrides:
        overrides[group_of(override.facilities[0])].append(override)
    for group, members in facilities.items():
        yield members, openings[group], overrides[group]
