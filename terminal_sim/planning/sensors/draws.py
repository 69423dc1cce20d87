"""Terminals that might be the real one, each with the what-if's answer and what sensors would read in it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from calibration.workers import Progress, Workers, repeat
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.domain.counts import MEASURES
from terminal_sim.domain.demand import DemandFactors
from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.preferences import Preferences
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.state import World
from terminal_sim.fitting.unknowns import DECIMALS, DEMAND_SD, SERVICE_SD, Blocks, Unknowns
from terminal_sim.metrics.measures import Meter, measure_run
from terminal_sim.metrics.totals import Totals
from terminal_sim.metrics.waits import interval_of, waits_of
from terminal_sim.planning.heaviest_day import heaviest_day_s
from terminal_sim.planning.sensitivity import assumed_facilities
from terminal_sim.planning.sensors.devices import Device, read_all, usual_errors
from terminal_sim.planning.targets import facilities_with_targets

INTERVAL_MIN = 15
KIND_SD, FACILITY_SD = 0.15, 0.05
"""Of the logarithm of an assumed service time: the error that a kind shares, and each facility's own."""


class Draws(NamedTuple):
    answers_min: np.ndarray
    """By draw, how much the scenario adds to a passenger's mean time in all queues."""
    readings: np.ndarray
    """[draw, measure, area, interval], on another day than the answer's and without the scenario."""
    areas: tuple[str, ...]

    def of(self, device: Device) -> np.ndarray:
        """Returns one sensor's readings, by [draw, interval]."""
        return self.readings[:, MEASURES.index(device.measure), self.areas.index(device.area)]


class Side:
    """The baseline or the scenario, ready to be run."""

    def __init__(self, study: Study, preferences: Preferences) -> None:
        self.preferences = preferences
        self.simulator = preferences.simulator(study)
        self.study = self.simulator.study
        self.hours = self.study.time_bins(60)
        self._usual_rewards = prior_mean(self.simulator.actions)

    def run(self, truth: Candidate, seed: int) -> Iterable[World]:
        """Runs a day. A facility that the truth's rewards lack gets its kind's average."""
        if truth.rewards.actions != self.simulator.actions:
            truth = truth._replace(rewards=truth.rewards.carried_over(self._usual_rewards))
        return truth.in_chunks(self.simulator, seed, varied_days=True)

    def queued_min(self, chunks: Iterable[World]) -> tuple[np.ndarray, float]:
        """Returns the minutes of waiting at desks, lanes and belts by the hour, and the passengers."""
        rows = facilities_with_targets(self.study.terminal)
        minutes = np.zeros(self.hours.size)
        totals = Totals(self.study)
        for chunk in chunks:
            waits = waits_of(self.study, chunk)
            totals.add(chunk, waits)
            own = np.flatnonzero(waits.is_first & np.isin(waits.facility, rows))
            hours = interval_of(waits.start_s[own], self.hours)
            minutes += np.bincount(hours, waits.people[own] * waits.wait_s[own] / 60, self.hours.size)
        return minutes, totals.figures()["passengers"]

    def mean_wait_min(self, truth: Candidate, seed: int) -> float:
        minutes, passengers = self.queued_min(self.run(truth, seed))
        return minutes.sum() / max(1, passengers)


class Doubts:
    """Draws what is not known of a terminal: preferences, demand and service times.

    What a fit has learned comes from its members, what is measured stays, and the rest comes from the prior.
    """

    def __init__(self, baseline: Side, changed: Side) -> None:
        preferences = self._preferences = baseline.preferences
        self.assumed = assumed_facilities(changed.study.terminal, changed.preferences)
        is_demand_assumed = not preferences.demand and len({own.demand for own in preferences.ensemble}) == 1
        self._has_departing = bool(baseline.study.terminal.types_of("departing"))
        measured = baseline.study.terminal.measured
        factors = {"passengers": "load factor", "show_up": "show-up"} if is_demand_assumed else {}
        self.demand = {factor: DEMAND_SD for factor, name in factors.items() if name not in measured}
        self._unknowns = Unknowns(baseline.simulator.actions, {}, Blocks(demand=self.demand))

    @property
    def names(self) -> tuple[str, ...]:
        """Those of the unknowns that come from the prior."""
        preferences = ["preferences"] if self._preferences.source == "prior" else []
        demand = [factor for factor in self.demand if factor != "show_up" or self._has_departing]
        return (*preferences, *demand, *(["service"] if self.assumed else []))

    def draw(self, number: int, rng: np.random.Generator) -> Candidate:
        member = self._preferences.member(number)
        drawn = self._unknowns.decode(self._unknowns.prior(rng, 1)[0])
        by_kind = {kind: rng.normal(0, KIND_SD) for kind in dict.fromkeys(f.kind for f in self.assumed)}
        service_s = dict(member.service_s)
        for facility in self.assumed:
            if facility.fit_service or facility.fit_pace:
                error = rng.normal(0, SERVICE_SD)
            else:
                error = by_kind[facility.kind] + rng.normal(0, FACILITY_SD)
            service_s[facility.id] = facility.service_s * round(float(np.exp(error)), DECIMALS)
        return Candidate(
            drawn.rewards if self._preferences.source == "prior" else member.rewards,
            service_s,
            DemandFactors(*np.multiply(member.demand, drawn.demand).tolist()),
        )


def on_the_telling_day(
    sides: Sequence[Side], seed: int, workers: Workers, progress: Progress
) -> Sequence[Side]:
    """Returns the baseline and the scenario cut down to the day on which their queues differ most."""

    def queued_min(side: Side) -> np.ndarray:
        return side.queued_min(side.run(side.preferences.central, seed))[0]

    before, after = repeat(queued_min, sides, workers, "Choosing the day to simulate", progress)
    span_s = heaviest_day_s(sides[0].hours, np.abs(after - before), before)
    return [Side(side.study.during([span_s]), side.preferences) for side in sides]


def simulate_draws(
    baseline: Side, changed: Side, count: int, seed: int, workers: Workers, progress: Progress
) -> Draws:
    """Runs each draw three times: a day for the sensors, and another with and without the scenario.

    If the sensors read the answer's own day, they would seem to foretell its chance.
    """
    doubts = Doubts(baseline, changed)
    areas = tuple(baseline.study.terminal.area_index)
    meter = Meter(baseline.study, baseline.study.time_bins(INTERVAL_MIN))
    errors = usual_errors(areas)
    today = baseline.study.terminal.facility_index

    def simulate(number: int) -> tuple[float, np.ndarray]:
        rng = np.random.default_rng(key_of(seed, "doubts", number))
        truth = doubts.draw(number, rng)
        as_it_is = truth._replace(service_s={f: own_s for f, own_s in truth.service_s.items() if f in today})
        counted_seed, answer_seed = (int(key_of(seed, day, number)) for day in ("counted", "answer"))
        (true,) = measure_run([meter], baseline.run(as_it_is, counted_seed))
        answer_min = changed.mean_wait_min(truth, answer_seed) - baseline.mean_wait_min(as_it_is, answer_seed)
        return answer_min, read_all(true, errors, rng)

    done = repeat(
        simulate, range(count), workers, "Simulating terminals that might be the real one", progress
    )
    return Draws(np.array([answer for answer, _ in done]), np.array([read for _, read in done]), areas)
