"""Shifts for a period of many days, in parts between its nights."""

from collections.abc import Sequence

import numpy as np
import scipy

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR
from terminal_sim.planning.roster.cheapest import DAY_SLOTS, MOST_SLOTS_AT_ONCE, cheapest_cover
from terminal_sim.planning.roster.cover import Cover

NIGHT_SLOTS = 2 * SLOTS_AN_HOUR


def between_nights(needed: np.ndarray) -> list[slice]:
    """Returns the parts of a long period, which are rostered each on its own.

    A night is the day's longest stretch in which nobody is needed, if that lasts some hours.
    """
    lulls = [own for [own] in scipy.ndimage.find_objects(scipy.ndimage.label(needed == 0)[0])]
    lulls = [lull for lull in lulls if lull.stop - lull.start >= NIGHT_SLOTS]
    parts = []
    first = 0
    while len(needed) - first > MOST_SLOTS_AT_ONCE:
        later = [lull for lull in lulls if lull.start >= first + DAY_SLOTS // 2]
        if not later:
            break
        near = [lull for lull in later if lull.start <= first + MOST_SLOTS_AT_ONCE] or later[:1]
        night = max(near, key=lambda lull: lull.stop - lull.start)
        parts.append(slice(first, night.start))
        first = night.start
    return [*parts, slice(first, len(needed))]


def cover_of_part(needed: np.ndarray, part: slice, shifts: Sequence[Shift]) -> Cover:
    return cheapest_cover(np.trim_zeros(needed[part], "b"), shifts).later(part.start)


def joined(covers: Sequence[Cover]) -> Cover:
    people = {worked: count for cover in covers for worked, count in cover.people.items()}
    return Cover(people, sum(cover.bound for cover in covers))
