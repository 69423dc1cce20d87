"""Where a visit puts a passenger, moment by moment."""

from typing import NamedTuple

import numpy as np

from terminal_sim.domain.study import Study
from terminal_sim.jit import Record, Records, entry, rule


class Floor(NamedTuple):
    area_of_place: np.ndarray
    walk_s: np.ndarray
    next_place: np.ndarray
    """Both are [layout, from, to]."""
    outer: np.ndarray
    """By area, the one that it lies directly inside, or -1."""
    within: np.ndarray
    """[area, other]: whether it is the other, or lies inside it."""
    facility_area: np.ndarray


def floor_of(study: Study) -> Floor:
    terminal = study.terminal
    index = study.terminal.area_index
    layouts = study.detours[0]
    within = np.zeros((len(index), len(index)), dtype=bool)
    for area, row in index.items():
        within[row, [index[outer] for outer in terminal.enclosing(area)]] = True
    outer = np.array([index.get(area.inside or "", -1) for area in terminal.areas])
    walk_s = np.array([layout.walk_s for layout in layouts])
    next_place = np.array([layout.next_place for layout in layouts])
    return Floor(study.layout.area_of_place, walk_s, next_place, outer, within, study.layout.front)


@rule
def crossing(floor: Floor, visit: Record, place: int, time_s: float) -> tuple[int, float, float]:
    """Walks one link, and returns the next place, when its area is entered, and when it is reached.

    A link lies half in each of its areas, or wholly in the outer if one lies inside the other.
    """
    step = floor.next_place[visit.layout, place, visit.destination]
    here, there = floor.area_of_place[place], floor.area_of_place[step]
    if floor.within[there, here]:
        share_here = 1.0
    elif floor.within[here, there]:
        share_here = 0.0
    else:
        share_here = 0.5
    link_s = floor.walk_s[visit.layout, place, step] * visit.pace
    return step, time_s + share_here * link_s, time_s + link_s


@rule
def spill_area(floor: Floor, visit: Record) -> int:
    """Returns where a queue goes on when its own area is full or closed."""
    area = floor.facility_area[visit.facility]
    return floor.outer[area] if floor.outer[area] >= 0 else area


SPOT = np.dtype([("area", "i4"), ("from_area", "i4"), ("to_area", "i4"), ("walked", "f8")], align=True)
"""The innermost area that someone is in. On a walk, also the link and the share of it behind them."""


@entry
def locate(floor: Floor, visits: Records, now_s: float, spots: Records) -> None:
    """Fill in where each unfinished visit has its passenger."""
    for index in range(len(visits)):
        visit = visits[index]
        spot = spots[index]
        if visit.joined_s > now_s:
            _on_the_way(floor, visit, now_s, spot)
        elif visit.entered_s <= now_s:
            _stand(spot, floor.facility_area[visit.facility])
        else:
            _stand(spot, spill_area(floor, visit))


@rule
def _on_the_way(floor: Floor, visit: Record, now_s: float, spot: Record) -> None:
    place, time_s = visit.origin, visit.set_off_s
    while place != visit.destination:
        step, crossed_s, reached_s = crossing(floor, visit, place, time_s)
        if now_s < reached_s:
            spot.from_area = floor.area_of_place[place]
            spot.to_area = floor.area_of_place[step]
            spot.area = spot.from_area if now_s < crossed_s else spot.to_area
            spot.walked = (now_s - time_s) / (reached_s - time_s)
            return
        place = step
        time_s = reached_s
    _stand(spot, floor.area_of_place[place])


@rule
def _stand(spot: Record, area: int) -> None:
    spot.area = spot.from_area = spot.to_area = area
    spot.walked = 0.0
