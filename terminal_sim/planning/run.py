"""One scenario, replicated."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import pandas as pd

from terminal_sim.behaviour import reward_file
from terminal_sim.engine.draws import key_of
from terminal_sim.engine.state import World
from terminal_sim.errors import InputError, require_range
from terminal_sim.files import PathLike
from terminal_sim.fitting.fit import Fit
from terminal_sim.fitting.preferences import Preferences, preferences_for
from terminal_sim.results.measures import Measures, Meter
from terminal_sim.results.visits import totals, visit_table
from terminal_sim.study.scenario import Scenario
from terminal_sim.study.study import Study
from terminal_sim.workers import Progress, in_parallel, quiet, require_seed_and_workers

MAX_REPLICATIONS = 10_000
MAX_KEPT_CELLS = 200_000_000


class Replication(NamedTuple):
    measures: Measures
    totals: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What `run` returns. Tables are means over the replications, with a row for each `time` and `area`."""

    study: Study
    scenario: Scenario
    preferences: Preferences
    replications: list[Replication]
    settings: dict[str, Any]
    _first_visits: Callable[[], pd.DataFrame]

    @cached_property
    def mean(self) -> Measures:
        return Measures.mean([replication.measures for replication in self.replications])

    @property
    def occupancy(self) -> pd.DataFrame:
        """The number of people in the area and those inside it, averaged over the interval."""
        return self.mean.to_frame("occupancy")

    @property
    def throughput(self) -> pd.DataFrame:
        """Services completed in an area with a facility, and exits from any other."""
        return self.mean.to_frame("throughput")

    @property
    def wait(self) -> pd.DataFrame:
        """`wait_min`: the mean wait of those who began to queue in the interval."""
        return self.mean.to_frame("wait")

    @property
    def rewards(self) -> pd.DataFrame:
        """The reward table used or, for a fit, its central estimate."""
        return reward_file.to_frame(self.preferences.central)

    @property
    def totals(self) -> dict[str, float]:
        """`passengers`, `boarded`, `missed`, `inside` and each stage's mean wait, per replication."""
        return pd.DataFrame([replication.totals for replication in self.replications]).mean().to_dict()

    @property
    def notices(self) -> tuple[str, ...]:
        """What the user should know about the inputs."""
        openings = self.scenario.openings(self.study.terminal, self.study.days)
        idle = self.study.idle_notice(f"'{self.scenario.name}'", openings)
        return self.study.notices + self.preferences.notices + idle

    def visits(self) -> pd.DataFrame:
        """The first replication's visit table. It is large, so it is simulated again on demand."""
        return self._first_visits()


def run(
    study: Study,
    *,
    scenario: PathLike | None = None,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = 1,
    engine: Literal["compiled", "mesa"] = "compiled",
    interval_min: float = 5,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Run:
    """Simulate a study's period with one reward table.

    Args:
        study: From `load_study`.
        scenario: The name of one of its scenarios, or a scenario file.
        fit: Learned preferences and demand, or the folder that holds them. Its central table is used.
        rewards: In place of a fit: a rewards.csv, or "paper". With neither, the prior's mean is used.
        replications: Runs with different passengers.
        engine: The two drivers give identical results.
        interval_min: Of the tables.
        seed: Decides every draw.
        workers: Threads; by default one for each core. The result does not depend on it.
        progress: Told the task, how much of it is done, and its size.
    """
    require_seed_and_workers(seed, workers)
    if engine not in ("compiled", "mesa"):
        raise InputError(f"--engine must be compiled or mesa, not '{engine}'.")
    preferences, chosen = preferences_for(study, fit, rewards), study.scenario(scenario)
    simulator = preferences.simulator(study, chosen)

    def simulate(number: int) -> World:
        if engine == "compiled":
            return simulator.run(preferences.central, replication_seed(seed, number))
        from terminal_sim.model import TerminalModel  # Mesa takes a while to import

        model = TerminalModel(
            study, scenario=scenario, fit=fit, rewards=rewards, rng=replication_seed(seed, number)
        )
        model.run_model()
        return model._world

    done = replicate(
        study, simulate, replications, interval_min, workers, f"Simulating {chosen.name}", progress
    )
    settings = {"seed": seed, "replications": replications, "interval_min": interval_min, "engine": engine}
    return Run(study, chosen, preferences, done, settings, lambda: visit_table(simulator, simulate(0)))


def replication_seed(seed: int, number: int) -> int:
    """The first replication has the seed itself. No two seeds share a later one."""
    return int(key_of(seed, number)) if number else seed


def replicate(
    study: Study,
    simulate: Callable[[int], World],
    count: int,
    interval_min: float,
    workers: int | None,
    task: str,
    progress: Progress,
) -> list[Replication]:
    """Simulate and measure so many replications. Their visits are let go at once."""
    require_range("--replications", count, 1, MAX_REPLICATIONS)
    meter = Meter(study.layout, study.grid(interval_min))
    if count * meter.grid.size * len(study.terminal.areas) > MAX_KEPT_CELLS:
        raise InputError(
            f"That makes over {MAX_KEPT_CELLS:,} counts. Use fewer --replications or a longer --interval."
        )

    def measure(number: int) -> Replication:
        world = simulate(number)
        return Replication(meter.measure(world), totals(study.terminal, world))

    def with_progress(replications: Iterable[Replication]) -> Iterable[Replication]:
        progress(task, 0, count)
        for done, replication in enumerate(replications, 1):
            progress(task, done, count)
            yield replication

    return list(with_progress(in_parallel(measure, range(count), workers)))
