"""One scenario, replicated."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Setting, require_whole
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, repeat, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.study import Study, require_study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.preferences import Preferences, preferences_for
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.rewards import rewards_frame
from terminal_sim.metrics import tables
from terminal_sim.metrics.intervals import ENOUGH_FOR_90
from terminal_sim.metrics.measures import Measures, Meter, measure_run
from terminal_sim.metrics.replication import Replication, ReplicationMeter
from terminal_sim.metrics.totals import mean_totals
from terminal_sim.metrics.visits import move_table, visit_table
from terminal_sim.scenarios.applying import with_room_for, with_scenario
from terminal_sim.scenarios.scenario import Scenario
from terminal_sim.sensors.noise import SensorNoise

MAX_REPLICATIONS = 10_000
MAX_KEPT_CELLS = 200_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What `run` returns. Its tables are means over the replications."""

    command = "run"

    study: Study
    """As the scenario and the fit leave it."""
    scenario: Scenario
    preferences: Preferences
    replications: list[Replication]
    varied_days: list[Measures]
    """Runs that hold all that is in doubt, for the intervals."""
    settings: dict[str, Any]
    _first_run: Callable[[], tuple[Simulator, World]]

    @cached_property
    def mean(self) -> Measures:
        return Measures.mean([replication.measures for replication in self.replications])

    @property
    def occupancy(self) -> pd.DataFrame:
        """The number of people in the area and those inside it, averaged over the interval."""
        return self.mean.to_frame("occupancy")

    @property
    def throughput(self) -> pd.DataFrame:
        """The services completed in an area with a facility, and the exits from any other area."""
        return self.mean.to_frame("throughput")

    @property
    def wait(self) -> pd.DataFrame:
        """The mean wait of those who began to queue in each interval, as `wait_min`."""
        return self.mean.to_frame("wait")

    @cached_property
    def facilities(self) -> pd.DataFrame:
        """Each facility's waits, queue, utilisation and server-hours over the whole period."""
        return tables.facilities(self.study, self.replications)

    @cached_property
    def hourly(self) -> pd.DataFrame:
        """Each facility's figures by the hour, for everyone who `queued` in that hour."""
        return tables.hourly(self.study, self.replications)

    @cached_property
    def level_of_service(self) -> pd.DataFrame:
        """The space for each person, the wait, and the `level` that they make, by area and hour."""
        return tables.levels_of_service(self.study, self.replications)

    @cached_property
    def missed(self) -> pd.DataFrame:
        """The `passengers` who miss their flight, by `flight` and `cause`."""
        return tables.missed(self.study, self.replications)

    @cached_property
    def by_flight(self) -> pd.DataFrame:
        """Each flight's `passengers`, those who `missed` it, and their `mean_wait_min` at desks and lanes."""
        return tables.by_flight(self.study, self.replications)

    @cached_property
    def intervals(self) -> pd.DataFrame | None:
        """The range in which nine days in ten fall, by time, area and measure. It needs 19 replications."""
        if len(self.varied_days) < ENOUGH_FOR_90:
            return None
        noise = SensorNoise.of_varied_days(self.preferences)
        counted = [
            noise.added_to(day, np.random.default_rng(replication_seed(self.settings["seed"], number)))
            for number, day in enumerate(self.varied_days)
        ]
        return tables.intervals(self.study.terminal, counted)

    @property
    def rewards(self) -> pd.DataFrame:
        """The reward table used or, for a fit, its central estimate."""
        return rewards_frame(self.preferences.central.rewards)

    @cached_property
    def totals(self) -> dict[str, float]:
        """The whole terminal's figures, such as `passengers`, `missed` and each stage's waits.

        The waits of a stage that nobody used are NaN.
        """
        return mean_totals(self.study.terminal, [replication.totals for replication in self.replications])

    @property
    def notices(self) -> tuple[str, ...]:
        """What the user should know about the inputs."""
        return self.study.notices + self.preferences.notices

    def visits(self) -> pd.DataFrame:
        """Returns the first replication's visit table. It is large, so it is simulated again on demand."""
        return visit_table(*self._first_run())

    def moves(self) -> pd.DataFrame:
        """Returns who went into which area when in the first replication. It too is simulated again."""
        return move_table(*self._first_run())


def run(
    study: LoadedStudy,
    *,
    scenario: PathLike | Sequence[PathLike] | None = None,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = 1,
    engine: Literal["compiled", "mesa"] = "compiled",
    interval_min: float = 5,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> Run:
    """Simulate a study's period with one set of preferences, and the demand that is expected.

    Args:
        study: What `load_study` returned.
        scenario: The name of one of the study's scenarios, or a scenario file. A list combines several.
        fit: A fit, or the folder that holds it. Its best estimate of passengers' preferences is used.
        rewards: Preferences in place of a fit: a rewards.csv, or "paper". With neither, the default
            assumptions are used.
        replications: How often to simulate the period, each time with other passengers. From 19 on, a fit is
            also simulated on as many varied days, which give the `intervals`.
        engine: "compiled" or "mesa". Both give the same results.
        interval_min: The length of an interval in the result's tables.
        seed: The number that decides every random draw.
        workers: How many threads to use, by default one for each core, or a Dask scheduler's address. No
            result depends on it.
        progress: A function that is told the task's name, how much of it is done, and its size.
    """
    require_study(study)
    require_seed_and_workers(seed, workers)
    if engine not in ("compiled", "mesa"):
        raise InputError(Message("{} must be compiled or mesa, not '{}'.", Setting("engine"), engine))
    chosen = study.scenario(scenario)
    changed = with_scenario(with_room_for(study, [chosen]), chosen)
    bins = bins_for(changed, interval_min, replications)
    preferences = preferences_for(changed, fit, rewards)
    simulator = preferences.simulator(changed)
    replication_meter = ReplicationMeter(simulator.study, bins)

    def simulate(number: int) -> Iterable[World]:
        if engine == "compiled":
            return preferences.central.in_chunks(simulator, replication_seed(seed, number))
        from terminal_sim.model import TerminalModel  # Mesa takes a while to import

        model = TerminalModel(changed, fit=preferences, rng=replication_seed(seed, number))
        model.run_model()
        return [model._world]

    done = repeat(
        lambda n: replication_meter.read(simulate(n)),
        range(replications),
        workers,
        f"Simulating {chosen.name}",
        progress,
    )
    varied_days = [replication.measures for replication in done]
    if preferences.source == "fit" and replications >= ENOUGH_FOR_90:
        meter = Meter(changed, bins)

        def measure_varied_day(number: int) -> Measures:
            chunks = preferences.varied_day(simulator, number, replication_seed(seed, number))
            return measure_run([meter], chunks)[0]

        varied_days = repeat(
            measure_varied_day,
            range(replications),
            workers,
            "Simulating varied days, for the intervals",
            progress,
        )
    settings = {"seed": seed, "replications": replications, "interval_min": interval_min, "engine": engine}
    return Run(
        simulator.study,
        chosen,
        preferences,
        done,
        varied_days,
        settings,
        partial(_whole_run, simulator, preferences.central, seed, varied_days=False),
    )


def run_varied_days(
    simulator: Simulator,
    scenario: Scenario,
    preferences: Preferences,
    *,
    replications: int,
    interval_min: float,
    seed: int,
    workers: Workers,
    task: str,
    progress: Progress,
    earlier: Sequence[Replication] = (),
) -> Run:
    """Runs a study on days whose demand varies as much as the counts did.

    The scenario has already changed the study. Each replication takes the ensemble's next member. The
    first replications are not simulated again if an `earlier` run has them.
    """
    bins = bins_for(simulator.study, interval_min, replications)
    replication_meter = ReplicationMeter(simulator.study, bins)

    def simulate(number: int) -> Iterable[World]:
        return preferences.varied_day(simulator, number, replication_seed(seed, number))

    numbers = range(len(earlier), replications)
    further = repeat(lambda n: replication_meter.read(simulate(n)), numbers, workers, task, progress)
    done = [*earlier, *further]
    settings = {
        "seed": seed,
        "replications": replications,
        "interval_min": interval_min,
        "engine": "compiled",
    }
    varied_days = [replication.measures for replication in done]
    return Run(
        simulator.study,
        scenario,
        preferences,
        done,
        varied_days,
        settings,
        partial(_whole_run, simulator, preferences.member(0), seed, varied_days=True),
    )


def _whole_run(
    simulator: Simulator, candidate: Candidate, seed: int, *, varied_days: bool
) -> tuple[Simulator, World]:
    return simulator, candidate.run(simulator, seed, varied_days=varied_days)


def replication_seed(seed: int, number: int) -> int:
    """Returns a replication's seed. The first has the seed itself, and no two seeds share a later one."""
    return int(key_of(seed, number)) if number else seed


def most_replications(study: Study, bins: TimeBins) -> int:
    """Returns how many can be kept."""
    return int(MAX_KEPT_CELLS / kept_cells(study, bins))


def kept_cells(study: Study, bins: TimeBins) -> float:
    """Returns a replication's size in intervals of an area. A flight counts one, a facility's hour three."""
    terminal = study.terminal
    hours = bins.size * bins.step_s / 3600
    return bins.size * len(terminal.areas) + 3 * hours * len(terminal.facilities) + len(study.flights)


def bins_for(study: Study, interval_min: float, replications: int) -> TimeBins:
    """Returns the time bins, unless they make more than can be kept."""
    require_whole(Setting("replications"), replications, 1, MAX_REPLICATIONS)
    bins = study.time_bins(interval_min)
    if replications > (most := most_replications(study, bins)):
        remedy = Message("Use fewer days, or a longer {}.", Setting("interval_min"))
        if most:
            remedy = Message("{} Or pass {}.", remedy, Setting("replications", most))
        raise InputError(f"That makes over {MAX_KEPT_CELLS:,} counts.", remedy)
    return bins
