"""How many servers each facility has, moment by moment."""

from collections.abc import Sequence

import numpy as np

from terminal_sim.study.hours import Opening
from terminal_sim.study.scenario import Scenario
from terminal_sim.study.study import Study

type Steps = tuple[np.ndarray, np.ndarray]
"""The moments at which a number changes, the first being minus infinity, and the number from then on."""


def capacities(study: Study, scenario: Scenario) -> list[Steps]:
    """By facility: its own hours, overridden by the study's openings, overridden by the scenario."""
    terminal, zone, days = study.terminal, study.terminal.timezone, study.days
    openings: dict[str, list[Opening]] = {}
    for facility in terminal.facilities:
        openings[facility.id] = [
            Opening(facility.id, *span, facility.servers if window.servers is None else window.servers)
            for window in facility.open or ()
            for span in window.spans_s(days, zone)
        ]
    for opening in (*study.openings, *scenario.openings(terminal, days)):
        openings[opening.facility].append(opening)
    return [_overlay(openings[f.id], f.servers if f.open is None else 0) for f in terminal.facilities]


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
