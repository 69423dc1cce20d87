"""The tables of visits and of moves, and the shares of passengers who choose each thing."""

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import NEVER, Outcome, World
from terminal_sim.jit import Records
from terminal_sim.metrics.visit_tally import find_waits
from terminal_sim.metrics.waits import moves_of, visits_of

TIMES = ("set_off_s", "arrived_s", "joined_s", "started_s", "served_s", "left_s")


def visit_table(simulator: Simulator, world: World, visits: Records | None = None) -> pd.DataFrame:
    """Returns one row for each party's trip to a facility.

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

    classes = simulator.study.layout.population.classes
    table = pd.DataFrame(
        {
            "passenger": visits["passenger"],
            "flight": named([flight.name for flight in simulator.flights], passengers["flight"]),
            "type": named([own.type.id for own in classes], passengers["passenger_class"]),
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
    if terminal.has_parties:
        table["party_size"] = visits["size"]
    if terminal.has_arrivals:
        table["inbound"] = named([*(flight.name for flight in simulator.flights), ""], passengers["inbound"])
    for trait in terminal.traits:
        values = named([own.traits[trait] for own in classes], passengers["passenger_class"])
        table[f"trait_{trait}"] = values
    return table


def move_table(simulator: Simulator, world: World) -> pd.DataFrame:
    """Returns one row for each time that a party went from one innermost area into another.

    Times are seconds into the period. Outside the terminal, the area is "".
    """
    moves = moves_of(world)
    areas = np.array([*simulator.study.terminal.area_index, ""], dtype=object)
    return pd.DataFrame(
        {
            "time_s": moves["time_s"] - simulator.study.start_s,
            "passenger": moves["passenger"],
            "party_size": world.passengers["size"][moves["passenger"]].astype(int),
            "from_area": areas[moves["source"]],
            "to_area": areas[moves["target"]],
        }
    )


def shares(terminal: Terminal, world: World) -> dict[tuple[str, str], float]:
    """Returns by (kind, facility) the share who make each stop, and each facility's share of a process."""
    visits = visits_of(world)
    served = visits[visits["served_s"] < NEVER]
    sizes = world.passengers["size"].astype(int)
    found = {}
    for kind in STOP_KINDS:
        if facilities := terminal.of_kind(kind):
            stoppers = np.unique(served["passenger"][np.isin(served["facility"], facilities)])
            found[kind, ""] = sizes[stoppers].sum() / max(1, sizes[: world.clock["arrived"]].sum())
    uses = np.bincount(served["facility"], served["size"], len(terminal.facilities))
    for stage in terminal.queue_stages:
        facilities = terminal.of_kind(stage.process)
        for index in facilities:
            found[stage.process, terminal.facilities[index].id] = uses[index] / max(1, uses[facilities].sum())
    return found
