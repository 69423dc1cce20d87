"""The figures that sum up a run: what became of the period's flights, and how long its queues were."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import NEVER, Outcome, Status, World
from terminal_sim.jit import Records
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
NO_STAGE = -1
"""That of a facility which is a stop."""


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

    Passengers count if their flight, or the later of their two, is scheduled in the period. A stage's
    figures are those of everyone who waited there during the period, as a facility's are, and
    NaN if nobody did.
    """

    def __init__(self, study: Study) -> None:
        self._terminal = study.terminal
        self._start_s = study.start_s
        self._kinds = np.array([facility.kind for facility in study.terminal.facilities])
        stage_of_kind = {kind: index for index, kind in enumerate(study.terminal.processes)}
        self._stages = np.array([stage_of_kind.get(kind, NO_STAGE) for kind in self._kinds])
        classes = study.layout.population.classes
        self._journeys = np.array([JOURNEYS.index(passengers.market.journey) for passengers in classes])
        self._statuses = np.zeros((len(JOURNEYS), len(Status)))
        self._came_before = 0
        self._of_other_flights = 0
        self._rejected = np.zeros(len(study.terminal.stages))
        self._stoppers = Counter[str]()
        self._stayed_s = dict.fromkeys(STOP_KINDS, 0.0)
        self._by_stage = WaitTally(len(study.terminal.stages))

    def add(self, world: World, waits: Waits) -> None:
        passengers = world.passengers
        visits = visits_of(world)
        counted = world.flights["in_period"][passengers["flight"]] & (passengers["status"] > Status.EXPECTED)
        sizes = passengers["size"].astype(int)
        cells = self._journeys[passengers["passenger_class"]] * len(Status) + passengers["status"]
        self._statuses += np.bincount(cells, sizes * counted, self._statuses.size).reshape(len(JOURNEYS), -1)
        self._came_before += int(sizes[counted & (passengers["arrival_s"] < self._start_s)].sum())
        self._of_other_flights += int(sizes[np.unique(waits.passenger[~counted[waits.passenger]])].sum())
        stages = self._stages[waits.facility]
        rows = np.flatnonzero(waits.is_first & (stages != NO_STAGE))
        self._by_stage.add(stages[rows], waits, rows)
        if world.facilities["rejects"].any():
            rejected = visits[(visits["outcome"] == Outcome.REJECTED) & (visits["left_s"] >= self._start_s)]
            self._rejected += np.bincount(rejected["stage"], rejected["size"], len(self._rejected))
        self._add_stops(visits, sizes * counted)

    def _add_stops(self, visits: Records, people: np.ndarray) -> None:
        """Adds the stops that are over. `people` has the size of each party that counts, and 0 for others."""
        stops = np.flatnonzero((self._stages == NO_STAGE)[visits["facility"]])
        stops = stops[visits["served_s"][stops] < NEVER]
        who, facilities = visits["passenger"][stops], visits["facility"][stops]
        stays_s = visits["served_s"][stops] - visits["started_s"][stops]
        for kind in filter(self._terminal.of_kind, STOP_KINDS):
            own = np.flatnonzero((self._kinds == kind)[facilities])
            has_stopped = np.bincount(who[own], minlength=len(people)) > 0
            self._stoppers[kind] += int(people @ has_stopped)
            self._stayed_s[kind] += (stays_s[own] * people[who[own]]).sum()  # `@` would start BLAS's threads

    def figures(self) -> dict[str, float]:
        terminal = self._terminal
        statuses = self._statuses.sum(axis=0)
        waits = self._by_stage.figures()
        figures = {
            "passengers": statuses.sum(),
            "boarded": statuses[Status.BOARDED],
            "missed": statuses[Status.MISSED],
            "inside": statuses[: Status.BOARDED].sum(),
            "came_before": self._came_before,
            "of_other_flights": self._of_other_flights,
        }
        if terminal.has_arrivals:
            figures |= dict(zip(JOURNEYS, self._statuses.sum(axis=1), strict=True))
            figures["exited"] = statuses[Status.EXITED]
            figures["missed_connections"] = self._statuses[JOURNEYS.index("connecting"), Status.MISSED]
        for index, stage in enumerate(terminal.stages):
            for name, field in STAGE_FIGURES.items():
                figures[f"{stage.id}_{name}"] = getattr(waits, field)[index]
        if terminal.has_arrivals or any(facility.rejects for facility in terminal.facilities):
            for stage in terminal.queue_stages:
                figures[f"{stage.id}_rejected"] = self._rejected[terminal.stage_index[stage.id]]
        everyone = max(1, figures["passengers"])
        for kind in filter(terminal.of_kind, STOP_KINDS):
            figures[f"{kind}_share"] = self._stoppers[kind] / everyone
            figures[f"{kind}_min"] = self._stayed_s[kind] / 60 / everyone
        return {name: float(value) for name, value in figures.items()}
