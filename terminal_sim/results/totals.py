"""The figures that sum up a run: what became of those whose flights are scheduled in the period."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from terminal_sim.engine.state import NEVER, Status, World
from terminal_sim.results.waits import WaitCounts, Waits, visits_of, waits_of
from terminal_sim.study.parts import STOP_KINDS
from terminal_sim.study.terminal import Terminal


def totals(terminal: Terminal, pieces: Iterable[World]) -> dict[str, float]:
    running = Totals(terminal)
    for piece in pieces:
        running.add(piece, waits_of(piece))
    return running.figures()


class Totals:
    """Of one run, a piece at a time."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal, self._kinds = terminal, np.array([facility.kind for facility in terminal.facilities])
        self._statuses = np.zeros(len(Status))
        self._sums = Counter[tuple[str, str]]()
        self._longest_s = np.zeros(len(terminal.stages))
        self._waits = WaitCounts()

    def add(self, world: World, waits: Waits) -> None:
        terminal, visits, sums = self._terminal, visits_of(world), self._sums
        counted = world.flights["in_period"][world.passengers["flight"]]
        self._statuses += np.bincount(world.passengers["status"][counted], minlength=len(Status))
        is_counted = counted[waits.passenger]
        for index, stage in enumerate(terminal.stages):
            wait_s = waits.wait_s[is_counted & (self._kinds == stage.process)[waits.facility]]
            sums[stage.id, "waiters"] += len(wait_s)
            sums[stage.id, "waited_s"] += wait_s.sum()
            sums[stage.id, "late"] += (wait_s > 60 * terminal.standard(stage.process).target_min).sum()
            self._longest_s[index] = wait_s.max(initial=self._longest_s[index])
            self._waits.add(np.full(len(wait_s), index), wait_s)
        is_served = counted[visits["passenger"]] & (visits["served_s"] < NEVER)
        for kind in filter(terminal.of_kind, STOP_KINDS):
            stops = np.flatnonzero(is_served & (self._kinds == kind)[visits["facility"]])
            sums[kind, "stoppers"] += int(np.count_nonzero(np.bincount(visits["passenger"][stops])))
            sums[kind, "stayed_s"] += (visits["served_s"][stops] - visits["started_s"][stops]).sum()

    def figures(self) -> dict[str, float]:
        terminal, statuses, sums = self._terminal, self._statuses, self._sums
        figures = {
            "passengers": statuses[Status.EXPECTED + 1 :].sum(),
            "boarded": statuses[Status.BOARDED],
            "missed": statuses[Status.MISSED],
            "inside": statuses[Status.EXPECTED + 1 : Status.BOARDED].sum(),
        }
        waiters = np.array([max(1, sums[stage.id, "waiters"]) for stage in terminal.stages])
        p95_s = self._waits.p95_s(waiters, self._longest_s)
        for index, stage in enumerate(terminal.stages):
            figures |= {
                f"{stage.id}_wait_min": sums[stage.id, "waited_s"] / waiters[index] / 60,
                f"{stage.id}_p95_wait_min": p95_s[index] / 60,
                f"{stage.id}_max_wait_min": self._longest_s[index] / 60,
                f"{stage.id}_within_target": 1 - sums[stage.id, "late"] / waiters[index],
            }
        everyone = max(1, figures["passengers"])
        for kind in filter(terminal.of_kind, STOP_KINDS):
            figures[f"{kind}_share"] = sums[kind, "stoppers"] / everyone
            figures[f"{kind}_min"] = sums[kind, "stayed_s"] / 60 / everyone
        return {name: float(value) for name, value in figures.items()}
