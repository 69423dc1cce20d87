"""A finished run as straight pieces of track, between whose ends the browser interpolates."""

import threading
from enum import IntEnum

import numpy as np

from terminal_sim.engine.state import OUTSIDE, World
from terminal_sim.metrics.waits import moves_of, visits_of
from terminal_sim.workspace.live.floor import Floor

BLOCK_S = 1800
"""The browser fetches the tracks of so long a time at once. Blocks are numbered from 1970."""
MOST_QUEUE_SPOTS = 5_000
NO_QUEUE = -1
SWAY = 5.0
"""How far apart two parties may pass through one door."""

PIECE = np.dtype(
    [
        *((name, "<f4") for name in ("start_s", "end_s")),  # from the start of the block
        *((name, "<f4", 2) for name in ("start", "end")),
        *((name, "<f4") for name in ("passenger", "size", "activity", "area", "queue")),
    ]
)
"""It holds after its start and until its end, as `TerminalModel` plays what happens before its clock.

The pieces of a queue come in its order, and its members take its spots in turn. live_tracks.js reads these.
"""


class Activity(IntEnum):
    WALKING = 0
    QUEUEING = 1
    SERVED = 2
    AT_A_STOP = 3
    SEATED = 4
    AT_A_BELT = 5


class Phase(IntEnum):
    """The parts of a visit, in their order. Any of them may take no time."""

    WALK = 0
    SEAT = 1
    OVERFLOW = 2  # the part of a queue that the facility's area cannot hold
    QUEUE = 3
    SERVICE = 4


PHASE_EDGES = ("set_off_s", "arrived_s", "joined_s", "entered_s", "started_s", "left_s")


class Tracks:
    """The walks follow the table of moves, and all else the visit table.

    Attributes:
        queues: The spots of each queue. A facility has two: number 2n in its own area, and 2n + 1 outside it.
    """

    def __init__(self, world: World, floor: Floor) -> None:
        self._floor = floor
        self._lock = threading.Lock()  # shapely's prepared shapes are not safe for threads
        visits = visits_of(world)
        visits = visits[np.argsort(visits["passenger"], kind="stable")]
        moves = moves_of(world)
        self._moves = moves[np.argsort(moves["passenger"], kind="stable")]
        self._end_s = float(world.clock["now_s"])
        self._first_s = float(moves["time_s"].min(initial=self._end_s))
        self._move_order = self._order(self._moves["passenger"], self._moves["time_s"])

        self._passengers = visits["passenger"].copy()
        self._sizes = visits["size"].copy()
        self._keys = world.passengers["key"][self._passengers]
        classes = world.passengers["passenger_class"][self._passengers]
        self._is_ordinary = ~world.has_priority[classes, visits["facility"]]
        edges_s = np.column_stack([visits[name] for name in PHASE_EDGES]).clip(max=self._end_s)
        self._edges_s = np.minimum.accumulate(edges_s[:, ::-1], axis=1)[:, ::-1]
        self._lasts = np.diff(self._edges_s) > 0

        # These are by visit and phase. What they hold for a walk is not used, but for its activity.
        self._areas = np.zeros(self._lasts.shape, np.int16)
        self._activities = np.zeros(self._lasts.shape, np.int8)
        self._queues = np.full(self._lasts.shape, NO_QUEUE, np.int16)
        self._spots = np.zeros((*self._lasts.shape, 2), np.float32)
        self.queues = [np.empty((0, 2))] * (2 * len(world.facilities))
        for facility in np.unique(visits["facility"]).tolist():
            self._place_at(facility, world, np.flatnonzero(visits["facility"] == facility))
        self._walk_starts, self._walk_ends = self._ends_of_walks()

    def block(self, number: int) -> np.ndarray:
        """Returns the pieces that hold at some time in a block."""
        start_s = number * BLOCK_S
        is_due = self._lasts & (self._edges_s[:, :-1] < start_s + BLOCK_S) & (self._edges_s[:, 1:] >= start_s)
        visits, phases = np.nonzero(is_due)
        is_walk = phases == Phase.WALK
        with self._lock:
            walks = self._walks(visits[is_walk], start_s)
        return np.concatenate([self._stays(visits[~is_walk], phases[~is_walk], start_s), walks])

    def _place_at(self, facility: int, world: World, visits: np.ndarray) -> None:
        """Fills in where the visits to a facility spend each phase, and as what."""
        record = world.facilities[facility]
        keys = self._keys[visits]
        self._areas[visits] = record["area"]
        self._areas[visits, Phase.OVERFLOW] = record["spill_area"]
        self._spots[visits] = self._floor.own_spots(self._areas[visits, Phase.SEAT], keys)[:, None]
        self._activities[visits, Phase.SEAT] = Activity.SEATED
        self._activities[visits, Phase.SERVICE] = (
            Activity.AT_A_STOP if record["kind_bit"] else Activity.SERVED
        )
        self._line_up(facility, visits, Phase.OVERFLOW)
        if record["belts"] >= 0:
            self._activities[visits, Phase.QUEUE] = Activity.AT_A_BELT
            return
        self._line_up(facility, visits, Phase.QUEUE)
        if not record["kind_bit"]:
            self._spots[visits, Phase.SERVICE] = self._floor.served_spots(facility, keys)

    def _line_up(self, facility: int, visits: np.ndarray, phase: Phase) -> None:
        """Makes a queue with spots for its greatest length, and gives each party the one where they join."""
        visits = visits[self._lasts[visits, phase]]
        if not len(visits):
            return
        joined_s, left_s = self._edges_s[visits, phase], self._edges_s[visits, phase + 1]
        sizes = self._sizes[visits]
        lengths = _people_until(joined_s, sizes, joined_s) - _people_until(left_s, sizes, joined_s)
        longest = min(int(lengths.max()), MOST_QUEUE_SPOTS)
        if phase == Phase.QUEUE:
            queue = 2 * facility
            spots = self._floor.queue(facility, longest)
        else:
            queue = 2 * facility + 1
            spots = self._floor.overflow(facility, int(self._areas[visits[0], phase]), longest)
        self.queues[queue] = spots
        self._queues[visits, phase] = queue
        self._activities[visits, phase] = Activity.QUEUEING
        self._spots[visits, phase] = spots[(lengths - sizes) % len(spots)]

    def _ends_of_walks(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns by visit where its walk starts, which is where the last visit ended, and where it ends."""
        stays = self._lasts[:, Phase.SEAT :]
        rows = np.arange(len(stays))
        ends = self._spots[rows, Phase.SEAT + stays.argmax(axis=1)]
        lasts = self._spots[rows, Phase.SERVICE - stays[:, ::-1].argmax(axis=1)]
        starts = np.roll(np.where(stays.any(axis=1)[:, None], lasts, ends), 1, axis=0)
        firsts = np.flatnonzero(np.diff(self._passengers, prepend=-1))
        entrances = self._moves["target"][np.searchsorted(self._moves["passenger"], self._passengers[firsts])]
        starts[firsts] = self._floor.own_spots(entrances, self._keys[firsts])
        return starts, ends

    def _stays(self, visits: np.ndarray, phases: np.ndarray, block_s: float) -> np.ndarray:
        order = np.lexsort((self._edges_s[visits, Phase.OVERFLOW], self._is_ordinary[visits]))
        visits, phases = visits[order], phases[order]
        pieces = self._pieces(visits)
        pieces["start_s"] = self._edges_s[visits, phases] - block_s
        pieces["end_s"] = self._edges_s[visits, phases + 1] - block_s
        pieces["start"] = pieces["end"] = self._spots[visits, phases]
        pieces["activity"] = self._activities[visits, phases]
        pieces["area"] = self._areas[visits, phases]
        pieces["queue"] = self._queues[visits, phases]
        return pieces

    def _walks(self, walks: np.ndarray, block_s: float) -> np.ndarray:
        """Returns the pieces of some visits' walks. A walk has one leg for each area that it crosses."""
        set_off_s, arrived_s = self._edges_s[walks, Phase.WALK], self._edges_s[walks, Phase.SEAT]
        passengers = self._passengers[walks]
        firsts = np.searchsorted(self._move_order, self._order(passengers, set_off_s), "right") - 1
        lasts = np.maximum(firsts, np.searchsorted(self._move_order, self._order(passengers, arrived_s)) - 1)
        legs = lasts - firsts + 1
        walk = np.repeat(np.arange(len(walks)), legs)
        moves = firsts[walk] + np.arange(len(walk)) - (legs.cumsum() - legs)[walk]
        is_first, is_last = moves == firsts[walk], moves == lasts[walk]
        following = np.where(is_last, moves, moves + 1)

        visits = walks[walk]
        keys = self._keys[visits]
        areas = self._moves["target"][moves]
        points = np.empty((len(walk), 5, 2))  # halfway here, the door in, a turn, the door out, halfway on
        points[:, :2] = self._walk_starts[visits, None]
        points[:, 3:] = self._walk_ends[visits, None]
        points[~is_first, :2] = self._crossings(moves[~is_first], keys[~is_first])[:, 1:]
        points[~is_last, 3:] = self._crossings(following[~is_last], keys[~is_last])[:, :2]
        points[:, 2] = self._floor.turning_points(areas, points[:, 1], points[:, 3], keys)

        start_s = np.where(is_first, set_off_s[walk], self._moves["time_s"][moves]) - block_s
        end_s = np.where(is_last, arrived_s[walk], self._moves["time_s"][following]) - block_s
        times_s = _passing_times_s(points, start_s, end_s)
        leg, part = np.nonzero(np.diff(times_s) > 0)
        pieces = self._pieces(visits[leg])
        pieces["start_s"] = times_s[leg, part]
        pieces["end_s"] = times_s[leg, part + 1]
        pieces["start"] = points[leg, part]
        pieces["end"] = points[leg, part + 1]
        pieces["area"] = areas[leg]
        return pieces

    def _crossings(self, moves: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Returns where each move leaves one area, where it is halfway, and where it enters the next."""
        ends = np.column_stack([self._moves["source"][moves], self._moves["target"][moves]])
        pairs, pair_of_move = np.unique(ends, axis=0, return_inverse=True)
        doors = np.array([self._floor.door(*pair) for pair in pairs.tolist()]).reshape(-1, 2, 2)
        crossings = np.stack([doors[:, 0], doors.mean(axis=1), doors[:, 1]], axis=1)
        sway = np.column_stack([keys % 97 / 97, keys % 89 / 89]) - 0.5
        return crossings[pair_of_move.ravel()] + SWAY * sway[:, None]

    def _pieces(self, visits: np.ndarray) -> np.ndarray:
        pieces = np.zeros(len(visits), PIECE)
        pieces["passenger"] = self._passengers[visits]
        pieces["size"] = self._sizes[visits]
        pieces["queue"] = NO_QUEUE
        return pieces

    def _order(self, passengers: np.ndarray, times_s: np.ndarray) -> np.ndarray:
        """Returns numbers that rise with the passenger and then with the time, so one search finds both."""
        return passengers * (self._end_s - self._first_s + 1) + (times_s - self._first_s)


def first_crowd_s(world: World, parties: int) -> float | None:
    """Returns when so many parties are first inside at once, if they ever are."""
    moves = moves_of(world)
    inside = np.cumsum(moves["source"] == OUTSIDE) - np.cumsum(moves["target"] == OUTSIDE)
    times_s = moves["time_s"][inside >= parties]
    return float(times_s[0]) if len(times_s) else None


def _people_until(events_s: np.ndarray, sizes: np.ndarray, moments_s: np.ndarray) -> np.ndarray:
    """Returns how many people have had their event by each of the moments."""
    order = np.argsort(events_s)
    return np.append(0, sizes[order].cumsum())[np.searchsorted(events_s[order], moments_s, "right")]


def _passing_times_s(points: np.ndarray, start_s: np.ndarray, end_s: np.ndarray) -> np.ndarray:
    """Returns when each leg passes its points, at an even speed."""
    lengths = np.linalg.norm(np.diff(points, axis=1), axis=2)
    lengths[:, -1] += 1e-6 * (lengths.sum(axis=1) == 0)  # a leg that goes nowhere still takes its time
    walked = np.pad(lengths.cumsum(axis=1), ((0, 0), (1, 0)))
    shares = walked / walked[:, -1:]
    return start_s[:, None] * (1 - shares) + end_s[:, None] * shares
