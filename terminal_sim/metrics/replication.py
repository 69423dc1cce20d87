"""All that is kept of one run, once its visits are let go."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import World
from terminal_sim.jit import Records
from terminal_sim.metrics.by_flight import FlightTally
from terminal_sim.metrics.measures import Measures, Meter
from terminal_sim.metrics.missed import Miss, missed_flights
from terminal_sim.metrics.queues import QUARTERS, QueueMeter, QueueReading, Queues
from terminal_sim.metrics.totals import Totals
from terminal_sim.metrics.waits import waits_of


class Replication(NamedTuple):
    measures: Measures
    totals: dict[str, float]
    hourly: Queues
    whole: Queues
    """With the period as its one interval."""
    misses_target: np.ndarray
    """[facility, hour]"""
    busiest: np.ndarray
    """[area, hour]: the occupancy in the hour's fullest quarter, with the queue that spills out of it."""
    missed: Counter[Miss]
    by_flight: Records


class ReplicationMeter:
    """Reads runs of one study."""

    def __init__(self, study: Study, bins: TimeBins) -> None:
        terminal = study.terminal
        self._study = study
        self._meter = Meter(study, bins)
        self._queues = QueueMeter(study)
        self._quarters = Meter(study, self._queues.quarters)
        self._spills_from = np.array(
            [
                [f.area == area.id and bool(area.inside) for f in terminal.facilities]
                for area in terminal.areas
            ]
        )
        """[area, facility]. An area that lies inside no other keeps its whole queue."""

    def read(self, chunks: Iterable[World]) -> Replication:
        study = self._study
        terminal = self._study.terminal
        cells = self._meter.blank()
        quarters = self._quarters.blank()
        queues = QueueReading(self._queues)
        totals = Totals(study)
        missed = Counter[Miss]()
        flights = FlightTally(study)
        for chunk in chunks:
            waits = waits_of(study, chunk)
            self._meter.add(cells, chunk)
            self._quarters.add(quarters, chunk)
            queues.add(chunk, waits)
            totals.add(chunk, waits)
            flights.add(chunk, waits)
            missed += missed_flights(study, chunk)

        figures = totals.figures()
        hourly = queues.hourly()
        whole = queues.whole()
        misses = self._queues.misses_target(hourly.within_target)
        for stage in terminal.queue_stages:
            server_hours = whole.server_hours[terminal.of_kind(stage.process)]
            figures[f"{stage.id}_server_hours"] = float(server_hours.sum())
        figures["runs_on_target"] = float(not misses[terminal.desks_and_lanes].any())
        people = self._quarters.read(quarters).occupancy + self._spills_from @ queues.spilled()
        return Replication(
            measures=self._meter.read(cells),
            totals=figures,
            hourly=hourly,
            whole=whole,
            misses_target=misses,
            busiest=people.reshape(len(people), -1, QUARTERS).max(axis=2),
            missed=missed,
            by_flight=flights.sums,
        )
