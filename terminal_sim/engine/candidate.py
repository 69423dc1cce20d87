"""One value of everything that a calibration can learn, which a simulator can run."""

from collections.abc import Iterator
from typing import NamedTuple

from terminal_sim.behaviour.rewards import RewardTable
from terminal_sim.domain.demand import AS_ASSUMED, DemandFactors
from terminal_sim.domain.sensor_errors import EXACT, SensorErrors
from terminal_sim.engine.simulator import ServiceTimes, Simulator
from terminal_sim.engine.state import World


class Candidate(NamedTuple):
    rewards: RewardTable
    service_s: ServiceTimes
    demand: DemandFactors = AS_ASSUMED
    sensors: SensorErrors = EXACT
    """They change no run, only what a sensor reads of it."""

    def start(self, simulator: Simulator, seed: int) -> World:
        return simulator.start(self.rewards, seed, service_s=self.service_s, factors=self.demand)

    def run(self, simulator: Simulator, seed: int, *, varied_days: bool = False) -> World:
        return simulator.run(
            self.rewards, seed, varied_days=varied_days, service_s=self.service_s, factors=self.demand
        )

    def in_chunks(self, simulator: Simulator, seed: int, *, varied_days: bool = False) -> Iterator[World]:
        return simulator.in_chunks(
            self.rewards, seed, varied_days=varied_days, service_s=self.service_s, factors=self.demand
        )
