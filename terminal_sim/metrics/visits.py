"""The visit table, and the shares of passengers who choose each thing."""

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import NEVER, Outcome, World
from terminal_sim.jit import Records
from terminal_sim.metrics.tally import find_waits
from terminal_sim.metrics.waits import visits_of

TIMES = ("set_off_s", "arrived_s", "joined_s", "started_s", "served_s", "left_s")


def visit_table(simulator: Simulator, world: World, visits: Records | None = None) -> pd.DataFrame:
    """Returns one row for each trip to a facility.

    Times are seconds into the period, or NaN if not reached.
    """
    terminal = simulator.study.terminal
    if visits is None:
        visits = visits_of(world)
    passengers = world.passengers[visits["passenger"]]
    wait_s = np.empty(len(visits))
    find_waits(visits, float(world.clock["now_s"]), wait_s)

    def named(names: list[str], indices: np.ndarray) -> np.ndarray:
        return np.array(names, dtype=object)[indices]

    return pd.DataFrame(
        {
            "passenger": visits["passenger"],
            "flight": named([flight.name for flight in simulator.flights], passengers["flight"]),
            "type": named([kind.id for kind in terminal.passenger_types], passengers["type"]),
            "stage": named([stage.id for stage in terminal.stages], visits["stage"]),
            "facility": named([facility.id for facility in terminal.facilities], visits["facility"]),
            "kind": named([facility.kind for facility in terminal.facilities], visits["facility"]),
            **{
                name: np.where(visits[name] < NEVER, visits[name] - simulator.study.start_s, np.nan)
                for name in TIMES
            },
            "wait_s": wait_s,
            "outcome": named([outcome.name.lower() for outcome in Outcome], visits["outcome"]),
        }
    )


def shares(terminal: Terminal, world: World) -> dict[tuple[str, str], float]:
    """Returns by (kind, facility) the share who make each stop, and each facility's share of a process."""
    visits = visits_of(world)
    served = visits[visits["served_s"] < NEVER]
    found = {}
    for kind in STOP_KINDS:
        if facilities := terminal.of_kind(kind):
            stoppers = np.unique(served["passenger"][np.isin(served["facility"], facilities)])
            found[kind, ""] = len(stoppers) / max(1, int(world.clock["arrived"]))
    uses = np.bincount(served["facility"], minlength=len(terminal.facilities))
    for stage in terminal.stages[:-1]:
        facilities = terminal.of_kind(stage.process)
        for index in facilities:
            found[stage.process, terminal.facilities[index].id] = uses[index] / max(1, uses[facilities].sum())
    return found
