"""All that is kept of one run, once its visits are let go."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import World
from terminal_sim.results.measures import Measures, Meter
from terminal_sim.results.missed import missed_flights
from terminal_sim.results.queues import QueueMeter, QueueReading, Queues
from terminal_sim.results.totals import Totals
from terminal_sim.results.waits import waits_of
from terminal_sim.study.clock import Grid
from terminal_sim.study.study import Study


class Replication(NamedTuple):
    measures: Measures
    totals: dict[str, float]
    hourly: Queues
    whole: Queues
    """With the period as its one interval."""
    misses_target: np.ndarray
    """[facility, hour]"""
    busiest: np.ndarray
    """[area, hour]: the occupancy in the hour's fullest quarter."""
    missed: Counter[tuple[int, str]]


class Gauges:
    """Reads runs of one study."""

    def __init__(self, study: Study, grid: Grid) -> None:
        hours = study.grid(60)
        self._terminal = study.terminal
        self._meter = Meter(study, grid)
        self._quarters = Meter(study, replace(hours, step_s=900, size=4 * hours.size))
        self._queues = QueueMeter(study)

    def read(self, pieces: Iterable[World]) -> Replication:
        terminal, cells, quarters = self._terminal, self._meter.blank(), self._quarters.blank()
        queues, totals, missed = QueueReading(self._queues), Totals(terminal), Counter[tuple[int, str]]()
        for piece in pieces:
            self._meter.add(cells, piece)
            self._quarters.add(quarters, piece)
            queues.add(piece, waits := waits_of(piece))
            totals.add(piece, waits)
            missed += missed_flights(terminal, piece)
        figures, whole, misses = totals.figures(), queues.whole(), self._queues.misses_target(queues.cells)
        for stage in terminal.stages[:-1]:
            figures[f"{stage.id}_server_hours"] = float(
                whole.server_hours[terminal.of_kind(stage.process)].sum()
            )
        figures["runs_on_target"] = float(not misses[terminal.desks_and_lanes].any())
        occupancy = self._quarters.read(quarters).occupancy
        return Replication(
            measures=self._meter.read(cells),
            totals=figures,
            hourly=queues.hourly(),
            whole=whole,
            misses_target=misses,
            busiest=occupancy.reshape(len(occupancy), -1, 4).max(axis=2),
            missed=missed,
        )
