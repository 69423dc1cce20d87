"""What would relieve a bad day of the works, tried by simulation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Literal, NamedTuple

import numpy as np

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.clock import local_time, midnight_s
from terminal_sim.domain.hours import MAX_SERVERS, Barrier, Opening, Override, Retiming
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.steps import at, peak
from terminal_sim.domain.study import Study
from terminal_sim.planning.works.harm import HOURS, Harm, Variant, simulate_days
from terminal_sim.planning.works.season import Season, WorksDay

COVERED_SHARE = 0.9
"""A measure holds in the shortest run of hours with this share of the long waits, and the hour before."""
ENOUGH_SHARE = 0.9
"""No more servers are tried once they take away this share of the harm."""
FURTHER_SERVERS = (1, 2, 3, 4, 6, 8, 12, 16)
LEAST_TO_RELIEVE = 1
"""In passengers a day."""

type ReliefKind = Literal["open all", "add", "pause"]


class Relief(NamedTuple):
    """One measure on one day. Its figures are passengers beyond those of the day without works."""

    day: date
    measure: ReliefKind
    facility: Facility | None
    """Where the works add the most long waits, if anywhere."""
    servers: int
    """How many the measure adds there."""
    start: datetime
    end: datetime
    over_target_before: float
    over_target: float
    missed_before: float
    missed: float

    @property
    def is_enough(self) -> bool:
        return self.over_target <= (1 - ENOUGH_SHARE) * self.over_target_before


def reliefs_for(season: Season, works_day: WorksDay, numbers: range) -> list[Relief]:
    """Returns the measures that were tried on a day, in replications that had no part in choosing it."""
    name, number = works_day
    day = season.days[number]
    works = season.works[name]
    zone = works.study.terminal.timezone
    late = season.harm[works_day].late.mean(axis=0).clip(0)
    worst = int(late.sum(axis=1).argmax())
    facility = works.study.terminal.facilities[worst] if late.any() else None
    start_s, end_s = midnight_s(day, zone) + 3600.0 * np.array(_worst_hours(late.sum(axis=0)))
    start, end = (local_time(moment_s, zone) for moment_s in (start_s, end_s))

    def simulate(*variants: Variant) -> list[Harm]:
        return simulate_days(variants, [day], numbers, season.seed, season.workers)

    without, before = simulate(season.usual, works)

    def tried(measure: ReliefKind, study: Study, servers: int = 0) -> Relief:
        [after] = simulate(works._replace(study=study))
        over_target = [float((harm.over_target - without.over_target).mean()) for harm in (before, after)]
        missed = [float((harm.missed - without.missed).mean()) for harm in (before, after)]
        return Relief(day, measure, facility, servers, start, end, *over_target, *missed)

    reliefs = []
    study = works.preferences.with_usual_servers(works.study)
    if facility:
        if opened := _with_all_open(study, facility.kind, start_s, end_s):
            reliefs.append(tried("open all", opened))
        for servers in FURTHER_SERVERS:
            reliefs.append(tried("add", _with_further(study, worst, servers, start_s, end_s), servers))
            if reliefs[-1].is_enough:
                break
    if paused := _with_pause(study, start_s, end_s):
        reliefs.append(tried("pause", paused))
    return reliefs


def _worst_hours(by_hour: np.ndarray) -> tuple[int, int]:
    """Returns the first and the end of the hours in which a measure holds. Without long waits, it is all."""
    if not by_hour.any():
        return 0, HOURS
    first, end = shortest_span(by_hour)
    return max(0, first - 1), end


def shortest_span(by_hour: np.ndarray) -> tuple[int, int]:
    """Returns the first and the end of the shortest run of hours that has most of a day's long waits."""
    before = np.append(0, by_hour.cumsum())
    return next(
        (first, first + length)
        for length in range(1, HOURS + 1)
        for first in range(HOURS - length + 1)
        if before[first + length] - before[first] >= COVERED_SHARE * before[-1]
    )


def _with_all_open(study: Study, kind: str, start_s: float, end_s: float) -> Study | None:
    """Returns the study with all of a kind open that the works leave, unless that is no more than it has."""
    facilities = study.terminal.facilities
    unhindered = capacities(replace(study, overrides=()))
    openings = [
        Opening(facility.id, start_s, end_s, max(facility.servers, peak(steps, start_s, end_s)))
        for facility, steps in zip(facilities, unhindered, strict=True)
        if facility.kind == kind
    ]
    opened = replace(study, openings=(*study.openings, *openings))
    minutes_s = np.arange(start_s, end_s, 60)
    pairs = zip(capacities(study), capacities(opened), strict=True)
    return opened if any((at(new, minutes_s) > at(old, minutes_s)).any() for old, new in pairs) else None


def _with_further(study: Study, facility: int, servers: int, start_s: float, end_s: float) -> Study:
    """Returns the study with so many more servers at a facility than it has at each moment of a span."""
    steps = capacities(study)[facility]
    edges_s = np.union1d([start_s, end_s], steps[0].clip(start_s, end_s))
    name = study.terminal.facilities[facility].id
    further = [
        Override((name,), first_s, last_s, min(MAX_SERVERS, int(before) + servers), "set", "relief")
        for first_s, last_s, before in zip(edges_s[:-1], edges_s[1:], at(steps, edges_s[:-1]), strict=True)
    ]
    return replace(study, overrides=(*study.overrides, *further))


def _with_pause(study: Study, start_s: float, end_s: float) -> Study | None:
    """Returns the study with its closures, slower service and shut links lifted for a span, if it has any."""

    def outside[E: (Override, Retiming, Barrier)](effects: Sequence[E]) -> Iterator[E]:
        for effect in effects:
            if effect.start_s < start_s:
                yield effect._replace(end_s=min(effect.end_s, start_s))
            if effect.end_s > end_s:
                yield effect._replace(start_s=max(effect.start_s, end_s))

    before = study.overrides, study.retimings, study.barriers
    overrides, retimings = tuple(outside(study.overrides)), tuple(outside(study.retimings))
    barriers = tuple(outside(study.barriers))
    if (overrides, retimings, barriers) == before:
        return None
    return replace(study, overrides=overrides, retimings=retimings, barriers=barriers)
