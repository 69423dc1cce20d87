"""The fewest further lanes, for the shortest time, that keep a target which would probably be broken."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from calibration.workers import Progress, Workers, in_parallel
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.hours import Opening, Override
from terminal_sim.domain.steps import Steps, at
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import World
from terminal_sim.planning.forecast.queues import QueueFigures
from terminal_sim.planning.forecast.relief import (
    LEAD_S,
    Relief,
    Stretch,
    divided,
    ending_earlier,
    enlarged,
    merged,
    starting_later,
    with_fewer_lanes,
)
from terminal_sim.planning.forecast.today import Today
from terminal_sim.planning.forecast.unknowns import Ensemble

PROBABLE = 0.5
"""From this chance on, a target will probably be broken."""
ACCEPTED = 0.25
"""A change keeps a target if it leaves at most this chance."""
SEARCH_MEMBERS = 8
MOST_CONFIRMATIONS = 3
MOST_GROWTH = 2
TASK, STAGES = "Trying more lanes", 5


class Room(NamedTuple):
    """By facility, the most that may open. A scenario's closures and limits hold in both."""

    existing: list[Steps]
    imagined: list[Steps]
    """With lanes that it does not have. They are tried last, to say how many are lacking."""


class Remedy(NamedTuple):
    reliefs: dict[int, Relief]
    """By the facility at risk. One that no further lane helps has none."""
    overrides: list[Override]
    queues: QueueFigures
    """Those of all members with the change."""
    lacking: dict[int, int]
    """By facility, how many of the lanes that it opens do not exist."""


class RemedySearch:
    """Bisects the number of lanes, then their end, their start, and their number in each hour.

    It does so for all facilities at once. Every trial goes on from the members' states now, with the same
    passengers.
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
        self._progress(TASK, 0, STAGES)
        members = _representative(before, is_at_risk)
        reliefs: dict[int, Relief] = {facility: (stretch,) for facility, stretch in widest.items()}
        # An hour that even every lane cannot save asks for none.
        goals = is_at_risk & ~_is_short(self._queues(reliefs, members))
        reliefs = {facility: relief for facility, relief in reliefs.items() if goals[facility].any()}
        for stage, variants in enumerate((with_fewer_lanes, ending_earlier, starting_later), 1):
            reliefs = self._least(reliefs, variants, goals, members)
            self._progress(TASK, stage, STAGES)
        reliefs = self._least_by_hour(reliefs, goals, members)
        self._progress(TASK, STAGES - 1, STAGES)
        remedy = self._confirmed(reliefs, widest, goals) if reliefs else None
        self._progress(TASK, STAGES, STAGES)
        return remedy

    def _least_by_hour(
        self, reliefs: dict[int, Relief], goals: np.ndarray, members: Sequence[int]
    ) -> dict[int, Relief]:
        """Returns the reliefs with as few lanes in each stretch as will do, from the last to the first."""
        edges_s = self._today.gauge.hour_edges_s
        reliefs = {facility: divided(relief, edges_s) for facility, relief in reliefs.items()}
        stretches = max(map(len, reliefs.values()), default=1)
        for number in reversed(range(stretches if stretches > 1 else 0)):
            reliefs = self._least(reliefs, partial(with_fewer_lanes, number=number), goals, members)
        return reliefs

    def _confirmed(
        self, reliefs: dict[int, Relief], widest: Mapping[int, Stretch], goals: np.ndarray
    ) -> Remedy:
        """Returns the reliefs with all members' queues. Those that fall short are enlarged, up to twice."""
        edges_s = self._today.gauge.hour_edges_s
        hours_s = np.column_stack([edges_s[:-1], edges_s[1:]])
        attempts = 0
        while True:
            joined = {facility: merged(relief) for facility, relief in reliefs.items()}
            queues = self._queues(joined, range(len(self._presents)))
            attempts += 1
            is_short = goals & _is_short(queues)
            more = {f: enlarged(own, widest[f], hours_s[is_short[f]].tolist()) for f, own in reliefs.items()}
            if more == reliefs or attempts == MOST_CONFIRMATIONS:
                return Remedy(joined, self._overrides(joined), queues, self._lacking(joined))
            reliefs = more

    def _widest(self, is_at_risk: np.ndarray) -> dict[int, Stretch]:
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
                widest[facility] = Stretch(tuple(lanes), start_s, end_s)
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
            facility: max(
                lanes.count(facility) - self._spare(facility, start_s, end_s, self._room.existing)
                for lanes, start_s, end_s in relief
            )
            for facility, relief in reliefs.items()
        }
        return {facility: count for facility, count in lacking.items() if count > 0}

    def _moments_s(self, facility: int, start_s: float, end_s: float) -> np.ndarray:
        changes_s = np.union1d(self._open[facility][0], self._room.imagined[facility][0])
        return np.append(start_s, changes_s[(start_s < changes_s) & (changes_s < end_s)])

    def _least(
        self,
        reliefs: dict[int, Relief],
        variants: Callable[[Relief], list[Relief]],
        goals: np.ndarray,
        members: Sequence[int],
    ) -> dict[int, Relief]:
        """Returns the first of each relief's variants that meets its goals. The last is known to."""
        left = {facility: variants(relief) for facility, relief in reliefs.items()}
        while any(len(own) > 1 for own in left.values()):
            middles = {facility: (len(own) - 1) // 2 for facility, own in left.items()}
            queues = self._queues({f: left[f][middle] for f, middle in middles.items()}, members)
            is_short = (goals & _is_short(queues)).any(axis=1)
            for facility, middle in middles.items():
                own = left[facility]
                left[facility] = (own[middle + 1 :] or own) if is_short[facility] else own[: middle + 1]
        return {facility: own[0] for facility, own in left.items()}

    def _queues(self, reliefs: Mapping[int, Relief], members: Sequence[int]) -> QueueFigures:
        today, ensemble = self._today, self._ensemble
        timetable = today.timetable(self._overrides(reliefs))

        def branch(member: tuple[int, World]) -> QueueFigures:
            return today.branch(ensemble, *member, timetable)

        chosen = [(number, self._presents[number]) for number in members]
        return QueueFigures.of_all(list(in_parallel(branch, chosen, self._workers)))

    def _overrides(self, reliefs: Mapping[int, Relief]) -> list[Override]:
        overrides = []
        lacking = self._lacking(reliefs)
        for lanes, start_s, end_s in chain(*reliefs.values()):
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


def _is_short(queues: QueueFigures) -> np.ndarray:
    """Returns by [facility, hour] whether too many of the members break the target."""
    return queues.misses_target.mean(axis=0) > ACCEPTED


def _representative(before: QueueFigures, is_at_risk: np.ndarray) -> list[int]:
    """Returns the numbers of a few members, spread evenly from the one with the longest waits downwards."""
    waits_min = before.percentile_wait_min[:, is_at_risk.any(axis=1)].sum(axis=(1, 2))
    worst_first = np.argsort(-waits_min.round(6), kind="stable")
    return worst_first[np.arange(SEARCH_MEMBERS) * len(worst_first) // SEARCH_MEMBERS].tolist()
