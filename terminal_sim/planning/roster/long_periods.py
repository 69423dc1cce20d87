"""Shifts for a period of many days, which the solver cannot take all at once."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import scipy

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR
from terminal_sim.planning.roster.cover import Cover, Pattern, Worked, cheapest_cover, quick_bound

DAY_SLOTS = 24 * SLOTS_AN_HOUR
MOST_SLOTS_AT_ONCE = 36 * SLOTS_AN_HOUR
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
    """Returns the shifts for a part of the period. One without a night is covered a day at a time."""
    own = np.trim_zeros(needed[part], "b")
    cover = cheapest_cover(own, shifts) if len(own) <= MOST_SLOTS_AT_ONCE else _day_by_day(own, shifts)
    return Cover(_later(cover.people, part.start), cover.bound)


def joined(covers: Sequence[Cover]) -> Cover:
    people = {worked: count for cover in covers for worked, count in cover.people.items()}
    return Cover(people, sum(cover.bound for cover in covers))


def _day_by_day(needed: np.ndarray, shifts: Sequence[Shift]) -> Cover:
    """Covers each day together with the start of the next, and keeps the shifts that start on it."""
    look_ahead = max(Pattern.of(shift).length for shift in shifts)
    people = Counter[Worked]()
    for first in range(0, len(needed), DAY_SLOTS):
        lacking = (needed - Cover(people, 0).at_work(len(needed))).clip(0)
        cover = cheapest_cover(lacking[first : first + DAY_SLOTS + look_ahead], shifts, proves_gap=False)
        people.update(_later({own: n for own, n in cover.people.items() if own.start < DAY_SLOTS}, first))
    return Cover(dict(people), min(Cover(people, 0).cost, quick_bound(needed, shifts)))


def _later(people: dict[Worked, int], slots: int) -> dict[Worked, int]:
    return {
        Worked(start + slots, None if break_start is None else break_start + slots, shift): count
        for (start, break_start, shift), count in people.items()
    }
