"""One pass over the moves, from which follow each area's occupancy and exits.

Time is cut into spans at any edges, so that one pass serves several sets of time bins. A move counts in its
two innermost areas, and the areas around them get their sums only at the end.
"""

import numpy as np

from terminal_sim.engine.state import NEVER, OUTSIDE, record_type
from terminal_sim.jit import Record, Records, entry, rule, unsigned
from terminal_sim.metrics.binning import Bins, interval_at, is_within

MOVE_SUMS = record_type(
    net_entries="i4",  # people who came in less people who left
    exits="i4",
    net_presence_s="f8",  # the same as net_entries, each weighted by what remained of the span
)
"""By [span, 1 + area], so that OUTSIDE comes first. The first span is all the time before the bins."""


@entry
def tally_moves(
    moves: Records, sizes: np.ndarray, enclosing: np.ndarray, edges_s: np.ndarray, now_s: float, sums: Records
) -> None:
    """Counts each party out of one area and into the next. `sizes` are the parties', by passenger."""
    span, from_s, until_s = 0, NEVER, NEVER
    for move in moves:
        if move.time_s >= min(now_s, edges_s[-1]):
            continue
        if not from_s <= move.time_s < until_s:
            span = int(np.searchsorted(edges_s, move.time_s, "right")) - 1
            from_s, until_s = edges_s[span], edges_s[span + 1]
        people = sizes[unsigned(move.passenger)]
        presence_s = people * (until_s - move.time_s)
        source, target = _sums_of(sums, span, move.source), _sums_of(sums, span, move.target)
        source.net_entries -= people
        source.net_presence_s -= presence_s
        target.net_entries += people
        target.net_presence_s += presence_s
        source.exits += people
        # This cancels the exit from every area that they stay in, once those include their inner areas.
        _sums_of(sums, span, _innermost_around(enclosing, move.source, move.target)).exits -= people


@rule
def _sums_of(sums: Records, span: int, area: int) -> Record:
    return sums[unsigned(span), unsigned(1 + area)]


@rule
def _innermost_around(enclosing: np.ndarray, area: int, other: int) -> int:
    """Returns the innermost area that holds both, or OUTSIDE."""
    around = OUTSIDE
    for depth in range(len(enclosing)):
        if enclosing[depth, unsigned(1 + area)] == enclosing[depth, unsigned(1 + other)]:
            around = enclosing[depth, unsigned(1 + area)]
    return around


def occupancy_and_exits(
    sums: Records, edges_s: np.ndarray, nested: np.ndarray, bins: Bins
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the mean number of passengers, and the exits, by [area, interval]."""
    people = sums["net_entries"][0, 1:].astype(float)
    presence_s, exits = (np.zeros((len(people), bins.size)) for _ in range(2))
    _add_spans(sums, edges_s, bins, people, presence_s, exits)
    for values in (presence_s, exits):
        include_inner_areas(values, nested)
    return np.where(presence_s > 1e-9 * bins.step_s, presence_s / bins.step_s, 0), exits


@entry
def _add_spans(
    sums: Records,
    edges_s: np.ndarray,
    bins: Bins,
    people: np.ndarray,
    presence_s: np.ndarray,
    exits: np.ndarray,
) -> None:
    for span in range(1, len(sums)):
        is_counted = is_within(bins, edges_s[span])
        interval = interval_at(bins, edges_s[span])
        length_s = edges_s[span + 1] - edges_s[span]
        for area in range(len(exits)):
            own = _sums_of(sums, span, area)
            if is_counted:
                presence_s[area, interval] += people[area] * length_s + own.net_presence_s
                exits[area, interval] += own.exits
            people[area] += own.net_entries


@entry
def include_inner_areas(values: np.ndarray, nested: np.ndarray) -> None:
    """Adds to each area's row those of all the areas inside it."""
    for pair in range(len(nested)):
        inner, outer = nested[pair, 0], nested[pair, 1]
        for column in range(values.shape[1]):
            values[outer, column] += values[inner, column]
