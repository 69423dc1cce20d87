"""The figures that sum up a run: what became of the period's flights, and how long its queues were."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import NEVER, Status, World
from terminal_sim.metrics.wait_figures import WaitTally, ratio
from terminal_sim.metrics.waits import Waits, visits_of, waits_of

STAGE_FIGURES = {
    "passengers": "queued",
    "never_served": "never_served",
    "wait_min": "mean_wait_min",
    "p95_wait_min": "p95_wait_min",
    "max_wait_min": "max_wait_min",
    "within_target": "within_target",
}
"""The name that follows a stage's id, and the field of `WaitFigures` that it holds."""
BY_PASSENGER = ("wait_min", "p95_wait_min", "max_wait_min", "within_target")


def totals(study: Study, chunks: Iterable[World]) -> dict[str, float]:
    running = Totals(study)
    for chunk in chunks:
        running.add(chunk, waits_of(study, chunk))
    return running.figures()


def mean_totals(terminal: Terminal, runs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Returns the means over the runs that have a figure. Waits and shares weigh each passenger alike."""
    table = pd.DataFrame(runs)
    means = table.mean().to_dict()
    for stage in terminal.stages:
        passengers = table[f"{stage.id}_passengers"]
        weights = ratio(passengers, passengers.sum())
        for name in (f"{stage.id}_{figure}" for figure in BY_PASSENGER):
            means[name] = float((table[name] * weights).sum(min_count=1))
    return means


class Totals:
    """Reads one run, a chunk at a time.

    Passengers count if their flight is scheduled in the period. A stage's figures are those of everyone who
    waited there during the period, as a facility's are, and NaN if nobody did.
    """

    def __init__(self, study: Study) -> None:
        self._terminal = study.terminal
        self._start_s = study.start_s
        self._kinds = np.array([facility.kind for facility in study.terminal.facilities])
        self._statuses = np.zeros(len(Status))
        self._came_before = 0
        self._of_other_flights = 0
        self._stoppers = Counter[str]()
        self._stayed_s = dict.fromkeys(STOP_KINDS, 0.0)
        self._by_stage = WaitTally(len(study.terminal.stages))

    def add(self, world: World, waits: Waits) -> None:
        terminal = self._terminal
        passengers = world.passengers
        visits = visits_of(world)
        counted = world.flights["in_period"][passengers["flight"]] & (passengers["status"] > Status.EXPECTED)
        self._statuses += np.bincount(passengers["status"][counted], minlength=len(Status))
        self._came_before += int(np.count_nonzero(passengers["arrival_s"][counted] < self._start_s))
        self._of_other_flights += len(np.unique(waits.passenger[~counted[waits.passenger]]))
        for index, stage in enumerate(terminal.stages):
            rows = np.flatnonzero(waits.is_first & (self._kinds == stage.process)[waits.facility])
            self._by_stage.add(np.full(len(rows), index), waits, rows)
        is_served = counted[visits["passenger"]] & (visits["served_s"] < NEVER)
        for kind in filter(terminal.of_kind, STOP_KINDS):
            stops = np.flatnonzero(is_served & (self._kinds == kind)[visits["facility"]])
            self._stoppers[kind] += int(np.count_nonzero(np.bincount(visits["passenger"][stops])))
            self._stayed_s[kind] += (visits["served_s"][stops] - visits["started_s"][stops]).sum()

    def figures(self) -> dict[str, float]:
        terminal = self._terminal
        statuses = self._statuses
        waits = self._by_stage.figures()
        figures = {
            "passengers": statuses.sum(),
            "boarded": statuses[Status.BOARDED],
            "missed": statuses[Status.MISSED],
            "inside": statuses[: Status.BOARDED].sum(),
            "came_before": self._came_before,
            "of_other_flights": self._of_other_flights,
        }
        for index, stage in enumerate(terminal.stages):
            for name, field in STAGE_FIGURES.items():
                figures[f"{stage.id}_{name}"] = getattr(waits, field)[index]
        everyone = max(1, figures["passengers"])
        for kind in filter(terminal.of_kind, STOP_KINDS):
            figures[f"{kind}_share"] = self._stoppers[kind] / everyone
            figures[f"{kind}_min"] = self._stayed_s[kind] / 60 / everyone
        return {name: float(value) for name, value in figures.items()}
