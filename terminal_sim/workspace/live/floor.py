"""Where the live view draws each area, and where in it people stand and walk.

All is in the drawing's own units, with y downwards. The simulation knows only areas, so a spot within one is
there to be looked at and decides nothing.
"""

import numpy as np
import shapely
from shapely import Geometry, Polygon

from terminal_sim.domain.parts import Area
from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.floor_plan.boxes import CANVAS, arrange

PITCH_M = 1.4
LEAST_PITCH, MOST_PITCH = 5.0, 10.0
WALL_GAP = 3.0
LABEL_HEIGHT = 30.0
"""Of a box, what its name and figures take."""
BOX_SHAPE = np.array([1.25, 0.8])
"""The sides of a box with a floor of 1, for an area that has no outline among others that have."""
OWN_SPOTS = 8_000
SERVED_SHARE = 0.25
"""Of a facility's floor. Its queue has the rest."""
MOST_CORNERS = 12
CROSSING_SHARE = 0.25
"""A walk across a box keeps to this much of it, in its middle, where the corridors meet."""


class Floor:
    """A terminal on its outlines or, if it has none, on the boxes of its report's plan.

    Attributes:
        pitch: The distance between two people in a queue that has room.
    """

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.is_to_scale = any(area.outline for area in terminal.areas)
        if self.is_to_scale:
            self.shapes, units_a_metre = _outlines(terminal)
            self.pitch = float(np.clip(PITCH_M * units_a_metre, LEAST_PITCH, MOST_PITCH))
        else:
            self.shapes = _boxes(terminal)
            self.pitch = LEAST_PITCH
        self.centres = np.array([_centre(shape) for shape in self.shapes])
        self._rooms = [self._room(area) for area in range(len(self.shapes))]
        self._own_spots: dict[int, np.ndarray] = {}
        self._doors: dict[tuple[int, int], np.ndarray] = {}

    def own_spots(self, areas: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Returns for each party a spot in an area, which is the same whenever they are there."""
        spots = np.empty((len(areas), 2))
        for area in np.unique(areas).tolist():
            spots[areas == area] = _picked(self._spots_in(area), keys[areas == area])
        return spots

    def served_spots(self, facility: int, keys: np.ndarray) -> np.ndarray:
        """Returns for each party a spot at the head of a facility's queue."""
        spots = self._front_to_back(facility, self._spots_in(self._area_of(facility)))
        return _picked(spots[: max(1, int(SERVED_SHARE * len(spots)))], keys)

    def queue(self, facility: int, people: int) -> np.ndarray:
        """Returns so many spots of a queue that winds away from its head. It closes up to hold them all."""
        area = self._area_of(facility)
        needed = len(self._facilities_in(area)) * (int(people / (1 - SERVED_SHARE)) + 2)
        spots = self._front_to_back(facility, _grid(self._rooms[area], needed, self.pitch))
        return spots[int(SERVED_SHARE * len(spots)) :][:people]

    def overflow(self, facility: int, area: int, people: int) -> np.ndarray:
        """Returns so many spots in another area for those who wait for a facility, the nearest first."""
        spots = _grid(self._rooms[area], people, self.pitch)
        distances = np.hypot(*(spots - self.centres[self._area_of(facility)]).T)
        return spots[np.argsort(distances, kind="stable")[:people]]

    def door(self, start: int, end: int) -> np.ndarray:
        """Returns where a walk between two areas leaves the first, and where it enters the second."""
        if (start, end) not in self._doors:
            self._doors[start, end] = self._find_door(start, end)
        return self._doors[start, end]

    def corridor(self, start: int, end: int) -> np.ndarray:
        """Returns the ends of the line that is drawn for a link. Between touching outlines it is a dot."""
        return self.door(start, end) if self.is_to_scale else self.centres[[start, end]]

    def turning_points(
        self, areas: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray
    ) -> np.ndarray:
        """Returns a point that each walk across an area passes. For a straight walk it is its start."""
        if not self.is_to_scale:
            centres = self.centres[areas]
            return centres + CROSSING_SHARE * (self.own_spots(areas, keys) - centres)
        points = starts.copy()
        for area in np.unique(areas).tolist():
            own = areas == area
            points[own] = _round_corners(self.shapes[area], starts[own], ends[own])
        return points

    def _find_door(self, start: int, end: int) -> np.ndarray:
        if not self.is_to_scale:
            return np.tile(self.centres[[start, end]].mean(axis=0), (2, 1))
        here, there = self.shapes[start], self.shapes[end]
        facing = here.buffer(here.distance(there) + WALL_GAP).intersection(there)
        entry = shapely.shortest_line(there, facing.centroid).coords[0]
        return np.array([shapely.shortest_line(here, shapely.Point(entry)).coords[0], entry])

    def _room(self, area: int) -> Geometry:
        """Returns the part of an area that is clear of its walls, its label and the areas inside it."""
        shape = self.shapes[area]
        if not self.is_to_scale:
            left, top, right, bottom = shape.bounds
            return shapely.box(left, top + LABEL_HEIGHT, right, bottom).buffer(-WALL_GAP)
        areas = self._terminal.areas
        inner = [self.shapes[index] for index, own in enumerate(areas) if own.inside == areas[area].id]
        free = shape.difference(shapely.union_all(inner)) if inner else shape
        rooms = (free.buffer(-WALL_GAP), free)
        return next((room for room in rooms if room.area > 0.1 * shape.area), shape)

    def _spots_in(self, area: int) -> np.ndarray:
        if area not in self._own_spots:
            self._own_spots[area] = _grid(self._rooms[area], OWN_SPOTS, self.pitch).astype(np.float32)
        return self._own_spots[area]

    def _front_to_back(self, facility: int, spots: np.ndarray) -> np.ndarray:
        """Returns a facility's share of its area's spots, in ranks that wind back from its head."""
        area = self._area_of(facility)
        forward = self._forward(area)
        across = spots @ np.abs(forward[::-1])
        neighbours = self._facilities_in(area)
        shares = np.array_split(np.argsort(across, kind="stable"), len(neighbours))
        own = shares[neighbours.index(facility)]
        _, ranks = np.unique(-spots[own] @ forward, return_inverse=True)
        return spots[own[np.lexsort((np.where(ranks % 2, -across[own], across[own]), ranks))]]

    def _forward(self, area: int) -> np.ndarray:
        """Returns the axis along which a queue moves: towards a one-way link out, or away from the way in."""
        terminal = self._terminal
        own = terminal.areas[area].id
        onward = [link.end for link in terminal.links if link.start == own and link.one_way]
        before = [link.start for link in terminal.links if link.end == own]
        step = np.array([1.0, 0.0])
        if self.is_to_scale and onward:
            step = self.door(area, terminal.area_index[onward[0]])[0] - self.centres[area]
        elif self.is_to_scale and before:
            step = self.centres[area] - self.centres[terminal.area_index[before[0]]]
        axis = np.abs(step).argmax()
        return np.eye(2)[axis] * (-1 if step[axis] < 0 else 1)

    def _area_of(self, facility: int) -> int:
        return self._terminal.area_index[self._terminal.facilities[facility].area]

    def _facilities_in(self, area: int) -> list[int]:
        own = self._terminal.areas[area].id
        return [index for index, facility in enumerate(self._terminal.facilities) if facility.area == own]


def _boxes(terminal: Terminal) -> list[Polygon]:
    boxes = arrange(terminal)
    corners = np.hstack([boxes.centres - boxes.sizes / 2, boxes.centres + boxes.sizes / 2])
    return [shapely.box(*own) for own in corners]


def _outlines(terminal: Terminal) -> tuple[list[Polygon], float]:
    """Returns the outlines at the size of the boxes' canvas, and the scale that makes them so."""
    in_metres = [_outline(area) for area in terminal.areas]
    left, bottom, right, top = shapely.total_bounds(in_metres)
    scale = (CANVAS / [right - left, top - bottom]).min()
    return list(shapely.transform(in_metres, lambda points: (points - [left, top]) * [scale, -scale])), scale


def _outline(area: Area) -> Polygon:
    if area.outline:
        return Polygon(area.outline)
    half = np.sqrt(area.floor_m2) * BOX_SHAPE / 2
    centre = np.array([area.x_m, area.y_m])
    return shapely.box(*(centre - half), *(centre + half))


def _centre(shape: Polygon) -> tuple[float, ...]:
    return (shape.centroid if shape.contains(shape.centroid) else shape.representative_point()).coords[0]


def _picked(spots: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return spots[keys % np.uint64(len(spots))]


def _grid(room: Geometry, people: int, widest_pitch: float) -> np.ndarray:
    """Returns evenly spaced spots that fill a room, and are at least so many."""
    left, top, right, bottom = room.bounds
    pitch = min(widest_pitch, np.sqrt(room.area / people))
    while True:
        x, y = np.meshgrid(
            np.arange(left + pitch / 2, right, pitch), np.arange(top + pitch / 2, bottom, pitch)
        )
        is_inside = shapely.contains_xy(room, x, y)
        if is_inside.sum() >= people:
            return np.column_stack([x[is_inside], y[is_inside]])
        pitch *= 0.9


def _round_corners(shape: Polygon, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Returns for each walk its start or, if it would go through a wall, the best corner to go round."""
    inset = shape.simplify(WALL_GAP / 2).buffer(-WALL_GAP, join_style="mitre")
    corners = shapely.get_coordinates(inset)
    corners = corners[shapely.contains_xy(inset.convex_hull.buffer(-WALL_GAP / 10), *corners.T)]
    points = starts.copy()
    if not len(corners):
        return points
    walls = shape.buffer(WALL_GAP / 10)
    shapely.prepare(walls)
    blocked = np.flatnonzero(~shapely.covers(walls, shapely.linestrings(np.stack([starts, ends], axis=1))))
    shortest = np.full(len(blocked), np.inf)
    for corner in corners[:: 1 + len(corners) // MOST_CORNERS] if len(blocked) else ():
        ways = shapely.linestrings(
            np.stack(np.broadcast_arrays(starts[blocked], corner, ends[blocked]), axis=1)
        )
        lengths = np.where(shapely.covers(walls, ways), shapely.length(ways), np.inf)
        points[blocked[lengths < shortest]] = corner
        shortest = np.minimum(shortest, lengths)
    return points
