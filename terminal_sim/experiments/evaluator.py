"""Knows a hidden truth, makes counts from it, and scores fits against it. No search is given one."""

from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from calibration.workers import Workers, in_parallel
from terminal_sim.behaviour.rewards import RewardTable
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.parts import Behaviour
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.metrics.measures import Meter

CLOSURES = ("q11-closed", "q15-q16-closed")
SCENARIOS = ("baseline", *CLOSURES)
SCORING_RUNS = 24
INTERVAL_MIN = 5


class Runs(NamedTuple):
    """Of one table in one scenario."""

    occupancy: np.ndarray
    """[run, area, interval]"""

    @property
    def mean(self) -> np.ndarray:
        return self.occupancy.mean(axis=0)


class Evaluator:
    """Every table is scored on the same seeds, which are not the one behind the counts."""

    def __init__(
        self, study: LoadedStudy, truth: RewardTable, seed: int, workers: Workers, runs: int = SCORING_RUNS
    ) -> None:
        self.study = study
        self.truth = truth
        self.workers = workers
        self.meter = Meter(study, study.time_bins(INTERVAL_MIN))
        self.counting_seed = int(key_of(seed, "counting")) >> 1
        self.seeds = [int(key_of(seed, "scoring", number)) for number in range(runs)]

    def simulator(self, scenario: str, behaviour: Behaviour | None = None) -> Simulator:
        return Simulator(self.study, self.study.scenario(scenario), behaviour)

    def observe(self, scenario: str = "baseline") -> np.ndarray:
        """Returns Q*, the occupancy in one run of the truth."""
        return self.meter.measure(self.simulator(scenario).run(self.truth, self.counting_seed)).occupancy

    def counts(self, occupancy: np.ndarray) -> Counts:
        areas = tuple(self.study.terminal.area_index)
        closed = np.zeros(occupancy.shape, dtype=bool)
        return Counts("synthetic counts", "occupancy", self.meter.bins, areas, occupancy, closed)

    def run(self, table: RewardTable, scenario: str, behaviour: Behaviour | None = None) -> Runs:
        simulator = self.simulator(scenario, behaviour)

        def simulate(seed: int) -> np.ndarray:
            return self.meter.measure(simulator.run(table, seed)).occupancy

        return Runs(np.array(list(in_parallel(simulate, self.seeds, self.workers))))

    @cached_property
    def true(self) -> dict[str, Runs]:
        return {scenario: self.run(self.truth, scenario) for scenario in SCENARIOS}


def identity(study: LoadedStudy) -> dict[str, str]:
    """Returns what stored scores depend on, besides the method."""
    scenarios = {name: study.scenario(name).sha256 for name in SCENARIOS}
    return study.inputs | scenarios | {"version": version("terminal-sim")}
