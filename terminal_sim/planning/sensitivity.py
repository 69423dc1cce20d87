"""What becomes of a result if what nobody has measured is off."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from calibration.workers import Progress, Workers, repeat
from terminal_sim.domain.hours import Retiming
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.preferences import Preferences
from terminal_sim.metrics.totals import mean_totals, totals
from terminal_sim.planning.run import Run, replication_seed

CAPACITIES = (0.8, 1.0, 1.2)
MOST_REPLICATIONS = 40


def fitted_facilities(terminal: Terminal, preferences: Preferences) -> set[str]:
    """Returns the ids of the facilities whose service time or pace comes from a fit."""
    return {*preferences.central.service_s, *preferences.paces.of(terminal)}


def assumed_facilities(terminal: Terminal, preferences: Preferences) -> list[Facility]:
    """Returns the desks and lanes whose capacity is neither measured nor fitted."""
    fitted = fitted_facilities(terminal, preferences)
    listed = (terminal.facilities[index] for index in terminal.desks_and_lanes)
    return [
        facility for facility in listed if not terminal.is_measured(facility) and facility.id not in fitted
    ]


def with_service_factor(study: Study, facilities: Iterable[str], factor: float) -> Study:
    """Returns the study with some facilities' service times multiplied, after any scenario's changes."""
    retimings = (Retiming(facility, -np.inf, np.inf, 0, factor) for facility in facilities)
    return replace(study, retimings=(*study.retimings, *retimings))


def with_traffic_factor(study: Study, factor: float) -> Study:
    """Returns the study with so many times the passengers on each flight."""
    flights = tuple(flight._replace(growth=flight.growth * factor) for flight in study.flights)
    return replace(study, flights=flights)


def sensitivity(
    run: Run, workers: Workers, progress: Progress, most_days: int = MOST_REPLICATIONS
) -> pd.DataFrame:
    """Returns a row for each `capacity`, with the mean waits and missed flights on a run's first days."""
    assumed = assumed_facilities(run.study.terminal, run.preferences)
    count = min(len(run.replications), most_days, MOST_REPLICATIONS)
    terminal = run.study.terminal
    preferences = run.preferences
    first_seed = run.settings["seed"]
    stages = [stage.id for stage in terminal.stages if stage.process in {f.kind for f in assumed}]
    columns = [
        f"{stage}_{figure}" for stage in stages for figure in ("wait_min", "p95_wait_min", "within_target")
    ]

    def figures(capacity: float) -> dict[str, float]:
        if capacity == 1:
            return mean_totals(terminal, [replication.totals for replication in run.replications[:count]])
        simulator = preferences.simulator(
            with_service_factor(run.study, (f.id for f in assumed), 1 / capacity)
        )

        def simulate(number: int) -> dict[str, float]:
            seed = replication_seed(first_seed, number)
            return totals(simulator.study, preferences.varied_day(simulator, number, seed))

        task = f"Simulating {run.scenario.name} at {capacity:.0%} of the assumed capacity"
        return mean_totals(terminal, repeat(simulate, range(count), workers, task, progress))

    rows = [{"capacity": capacity, **figures(capacity)} for capacity in CAPACITIES if assumed]
    return pd.DataFrame(rows, columns=["capacity", *columns, "missed"])
