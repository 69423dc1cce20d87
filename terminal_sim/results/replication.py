"""All that is kept of one run, once its visits are let go."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import World
from terminal_sim.results.measures import Measures, Meter
from terminal_sim.results.missed import missed_flights
from terminal_sim.results.queues import QueueMeter, Queues
from terminal_sim.results.visits import totals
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
        self._hourly = QueueMeter(study, hours)
        self._whole = QueueMeter(study, replace(hours, step_s=hours.step_s * hours.size, size=1))

    def read(self, world: World) -> Replication:
        terminal, waits = self._terminal, waits_of(world)
        hourly, whole = self._hourly.measure(world, waits), self._whole.measure(world, waits)
        misses, occupancy = (
            self._hourly.misses_target(hourly.within_target),
            self._quarters.measure(world).occupancy,
        )
        figures = totals(terminal, world, waits)
        for stage in terminal.stages[:-1]:
            figures[f"{stage.id}_server_hours"] = float(
                whole.server_hours[terminal.of_kind(stage.process)].sum()
            )
        figures["on_target"] = float(not misses[terminal.desks_and_lanes].any())
        return Replication(
            measures=self._meter.measure(world),
            totals=figures,
            hourly=hourly,
            whole=whole,
            misses_target=misses,
            busiest=occupancy.reshape(len(occupancy), -1, 4).max(axis=2),
            missed=missed_flights(terminal, world),
        )
