"""Today, simulated once for each member of the ensemble."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.hours import Override, Retiming
from terminal_sim.domain.sensor_errors import without_noise
from terminal_sim.domain.study import Study
from terminal_sim.engine import chunks
from terminal_sim.engine.arrivals import Surges
from terminal_sim.engine.drivers import play
from terminal_sim.engine.packing import pack_changes
from terminal_sim.engine.preferences import Preferences
from terminal_sim.engine.state import NEVER, NOBODY, PASSENGER, Status, World
from terminal_sim.jit import Records
from terminal_sim.metrics.waits import visits_of
from terminal_sim.planning.forecast.queues import QueueFigures, QueueGauge
from terminal_sim.planning.forecast.readings import is_filed_by_flight, scaled
from terminal_sim.planning.forecast.typed_in import with_queues
from terminal_sim.planning.forecast.unknowns import Ensemble, unknowns_of
from terminal_sim.planning.run import replication_seed
from terminal_sim.sensors.noise import SensorNoise
from terminal_sim.sensors.sensor import Sensor

LONGEST_WAIT_S = 2 * 3600
"""A run goes on for at most so long after its last interval, for the waits in that to end."""
STRIDE_S = 300
MOMENT_S = 0.01

type Scaled = list[np.ndarray]
"""For each of the counts, the scaled readings. NaN is a wait that is filed by flight where none comes."""


class Member(NamedTuple):
    readings: Scaled
    """By [area, interval]."""
    queues: QueueFigures
    present: World
    """Its state now, without those who have left."""


class Today:
    """Runs members over the hours before and after now. It holds nothing that a run changes."""

    def __init__(
        self,
        study: Study,
        preferences: Preferences,
        counts: Sequence[Counts],
        queues: Mapping[int, int],
        span_s: tuple[float, float],
        seed: int,
    ) -> None:
        """Takes the study of those hours with its fitted paces, and the span from now to the last moment."""
        self.now_s, end_s = span_s
        self.counts = counts
        self.unknowns = unknowns_of(study, preferences, self.now_s)
        # A change that does nothing, at each step, gives the timetable a row that a member's pace can scale.
        marks = [
            Retiming(study.terminal.facilities[unknown.facility].id, start_s, np.inf, 0, 1)
            for unknown in self.unknowns
            if unknown.facility is not None
            for start_s in unknown.steps.starts_s
        ]
        self._simulator = preferences.simulator(replace(study, retimings=(*study.retimings, *marks)))
        self.study = study = self._simulator.study
        self.gauge = QueueGauge(study, self.now_s, end_s)
        self._preferences = preferences
        self._queues = queues
        self._seed = seed
        self._sensors = [Sensor(study, own, SensorNoise.of_varied_days(preferences)) for own in counts]
        self._is_by_flight = [
            np.array([own.measure == "wait" and is_filed_by_flight(study, area) for area in own.areas])
            for own in counts
        ]

    def until_now(self, ensemble: Ensemble, number: int) -> Scaled:
        """Returns a member's readings, of which only those that are complete by now hold."""
        world = play(self._start(ensemble, number), self.now_s)
        if any(counts.measure == "wait" for counts in self.counts):
            world = self._with_waits_ended(world, self.now_s)
        return self._read(world, number)

    def whole(self, ensemble: Ensemble, number: int) -> Member:
        world = self._start(ensemble, number)
        if self._queues:
            world = self._with_typed_queues(world)
        world = play(world, self.now_s)
        present = deepcopy(chunks.remainder(world))
        end_s = max(self.gauge.end_s, *(counts.bins.end_s for counts in self.counts))
        world = self._with_waits_ended(play(world, end_s), end_s)
        return Member(self._read(world, number), self.gauge.read(world), present)

    def timetable(self, overrides: Sequence[Override]) -> Records:
        """Returns the facilities' changes with other lanes open from now on."""
        return pack_changes(replace(self.study, overrides=(*self.study.overrides, *overrides)))

    def branch(self, ensemble: Ensemble, number: int, present: World, timetable: Records) -> QueueFigures:
        """Returns how a member's queues go on from now with another timetable."""
        world = chunks.joined(deepcopy(present), np.empty(0, PASSENGER))
        world.clock["changes_made"] = np.searchsorted(timetable["time_s"], self.now_s)
        world = world._replace(changes=self._at_own_pace(timetable, ensemble, number))
        end_s = self.gauge.end_s
        return self.gauge.read(self._with_waits_ended(play(world, end_s), end_s))

    def _start(self, ensemble: Ensemble, number: int) -> World:
        pairs = zip(self.unknowns, ensemble.logs, strict=True)
        demand = [unknown.factors(logs[number]) for unknown, logs in pairs if unknown.facility is None]
        member = self._preferences.member(number)
        world = self._simulator.start(
            member.rewards,
            replication_seed(self._seed, number),
            service_s=member.service_s,
            factors=member.demand,
            surges=Surges(float(self.unknowns[0].steps.start_s), np.array(demand)),
        )
        return world._replace(changes=self._at_own_pace(world.changes, ensemble, number))

    def _with_typed_queues(self, world: World) -> World:
        """Puts them in a moment early, so that no sensor takes them for people who have just come.

        Lanes that open or close now do so earlier still, since the planner counted the queues after that.
        """
        times_s = world.changes["time_s"]
        times_s[times_s == self.now_s] -= 2 * MOMENT_S
        return with_queues(play(world, self.now_s - MOMENT_S), self._queues, self.now_s)

    def _at_own_pace(self, changes: Records, ensemble: Ensemble, number: int) -> Records:
        """Returns the changes at a member's pace. Nobody changes queues because of its drift alone."""
        changes = changes.copy()
        for unknown, logs in zip(self.unknowns, ensemble.logs, strict=True):
            if unknown.facility is not None:
                own = np.flatnonzero(changes["facility"] == unknown.facility)
                settings = changes[["servers", "fixed_s", "factor"]][own]
                changes["is_noticed"][own[1:]] = settings[1:] != settings[:-1]
                steps = np.searchsorted(unknown.steps.starts_s[1:], changes["time_s"][own], "right")
                for field in ("fixed_s", "factor"):
                    changes[field][own] *= unknown.factors(logs[number])[steps]
        return changes

    def _with_waits_ended(self, world: World, edge_s: float) -> World:
        """Plays on until the waits that are filed before a moment have ended."""
        until_s = edge_s
        while until_s < edge_s + LONGEST_WAIT_S and self._is_anyone_waiting(world, edge_s):
            until_s += STRIDE_S
            world = play(world, until_s)
        return world

    def _is_anyone_waiting(self, world: World, edge_s: float) -> bool:
        visits = visits_of(world)
        unserved = visits[(visits["started_s"] == NEVER) & (visits["left_s"] == NEVER)]
        since_s = np.where(
            unserved["first_queue"] == NOBODY, unserved["joined_s"], unserved["first_joined_s"]
        )
        if (since_s < edge_s).any():
            return True
        if not any(rows.any() for rows in self._is_by_flight):
            return False
        inbound = world.passengers["inbound"][world.passengers["status"] < Status.BOARDED]
        return bool((world.flights["on_blocks_s"][inbound[inbound != NOBODY]] < edge_s).any())

    def _read(self, world: World, number: int) -> Scaled:
        errors = without_noise(self._preferences.member(number).sensors)
        rng = np.random.default_rng(replication_seed(self._seed, number))
        readings = []
        for sensor, is_by_flight in zip(self._sensors, self._is_by_flight, strict=True):
            measures = sensor.meter.measure(world)
            values = scaled(sensor.read(measures, rng, errors), sensor.counts.measure)
            values[is_by_flight[:, None] & (sensor.weights(measures) == 0)] = np.nan
            readings.append(values)
        return readings


def stacked(members: Sequence[Scaled]) -> Scaled:
    """Returns the members' readings by [member, area, interval]."""
    return [np.array(own) for own in zip(*members, strict=True)]
