"""Further lanes for one facility's sake, and the smaller and larger changes that a search tries instead."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

STEP_S = 1800
LEAD_S = 3600
"""Lanes may open so long before an hour at risk."""
MOST_STRETCHES = 6


class Stretch(NamedTuple):
    """A time with the same further lanes."""

    lanes: tuple[int, ...]
    """The facility of each: first the one at risk, then others that can replace it, then imagined lanes."""
    start_s: float
    end_s: float


type Relief = tuple[Stretch, ...]
"""Each stretch begins where the last ends. Some may have no lanes."""


def with_fewer_lanes(relief: Relief, number: int = 0) -> list[Relief]:
    """Returns the relief with each number of lanes in one stretch, from none up to all that it has."""
    if number >= len(relief):
        return [relief]
    stretch = relief[number]
    fewer = [stretch._replace(lanes=stretch.lanes[:count]) for count in range(len(stretch.lanes) + 1)]
    variants = [(*relief[:number], own, *relief[number + 1 :]) for own in fewer]
    return [variant for variant in variants if any(own.lanes for own in variant)]


def ending_earlier(relief: Relief) -> list[Relief]:
    """Returns a relief of one stretch with each end, from the earliest to its own."""
    [stretch] = relief
    ends_s = np.arange(stretch.end_s, stretch.start_s, -STEP_S)
    return [(stretch._replace(end_s=float(end_s)),) for end_s in ends_s[::-1]]


def starting_later(relief: Relief) -> list[Relief]:
    """Returns a relief of one stretch with each start, from the latest to its own."""
    [stretch] = relief
    starts_s = np.arange(stretch.end_s - STEP_S, stretch.start_s, -STEP_S)
    return [*((stretch._replace(start_s=float(start_s)),) for start_s in starts_s), relief]


def divided(relief: Relief, hour_edges_s: np.ndarray) -> Relief:
    """Returns a relief of one stretch cut at each full hour or, if that makes too many, at fewer of them."""
    [(lanes, start_s, end_s)] = relief
    cuts_s = hour_edges_s[(start_s + STEP_S <= hour_edges_s) & (hour_edges_s <= end_s - STEP_S)].tolist()
    hours_each = math.ceil((len(cuts_s) + 1) / MOST_STRETCHES)
    cuts_s = cuts_s[hours_each - 1 :: hours_each]
    return tuple(Stretch(lanes, *span_s) for span_s in zip([start_s, *cuts_s], [*cuts_s, end_s], strict=True))


def merged(relief: Relief) -> Relief:
    """Returns the relief with neighbouring stretches of the same lanes joined."""
    stretches = [relief[0]]
    for stretch in relief[1:]:
        if stretch.lanes == stretches[-1].lanes:
            stretches[-1] = stretches[-1]._replace(end_s=stretch.end_s)
        else:
            stretches.append(stretch)
    return tuple(stretches)


def enlarged(relief: Relief, widest: Stretch, short_hours_s: Sequence[tuple[float, float]]) -> Relief:
    """Returns the relief with one more lane in and just before some hours.

    If it begins or ends near one of them, it also lasts half an hour longer there.
    """

    def is_near(start_s: float, end_s: float) -> bool:
        return any(first_s - LEAD_S < end_s and start_s < last_s for first_s, last_s in short_hours_s)

    stretches = [
        own._replace(lanes=widest.lanes[: len(own.lanes) + 1]) if is_near(own.start_s, own.end_s) else own
        for own in relief
    ]
    start_s, end_s = relief[0].start_s, relief[-1].end_s
    if is_near(-np.inf, start_s):
        stretches[0] = stretches[0]._replace(start_s=max(widest.start_s, start_s - STEP_S))
    if is_near(end_s, np.inf):
        stretches[-1] = stretches[-1]._replace(end_s=min(widest.end_s, end_s + STEP_S))
    return tuple(stretches)
