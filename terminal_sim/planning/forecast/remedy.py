"""The fewest further lanes, for the shortest time, that keep a target which would probably be broken."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from calibration.workers import Progress, Workers, repeat
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.hours import Opening, Override
from terminal_sim.domain.steps import Steps, at
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import World
from terminal_sim.planning.forecast.queues import QueueFigures
from terminal_sim.planning.forecast.today import Today
from terminal_sim.planning.forecast.unknowns import Ensemble

PROBABLE = 0.5
"""From this chance on, a target will probably be broken."""
ACCEPTED = 0.25
"""A change keeps a target if it leaves at most this chance."""
SEARCH_MEMBERS = 8
STEP_S = 1800
LEAD_S = 3600
"""Lanes may open so long before the first hour at risk."""
MOST_CONFIRMATIONS = 3
MOST_GROWTH = 2


class Room(NamedTuple):
    """By facility, the most that may open. A scenario's closures and limits hold in both."""

    existing: list[Steps]
    imagined: list[Steps]
    """With lanes that it does not have. They are tried last, to say how many are lacking."""


class Relief(NamedTuple):
    """Further lanes for one facility's sake."""

    lanes: tuple[int, ...]
    """The facility of each: first the one at risk, then others that can replace it, then imagined lanes."""
    start_s: float
    end_s: float


class Remedy(NamedTuple):
    reliefs: dict[int, Relief]
    """By the facility at risk. One that no further lane helps has none."""
    overrides: list[Override]
    queues: QueueFigures
    """Those of all members with the change."""
    lacking: dict[int, int]
    """By facility, how many of the lanes that it opens do not exist."""


class RemedySearch:
    """Bisects the number of lanes, then their end and then their start, for all facilities at once.

    Every trial goes on from the members' states now, with the same passengers.
    """

    def __init__(
        self,
        today: Today,
        room: Room,
        ensemble: Ensemble,
        presents: Sequence[World],
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._today = today
        self._ensemble = ensemble
        self._presents = presents
        self._workers = workers
        self._progress = progress
        self._open = capacities(today.study)
        self._room = room

    def remedy(self, before: QueueFigures) -> Remedy | None:
        """Returns None if no target will probably be broken, or no further lane would help."""
        is_at_risk = before.misses_target.mean(axis=0) >= PROBABLE
        widest = self._widest(is_at_risk)
        if not widest:
            return None
        best = self._queues(widest, SEARCH_MEMBERS)
        # An hour that even every lane cannot save asks for none.
        goals = is_at_risk & (best.misses_target.mean(axis=0) <= ACCEPTED)
        reliefs = {facility: relief for facility, relief in widest.items() if goals[facility].any()}
        for variants in (_with_fewer_lanes, _ending_earlier, _starting_later):
            reliefs = self._least(reliefs, variants, goals)
        for attempt in range(1, MOST_CONFIRMATIONS + 1):
            if not reliefs:
                break
            queues = self._queues(reliefs, len(self._presents))
            is_short = (goals & (queues.misses_target.mean(axis=0) > ACCEPTED)).any(axis=1)
            more = {f: _enlarged(own, widest[f]) if is_short[f] else own for f, own in reliefs.items()}
            if more == reliefs or attempt == MOST_CONFIRMATIONS:
                return Remedy(reliefs, self._overrides(reliefs), queues, self._lacking(reliefs))
            reliefs = more
        return None

    def _widest(self, is_at_risk: np.ndarray) -> dict[int, Relief]:
        """Returns for each facility at risk all the lanes that could open, over all the time that matters."""
        terminal = self._today.study.terminal
        now_s = self._today.now_s
        edges_s = self._today.gauge.hour_edges_s
        at_risk = np.flatnonzero(is_at_risk.any(axis=1)).tolist()
        taken = set(at_risk)
        widest = {}
        for facility in at_risk:
            hours = np.flatnonzero(is_at_risk[facility])
            start_s, end_s = max(now_s, edges_s[hours[0]] - LEAD_S), edges_s[hours[-1] + 1]
            others = [other for other in self._alternatives(facility) if other not in taken]
            others.sort(key=lambda other: bool(terminal.facilities[other].only_for))
            taken.update(others)
            spares = {
                own: self._spare(own, start_s, end_s, self._room.existing) for own in (facility, *others)
            }
            lanes = [own for own, spare in spares.items() for _ in range(spare)]
            imagined = self._spare(facility, start_s, end_s, self._room.imagined)
            lanes += [facility] * (imagined - lanes.count(facility))
            if lanes:
                widest[facility] = Relief(tuple(lanes), start_s, end_s)
        return widest

    def _alternatives(self, facility: int) -> list[int]:
        """Returns the facilities that some passengers may use in its place."""
        world = self._presents[0]
        choices = (world.choices[leg["first"] : leg["end"]].tolist() for leg in world.legs.ravel())
        return sorted({other for own in choices if facility in own for other in own})

    def _spare(self, facility: int, start_s: float, end_s: float, most: list[Steps]) -> int:
        """Returns the most lanes that stand unused at some time in a span."""
        moments_s = self._moments_s(facility, start_s, end_s)
        return max(0, int((at(most[facility], moments_s) - at(self._open[facility], moments_s)).max()))

    def _lacking(self, reliefs: Mapping[int, Relief]) -> dict[int, int]:
        lacking = {
            facility: lanes.count(facility) - self._spare(facility, start_s, end_s, self._room.existing)
            for facility, (lanes, start_s, end_s) in reliefs.items()
        }
        return {facility: count for facility, count in lacking.items() if count > 0}

    def _moments_s(self, facility: int, start_s: float, end_s: float) -> np.ndarray:
        changes_s = np.union1d(self._open[facility][0], self._room.imagined[facility][0])
        return np.append(start_s, changes_s[(start_s < changes_s) & (changes_s < end_s)])

    def _least(
        self, reliefs: dict[int, Relief], variants: Callable[[Relief], list[Relief]], goals: np.ndarray
    ) -> dict[int, Relief]:
        """Returns the first of each relief's variants that meets its goals. The last is known to."""
        left = {facility: variants(relief) for facility, relief in reliefs.items()}
        while any(len(own) > 1 for own in left.values()):
            middles = {facility: (len(own) - 1) // 2 for facility, own in left.items()}
            queues = self._queues({f: left[f][middle] for f, middle in middles.items()}, SEARCH_MEMBERS)
            is_short = (goals & (queues.misses_target.mean(axis=0) > ACCEPTED)).any(axis=1)
            for facility, middle in middles.items():
                own = left[facility]
                left[facility] = (own[middle + 1 :] or own) if is_short[facility] else own[: middle + 1]
        return {facility: own[0] for facility, own in left.items()}

    def _queues(self, reliefs: Mapping[int, Relief], members: int) -> QueueFigures:
        today, ensemble = self._today, self._ensemble
        timetable = today.timetable(self._overrides(reliefs))

        def branch(member: tuple[int, World]) -> QueueFigures:
            return today.branch(ensemble, *member, timetable)

        chosen = list(enumerate(self._presents))[:members]
        return QueueFigures.of_all(repeat(branch, chosen, self._workers, "Trying more lanes", self._progress))

    def _overrides(self, reliefs: Mapping[int, Relief]) -> list[Override]:
        overrides = []
        lacking = self._lacking(reliefs)
        for lanes, start_s, end_s in reliefs.values():
            for facility in dict.fromkeys(lanes):
                names = (self._today.study.terminal.facilities[facility].id,)
                moments_s = self._moments_s(facility, start_s, end_s)
                planned = at(self._open[facility], moments_s)
                existing, imagined = (at(most[facility], moments_s) for most in self._room)
                most = np.minimum(existing + lacking.get(facility, 0), imagined)
                wanted = np.minimum(planned + lanes.count(facility), most)
                spans = zip(moments_s, [*moments_s[1:], end_s], wanted, wanted > planned, strict=True)
                overrides += [
                    Override(names, float(first_s), float(last_s), int(servers), "set", "")
                    for first_s, last_s, servers, is_more in spans
                    if is_more
                ]
        return overrides


def room_of(study: Study, whole: Study) -> Room:
    """Returns what may open, where each facility is as large as its file or the `whole` plan ever has it."""
    facilities = study.terminal.facilities
    planned = [[*(own.servers or 0 for own in f.open or ()), f.servers] for f in facilities]
    for opening in whole.openings:
        planned[study.terminal.facility_index[opening.facility]].append(opening.servers)

    def all_open(times: int) -> list[Steps]:
        pairs = zip(facilities, planned, strict=True)
        openings = tuple(Opening(f.id, -np.inf, np.inf, times * max(own)) for f, own in pairs)
        return capacities(replace(study, openings=openings))

    return Room(all_open(1), all_open(MOST_GROWTH))


def _with_fewer_lanes(relief: Relief) -> list[Relief]:
    return [relief._replace(lanes=relief.lanes[:count]) for count in range(1, len(relief.lanes) + 1)]


def _ending_earlier(relief: Relief) -> list[Relief]:
    ends_s = np.arange(relief.end_s, relief.start_s, -STEP_S)
    return [relief._replace(end_s=float(end_s)) for end_s in ends_s[::-1]]


def _starting_later(relief: Relief) -> list[Relief]:
    starts_s = np.arange(relief.end_s - STEP_S, relief.start_s, -STEP_S)
    return [*(relief._replace(start_s=float(start_s)) for start_s in starts_s), relief]


def _enlarged(relief: Relief, widest: Relief) -> Relief:
    """Returns the relief half an hour longer at each end or, if it cannot be, with one more lane."""
    longer = relief._replace(
        start_s=max(widest.start_s, relief.start_s - STEP_S), end_s=min(widest.end_s, relief.end_s + STEP_S)
    )
    return longer if longer != relief else relief._replace(lanes=widest.lanes[: len(relief.lanes) + 1])
