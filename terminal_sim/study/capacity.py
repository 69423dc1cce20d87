"""How many servers each facility has, and how fast they are, moment by moment."""

from collections.abc import Sequence

import numpy as np

from terminal_sim.study.clock import Grid
from terminal_sim.study.hours import Opening
from terminal_sim.study.study import Study

type Steps = tuple[np.ndarray, np.ndarray]
"""The moments at which a number changes, the first being minus infinity, and the number from then on."""


def capacities(study: Study) -> list[Steps]:
    """By facility: its own hours, overridden by the study's openings in their order."""
    terminal, zone, days = study.terminal, study.terminal.timezone, study.days
    openings: dict[str, list[Opening]] = {}
    for facility in terminal.facilities:
        openings[facility.id] = [
            Opening(facility.id, *span, facility.servers if window.servers is None else window.servers)
            for window in facility.open or ()
            for span in window.spans_s(days, zone)
        ]
    for opening in study.openings:
        openings[opening.facility].append(opening)
    return [_overlay(openings[f.id], f.servers if f.open is None else 0) for f in terminal.facilities]


def service_times(study: Study, facility: str) -> Steps:
    """Pairs: its service time is the first plus the second times its usual one."""
    retimings = [one for one in study.retimings if one.facility == facility]
    moments_s = np.unique([-np.inf, *(moment for one in retimings for moment in (one.start_s, one.end_s))])
    pairs = np.tile([0.0, 1.0], (len(moments_s), 1))
    for one in retimings:
        covered = slice(*np.searchsorted(moments_s, [one.start_s, one.end_s]))
        pairs[covered] = pairs[covered] * one.factor + [one.service_s, 0]
    return moments_s[moments_s < np.inf], pairs[moments_s < np.inf]


def at(steps: Steps, moments_s: np.ndarray) -> np.ndarray:
    return steps[1][np.searchsorted(steps[0], moments_s, "right") - 1]


def over_intervals(steps: Steps, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """By interval, the mean number and the least."""
    inside = steps[0][(grid.start_s < steps[0]) & (steps[0] < grid.end_s)]
    moments_s = np.union1d(grid.starts_s, inside)
    numbers, firsts = at(steps, moments_s), np.searchsorted(moments_s, grid.starts_s)
    means = np.add.reduceat(numbers * np.diff(moments_s, append=grid.end_s), firsts) / grid.step_s
    return means, np.minimum.reduceat(numbers, firsts)


def _overlay(openings: Sequence[Opening], otherwise: int) -> Steps:
    moments_s = np.unique([-np.inf, *(moment for o in openings for moment in (o.start_s, o.end_s))])
    servers = np.full(len(moments_s), otherwise)
    for opening in openings:
        covered = servers[slice(*np.searchsorted(moments_s, [opening.start_s, opening.end_s]))]
        covered[{None: slice(None), "open": covered > 0, "closed": covered == 0}[opening.only_while]] = (
            opening.servers
        )
    changes = (np.diff(servers, prepend=-1) != 0) & (moments_s < np.inf)
    return moments_s[changes], servers[changes]
