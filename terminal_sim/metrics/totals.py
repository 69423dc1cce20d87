"""The figures that sum up a run: what became of the period's flights, and how long its queues were."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import NEVER, Outcome, Status, World, record_type
from terminal_sim.jit import Records, entry, rule, unsigned
from terminal_sim.metrics.packing import CONNECTING, NONE, PackedLayout, packed
from terminal_sim.metrics.wait_figures import WaitTally, weighted_mean
from terminal_sim.metrics.waits import Waits, visits_of, waits_of

STAGE_FIGURES = {
    "passengers": "queued",
    "never_served": "never_served",
    "wait_min": "mean_wait_min",
    "p95_wait_min": "p95_wait_min",
    "max_wait_min": "max_wait_min",
    "within_target": "within_target",
}
"""The name that follows a stage's id, and the field of `WaitFigures` that it holds."""
BY_PASSENGER = ("wait_min", "p95_wait_min", "max_wait_min", "within_target")
PARTY = record_type(counted="i1", has_waited="?", kinds_visited="u1")
"""Its people are `counted` only if their flight is one of the period's. Each kind of stop has a bit."""


def totals(study: Study, chunks: Iterable[World]) -> dict[str, float]:
    running = Totals(study)
    for chunk in chunks:
        running.add(chunk, waits_of(study, chunk))
    return running.figures()


def mean_totals(terminal: Terminal, runs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Returns the means over the runs that have a figure. Waits and shares weigh each passenger alike."""
    names = list(runs[0])
    values = np.array([[run[name] for name in names] for run in runs])
    weights = np.ones(values.shape)
    for stage in terminal.stages:
        passengers = values[:, names.index(f"{stage.id}_passengers")]
        for figure in BY_PASSENGER:
            weights[:, names.index(f"{stage.id}_{figure}")] = passengers
    return dict(zip(names, weighted_mean(values, weights).tolist(), strict=True))


class _Sums(NamedTuple):
    statuses: np.ndarray
    """[journey, status]"""
    rejected: np.ndarray
    """By stage."""
    stoppers: np.ndarray
    stayed_s: np.ndarray
    """Both are by kind of stop."""


class Totals:
    """Reads one run, a chunk at a time.

    Passengers count if their flight, or the later of their two, is scheduled in the period. A stage's
    figures are those of everyone who waited there during the period, as a facility's are, and
    NaN if nobody did.
    """

    def __init__(self, study: Study) -> None:
        self._terminal = study.terminal
        self._layout = packed(study.layout)
        self._start_s = float(study.start_s)
        self._end_s = study.end_s
        stages = len(study.terminal.stages)
        self._sums = _Sums(
            statuses=np.zeros((len(JOURNEYS), len(Status))),
            rejected=np.zeros(stages),
            stoppers=np.zeros(len(STOP_KINDS)),
            stayed_s=np.zeros(len(STOP_KINDS)),
        )
        self._came_before = 0
        self._of_other_flights = 0
        self._still_waiting = 0
        self._by_stage = WaitTally(stages)

    def add(self, world: World, waits: Waits) -> None:
        parties = np.zeros(len(world.passengers), PARTY)
        came_before, of_other_flights = _add(
            world.passengers,
            world.flights,
            visits_of(world),
            waits,
            self._layout,
            self._start_s,
            parties,
            self._sums,
        )
        self._came_before += came_before
        self._of_other_flights += of_other_flights
        self._still_waiting += int(waits.people[(waits.end_s >= self._end_s) & ~waits.is_within_target].sum())
        self._by_stage.add_once(waits, self._layout.facilities["stage"].copy())

    def figures(self) -> dict[str, float]:
        terminal = self._terminal
        sums = self._sums
        statuses = sums.statuses.sum(axis=0)
        waits = self._by_stage.figures()
        figures = {
            "passengers": statuses.sum(),
            "boarded": statuses[Status.BOARDED],
            "missed": statuses[Status.MISSED],
            "inside": statuses[: Status.BOARDED].sum(),
            "came_before": self._came_before,
            "of_other_flights": self._of_other_flights,
            "still_waiting": self._still_waiting,
        }
        if terminal.has_arrivals:
            figures |= dict(zip(JOURNEYS, sums.statuses.sum(axis=1), strict=True))
            figures["exited"] = statuses[Status.EXITED]
            figures["missed_connections"] = sums.statuses[CONNECTING, Status.MISSED]
        for index, stage in enumerate(terminal.stages):
            for name, field in STAGE_FIGURES.items():
                figures[f"{stage.id}_{name}"] = getattr(waits, field)[index]
        if terminal.has_arrivals or any(facility.rejects for facility in terminal.facilities):
            for stage in terminal.queue_stages:
                figures[f"{stage.id}_rejected"] = sums.rejected[terminal.stage_index[stage.id]]
        everyone = max(1, figures["passengers"])
        offered = self._layout.facilities["stop_kind"].tolist()
        for index, kind in enumerate(STOP_KINDS):
            if index in offered:
                figures[f"{kind}_share"] = sums.stoppers[index] / everyone
                figures[f"{kind}_min"] = sums.stayed_s[index] / 60 / everyone
        return {name: float(value) for name, value in figures.items()}


@entry
def _add(
    passengers: Records,
    flights: Records,
    visits: Records,
    waits: Waits,
    layout: PackedLayout,
    start_s: float,
    parties: Records,
    sums: _Sums,
) -> tuple[int, int]:
    """Adds a chunk to the sums. Returns the further people for `came_before` and `of_other_flights`."""
    came_before = _count(passengers, flights, layout, start_s, parties, sums)
    _add_stops_and_rejections(visits, layout.facilities, start_s, parties, sums)
    return came_before, _uncounted_waiters(waits, parties)


@rule
def _count(
    passengers: Records, flights: Records, layout: PackedLayout, start_s: float, parties: Records, sums: _Sums
) -> int:
    """Counts the passengers of the period's flights. Returns how many of them came before it began."""
    came_before = 0
    for who in range(len(passengers)):
        passenger = passengers[who]
        if passenger.status > Status.EXPECTED and flights[passenger.flight].in_period:
            parties[who].counted = passenger.size
            sums.statuses[layout.journeys[passenger.passenger_class], passenger.status] += passenger.size
            if passenger.arrival_s < start_s:
                came_before += passenger.size
    return came_before


@rule
def _add_stops_and_rejections(
    visits: Records, facilities: Records, start_s: float, parties: Records, sums: _Sums
) -> None:
    """Adds the stops that are over, and the period's rejections."""
    for visit in visits:
        if visit.outcome == Outcome.REJECTED and visit.left_s >= start_s:
            sums.rejected[visit.stage] += visit.size
        kind = facilities[unsigned(visit.facility)].stop_kind
        if kind != NONE and visit.served_s < NEVER:
            party = parties[unsigned(visit.passenger)]
            sums.stayed_s[kind] += party.counted * (visit.served_s - visit.started_s)
            sums.stoppers[kind] += 0 if party.kinds_visited & 1 << kind else party.counted
            party.kinds_visited |= 1 << kind


@rule
def _uncounted_waiters(waits: Waits, parties: Records) -> int:
    """Returns how many queued in the period whose flight is not one of its own."""
    people = 0
    for row in range(len(waits.passenger)):
        party = parties[unsigned(waits.passenger[row])]
        if not party.counted and not party.has_waited:
            party.has_waited = True
            people += waits.people[row]
    return people
