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
from terminal_sim.metrics.measures import AreaSums, Measures, Meter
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
        self._queues = QueueMeter(study)
        self._meter = Meter(study, bins, self._queues.quarters)
        facilities = self._queues.facilities
        is_inner = np.array([bool(area.inside) for area in terminal.areas])
        self._may_spill = np.flatnonzero(is_inner[facilities["area"]])
        """An area that lies inside no other keeps its whole queue."""
        self._server_hours = {
            f"{stage.id}_server_hours": float(self._queues.servers[terminal.of_kind(stage.process)].sum())
            for stage in terminal.queue_stages
        }

    def read(self, chunks: Iterable[World]) -> Replication:
        study = self._study
        areas = self._meter.blank()
        queues = QueueReading(self._queues)
        totals = Totals(study)
        missed = Counter[Miss]()
        flights = FlightTally(study)
        for chunk in chunks:
            waits = waits_of(study, chunk)
            self._meter.add(areas, chunk)
            queues.add(chunk, waits)
            totals.add(chunk, waits)
            flights.add(chunk, waits)
            missed.update(missed_flights(study, chunk))
            del chunk, waits

        hourly = queues.hourly()
        misses = self._queues.misses_target(hourly.within_target)
        is_on_target = not misses[self._queues.facilities["is_desk_or_lane"]].any()
        return Replication(
            measures=self._meter.read(areas),
            totals=totals.figures() | self._server_hours | {"runs_on_target": float(is_on_target)},
            hourly=hourly,
            whole=queues.whole(),
            misses_target=misses,
            busiest=self._busiest(areas, queues),
            missed=missed,
            by_flight=flights.sums,
        )

    def _busiest(self, areas: AreaSums, queues: QueueReading) -> np.ndarray:
        people = self._meter.occupancy(areas, self._queues.quarters)
        np.add.at(people, self._queues.facilities["area"][self._may_spill], queues.spilled()[self._may_spill])
        return people.reshape(len(people), -1, QUARTERS).max(axis=2)
