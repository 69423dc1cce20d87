"""The visit table, and the figures that sum up a run."""

import numpy as np
import pandas as pd

from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import NEVER, Outcome, Status, World
from terminal_sim.jit import Records
from terminal_sim.results.tally import find_waits
from terminal_sim.study.terminal import STOP_KINDS, Terminal

TIMES = ("set_off_s", "arrived_s", "joined_s", "started_s", "served_s", "left_s")


def visit_table(simulator: Simulator, world: World) -> pd.DataFrame:
    """One row for each trip to a facility. Times are seconds into the period, or NaN if not reached."""
    terminal, visits = simulator.study.terminal, _visits(world)
    passengers = world.passengers[visits["passenger"]]
    since_s, wait_s = _waits(world)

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
            "wait_s": np.where(since_s < NEVER, wait_s, np.nan),
            "outcome": named([outcome.name.lower() for outcome in Outcome], visits["outcome"]),
        }
    )


def totals(terminal: Terminal, world: World) -> dict[str, float]:
    """What became of those whose flights are scheduled in the period, and their mean wait in each stage."""
    counted = world.flights["in_period"][world.passengers["flight"]]
    status = world.passengers["status"][counted]
    figures = {
        "passengers": float(np.sum(status != Status.EXPECTED)),
        "boarded": float(np.sum(status == Status.BOARDED)),
        "missed": float(np.sum(status == Status.MISSED)),
        "inside": float(np.sum((status > Status.EXPECTED) & (status < Status.BOARDED))),
    }
    visits = _visits(world)
    since_s, wait_s = _waits(world)
    waited = (since_s < NEVER) & counted[visits["passenger"]]
    for stage in terminal.stages:
        waits_s = wait_s[waited & np.isin(visits["facility"], terminal.of_kind(stage.process))]
        figures[f"{stage.id}_wait_min"] = float(waits_s.mean() / 60) if len(waits_s) else 0.0
    return figures


def shares(terminal: Terminal, world: World) -> dict[tuple[str, str], float]:
    """By (kind, facility): the share who make each kind of stop, and each facility's share of a process."""
    visits = _visits(world)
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


def _visits(world: World) -> Records:
    return world.visits[: world.clock["visits"]]


def _waits(world: World) -> tuple[np.ndarray, np.ndarray]:
    visits = _visits(world)
    since_s, wait_s = np.empty(len(visits)), np.empty(len(visits))
    find_waits(visits, float(world.clock["now_s"]), since_s, wait_s)
    return since_s, wait_s
